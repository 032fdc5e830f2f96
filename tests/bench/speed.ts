// Times the built command line and the app. With `ssm` installed for the Python in $PYTHON, times it beside them.
//   npm run bench [-- speed SEED]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeAlf } from '../../core/formats/alf/write.ts';
import { openNpz, writeNpz } from '../../core/formats/npz.ts';
import { simulateSession } from '../../core/models/simulated-session.ts';
import { App, switchyard } from '../e2e/app.ts';
import { accuracy } from '../unit/inference/helpers.ts';
import { RECORDINGS } from './real-data.ts';
import { table } from './report.ts';
import { ringSession, SHAPES } from './workloads.ts';

const seed = Number(process.argv[2] ?? Math.floor(Math.random() * 1e6));
const folder = mkdtempSync(join(tmpdir(), 'switchyard-bench-'));
const python = process.env.PYTHON ?? 'python3';
const hasSsm = spawnSync(python, ['-c', 'import ssm']).status === 0;

async function seconds(work) {
  const began = performance.now();
  await work();
  return `${((performance.now() - began) / 1000).toFixed(1)} s`;
}

async function fit(source, flags = '') {
  const out = join(folder, 'fit');
  const wall = await seconds(() =>
    switchyard('fit', source, '--out', out, ...flags.split(' ').filter(Boolean)),
  );
  return {
    ...JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8')),
    wall,
    z: openNpz(join(out, 'fit.npz')).read('z').data,
  };
}

function ssmIteration(path, { K, family }) {
  const env = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' };
  const run = spawnSync(python, [join(import.meta.dirname, 'time_ssm.py'), path, String(K), family], {
    env,
    encoding: 'utf8',
  });
  if (run.status !== 0) throw new Error(`ssm failed:\n${run.stderr}`);
  return Number(run.stdout.trim().split('\n').at(-1));
}

const workloads = Object.entries(SHAPES).map(([name, shape]) => {
  const { y, z, lengths } = ringSession(shape, seed);
  const path = join(folder, `${name}.npz`);
  writeNpz(path, {
    y: { data: y, shape: [z.length, shape.N] },
    lengths: { data: Int32Array.from(lengths), shape: [lengths.length] },
  });
  return { name, shape, path, z, flags: `--states ${shape.K} --emissions ${shape.family}` };
});

async function timeIterations() {
  const row = table(
    'One iteration, on one thread',
    'Workload',
    'Model',
    'Switchyard',
    "ssm's rSLDS",
    'Ratio',
  );
  for (const { name, shape, path, flags } of workloads.slice(0, 2)) {
    const peer = hasSsm ? ssmIteration(path, shape) : null;
    // A fixed decay makes the irSLDS run its scans, whatever the data would choose.
    const models = {
      rSLDS: '--model rslds',
      irSLDS: '--keep-states --decay 0.5',
      'irSLDS, path': '--keep-states --decay 0.5 --memory path',
      LDS: '--model lds',
    };
    for (const [model, own] of Object.entries(models).slice(0, shape.family === 'poisson' ? 1 : 4)) {
      const ours = (await fit(path, `${flags} ${own} --latents 4 --holdout 0 --threads 1 --iterations 20`))
        .secondsPerIteration;
      const beside =
        peer && model !== 'LDS' ? [`${peer.toFixed(1)} s`, `${Math.round(peer / ours)}×`] : ['', ''];
      row(name, model, `${Math.round(1000 * ours)} ms`, ...beside);
    }
  }
  if (!hasSsm) console.log(`\nssm is not installed for ${python}, so there are no ratios.`);
}

async function timeWholeFits() {
  const row = table(
    'A default irSLDS fit, from the command to its report, on all cores',
    'Source',
    'Bins',
    'Time',
    'States',
    'Accuracy',
  );
  const report = (name, result, z?) =>
    row(name, result.bins, result.wall, result.states, z ? accuracy(result.z, z).toFixed(3) : '');
  const nascar = join(folder, 'nascar.npz');
  switchyard('simulate', 'nascar', '--out', nascar, '--seed', String(seed));
  report('NASCAR', await fit(nascar, '--states 4'), openNpz(nascar).read('z').data);
  for (const { name, path, flags, z } of workloads) report(name, await fit(path, flags), z);
  const large = join(folder, 'large');
  writeAlf(large, simulateSession({ seed, trials: 650, units: 900 }).session);
  report('simulated session, 650 trials of 900 units', await fit(large));
  for (const [name, path] of RECORDINGS) report(name, await fit(path));
}

async function timeApp() {
  const row = table('The app', 'Step', 'Time');
  const app = new App(folder);
  row('Launch', await seconds(() => app.launch()));
  row(
    'The simulated example, from its click to the state raster',
    await seconds(async () => {
      await app.button('Fit the simulated example').click();
      await app.page.locator('.js-plotly-plot .legend').first().waitFor();
    }),
  );
  await app.electron.close();
}

try {
  console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}, seed ${seed}`);
  await timeIterations();
  await timeWholeFits();
  await timeApp();
} finally {
  rmSync(folder, { recursive: true });
}
