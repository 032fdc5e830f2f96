// The npm package, in a project outside the checkout. It needs `npm run build` first.
// By default the tarball is unpacked beside links to its dependencies, which needs no network.
// INSTALL=tarball or INSTALL=git has npm install it instead, and USER_NODE names another Node to do it all with.
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { FIXTURES } from '../io/files.ts';

const ROOT = join(import.meta.dirname, '../../..');
const { INSTALL, USER_NODE = process.execPath } = process.env;
const QUICK = '--states 2 --latents 2 --starts 1 --iterations 2 --emissions gaussian --skip-verdict'.split(
  ' ',
);

const read = (...path) => fs.readFileSync(join(...path), 'utf8');
const manifest = JSON.parse(read(ROOT, 'package.json'));
const folder = fs.mkdtempSync(join(tmpdir(), 'switchyard-'));
const installed = join(folder, 'node_modules/switchyard');
const env = { ...process.env, PATH: dirname(USER_NODE) + delimiter + process.env.PATH };

function run(command, ...args) {
  const shell = process.platform === 'win32' && /^np[mx]$/.test(command);
  return spawnSync(command, args, { cwd: folder, env, shell, encoding: 'utf8' });
}

function succeed({ status, stdout, stderr }) {
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

const switchyard = (...args) =>
  INSTALL
    ? run('npx', '--no', '--', 'switchyard', ...args)
    : run('node', join(installed, manifest.bin.switchyard), ...args);

beforeAll(() => {
  fs.writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  if (INSTALL === 'git') return void succeed(run('npm', 'install', `git+${pathToFileURL(ROOT)}`));
  const tarball = succeed(run('npm', 'pack', '--ignore-scripts', '--silent', ROOT)).trim();
  if (INSTALL) return void succeed(run('npm', 'install', `./${tarball}`));
  fs.mkdirSync(installed, { recursive: true });
  succeed(run('tar', '-xzf', tarball, '--strip-components=1', '-C', installed));
  for (const name of Object.keys(manifest.dependencies))
    fs.symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name), 'junction');
}, 600_000);

afterAll(() => fs.rmSync(folder, { recursive: true }));

test('the command simulates and fits, and so does the manual’s first example', () => {
  succeed(switchyard('simulate', 'session', '--out', 'example'));
  succeed(switchyard('fit', 'example', '--out', 'results', '--bin', '0.05', ...QUICK));
  const { switchEvents } = JSON.parse(read(folder, 'results/summary.json'));
  expect(read(folder, 'results/report.html')).toContain('plotly.js');

  const [, printed] = /```js\n(.*?)```/s.exec(read(ROOT, 'docs/library.md'));
  const example = printed.replace(
    "model: 'irslds'",
    "states: 2, latents: 2, starts: 1, iterations: 2, emissions: 'gaussian', skipVerdict: true",
  );
  fs.writeFileSync(join(folder, 'example.mjs'), `${example}console.log(JSON.stringify(switchEvents));`);
  expect(succeed(run('node', 'example.mjs'))).toContain(JSON.stringify(switchEvents));
});

test('the command gives its version', () => {
  expect(succeed(switchyard('--version'))).toBe(`${manifest.version}\n`);
});

test.each(['nwb/session.nwb', 'csv', 'alf'])('the command reads %s', (source) => {
  const summary = JSON.parse(succeed(switchyard('inspect', join(FIXTURES, source), '--json')));
  expect(summary).toMatchObject({ units: 30, spikes: 4427, trials: 40 });
});

test('a project opens from Node 22 on, and is refused before any work on an older one', () => {
  const result = switchyard(
    'fit',
    join(FIXTURES, 'alf'),
    '--out',
    'kept',
    '--project',
    'a.switchyard',
    ...QUICK,
  );
  const opens = parseInt(succeed(run('node', '-p', 'process.versions.node'))) >= 22;
  expect(result.status, result.stderr).toBe(opens ? 0 : 2);
  expect(fs.existsSync(join(folder, 'a.switchyard'))).toBe(opens);
  expect(result.stderr.includes('Reading')).toBe(opens);
  expect(result.stderr.includes('error: Project files need Node 22')).toBe(!opens);
});

test.each([
  ['module', "import * as library from 'switchyard';"],
  ['commonjs', "const library = require('switchyard');"],
])('threads work in a %s script on the command line', (type, load) => {
  const script = `${load}
    let threads = 0;
    process.on('worker', () => threads++);
    library.readSource(${JSON.stringify(join(FIXTURES, 'alf'))})
      .then(library.buildDataset)
      .then((dataset) => library.fit(dataset, { states: 2, latents: 2, starts: 2, iterations: 1, emissions: 'gaussian', skipVerdict: true, threads: 2 }))
      .then(({ objective }) => console.log(JSON.stringify([threads, objective.length])));`;
  // The calling thread is one of the two.
  expect(JSON.parse(succeed(run('node', `--input-type=${type}`, '-e', script)))).toEqual([1, 1]);
});

test('the types hold in a strict project that has no other types', () => {
  const script = `
    import { analyse, buildDataset, decode, type Fit, fit, readSource, UserError } from 'switchyard';
    const source = await readSource({ y: [[1, 2]], lengths: Int32Array.of(1), bin_seconds: 0.1 }, { timeUnit: 'ms' });
    const dataset = await buildDataset(source, { window: [0, 1], inputs: [{ kind: 'event', name: 'cue' }] });
    const fitted: Fit = await fit(dataset, { model: 'lds', onProgress: ({ fraction }) => fraction.toFixed() });
    export const z: Int32Array = fitted.posterior.z;
    export const verdict: 'states' | 'time-course' | 'none' | undefined = fitted.evidence?.verdict;
    export const p: number | null = (await analyse(dataset, fitted)).stateCounts.p;
    export const estimate: Float64Array = (await decode('a.npz', { test: 'b.npz' })).estimate;
    export const error: Error = new UserError();
    // @ts-expect-error
    await fit(dataset, { model: 'arhmm' });
    // @ts-expect-error
    await fit(dataset, { state: 4 });
    // @ts-expect-error
    await fit(source);`;
  fs.writeFileSync(join(folder, 'typed.ts'), script);
  const flags =
    '--noEmit --skipDefaultLibCheck --strict --exactOptionalPropertyTypes --module nodenext --target es2022'.split(
      ' ',
    );
  succeed(run('node', join(ROOT, 'node_modules/typescript/bin/tsc'), ...flags, 'typed.ts'));
});

test('the package holds the licences of what it bundles, and nothing of the window', () => {
  const licences = read(installed, 'out/main/licences.md');
  for (const name of ['zod', 'ml-matrix', 'papaparse']) expect(licences).toContain(`## ${name} -`);
  expect(licences + read(ROOT, 'out/renderer/licences.md')).not.toMatch(/^## .*GPL/m);
  expect(fs.readdirSync(join(installed, 'out')).sort()).toEqual(['library.d.ts', 'main']);
});
