import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openNpz } from '../../../core/io/containers/npz.ts';
import { openProject } from '../../../core/store/project.ts';
import { FIXTURES, folderWith, npzWith } from '../io/files.ts';
import { MAIN, run } from './run.ts';

const ALF = join(FIXTURES, 'alf');
const QUICK = '--states 3 --latents 2 --starts 1 --iterations 3 --threads 1 --skip-verdict'.split(' ');

const succeed = async (cwd, ...words) => (await run(cwd, words)).stdout;
const refuse = async (cwd, ...words) => (await run(cwd, words, 2)).stderr;

test('inspect prints the counts as JSON', async () => {
  expect(JSON.parse(await succeed(FIXTURES, 'inspect', 'alf', '--json'))).toMatchObject({
    units: 30,
    spikes: 4427,
    trials: 40,
    events: ['stimOn_times', 'firstMovement_times', 'goCue_times'],
  });
});

test('inspect lists what is unsettled, and fit refuses until a flag settles it', async () => {
  const folder = folderWith();
  cpSync(join(FIXTURES, 'phy-ks4'), join(folder, 'phy'), {
    recursive: true,
    filter: (path) => !/params|trials/.test(path.slice(-12)),
  });
  cpSync(join(FIXTURES, 'csv/trials.csv'), join(folder, 'task/a.csv'));
  expect(await succeed(folder, 'inspect', 'phy')).toMatch(/Unsettled .* Answer with --sample-rate HZ/);
  expect(await refuse(folder, 'fit', 'phy', '--out', 'out')).toContain('--sample-rate HZ');

  const answers = ['--sample-rate', '30000', '--trials', 'task/a.csv'];
  const dataset = [
    '--until',
    'trial_stop',
    '--input',
    'event:goCue_times:0.1',
    '--input',
    'behaviour:cursor',
  ];
  await succeed(folder, 'fit', 'phy', '--out', 'out', '--model', 'lds', ...answers, ...dataset, ...QUICK);
  expect(JSON.parse(readFileSync(join(folder, 'out/summary.json'), 'utf8'))).toMatchObject({
    trials: 40,
    choices: { sampleRate: 30000 },
    recipe: { align: 'trial_start', inputs: [{ seconds: 0.1 }, { name: 'cursor' }] },
  });
  expect(openNpz(join(folder, 'out/fit.npz')).read('input_names').data).toEqual([
    'goCue_times',
    'cursor x',
    'cursor y',
  ]);
});

test('fit writes its files and a project, and analyse agrees with it', async () => {
  const folder = folderWith();
  const dataset = ['--window', '-0.2,0.6', '--components', '4', '--condition', 'choice=-1,1'];
  dataset.push('--export', 'csv,mat,nwb', '--emissions', 'gaussian');
  await succeed(
    folder,
    'fit',
    ALF,
    '--out',
    'a/b',
    '--model',
    'rslds',
    '--project',
    'p.db',
    ...dataset,
    ...QUICK,
  );
  const summary = JSON.parse(readFileSync(join(folder, 'a/b/summary.json'), 'utf8'));
  expect(summary.objective).toHaveLength(3);
  expect(summary.heldOut.bins).toBe(7 * 40);
  expect(readFileSync(join(folder, 'a/b/report.html'), 'utf8')).toMatch(/^<!doctype html>/i);

  expect(readdirSync(join(folder, 'a/b')).sort().join(' ')).toBe(
    'fit-bins.csv fit-record.zip fit-stays.csv fit-trials.csv fit.mat fit.npz fit.nwb report.html summary.json switchyard-manifest.json',
  );

  const npz = openNpz(join(folder, 'a/b/fit.npz'));
  const shapes = Object.fromEntries(npz.names.map((name) => [name, npz.read(name).shape]));
  const bins = 37 * 40;
  expect(shapes).toMatchObject({ z: [bins], x: [bins, 2], state_probability: [bins, 3], lengths: [37] });
  expect(shapes).toMatchObject({ A: [3, 2, 2], b: [3, 2], Q: [3, 2, 2], C: [4, 2], d: [4], obs_var: [4] });
  expect(new Set(npz.read('event_stimOn_times').data)).toEqual(new Set([10]));
  const movements = [...npz.read('event_firstMovement_times').data];
  expect(movements).toContainEqual(NaN);
  expect(movements.filter((bin) => bin % 1 > 0 || bin >= 40)).toEqual([]);
  expect(npz.read('held_out').data.filter(Boolean)).toHaveLength(7);

  const { switchEvents, stateCounts } = summary;
  expect(JSON.parse(await succeed(folder, 'analyse', 'a/b/fit.npz', '--json'))).toEqual({
    switchEvents,
    stateCounts,
  });
  const project = await openProject(join(folder, 'p.db'));
  expect(project.items().map((item) => item.kind)).toEqual(['source', 'dataset', 'fit']);
  project.close();
});

test('a saved fit is applied, sampled and forecast', async () => {
  const folder = folderWith();
  const json = (path) => JSON.parse(readFileSync(join(folder, path, 'summary.json'), 'utf8'));
  const shape = (path, name) => openNpz(join(folder, path)).read(name).shape;
  const model = ['--emissions', 'poisson', '--memory', 'path', '--decay', '0', '--keep-states', ...QUICK];
  await succeed(folder, 'fit', ALF, '--out', 'fit', '--window=-0.2,0.6', '--condition', 'choice=1', ...model);
  const { units, scalars, heldOut } = json('fit');
  expect(scalars).toMatchObject({ decay: 0, fixed: ['decay'], sigma: expect.any(Number) });
  expect(heldOut.bitsPerSpike).not.toBe(heldOut.trialAverageBitsPerSpike ?? heldOut.bitsPerSpike);

  await succeed(
    folder,
    'apply',
    'fit',
    ALF,
    '--out',
    'other',
    '--condition',
    'choice=-1',
    '--export',
    'bins',
  );
  const applied = json('other');
  expect(applied).toMatchObject({ units, scalars, heldOut: { bins: 40 * applied.trials } });
  expect(readFileSync(join(folder, 'other/fit-bins.csv'), 'utf8')).toMatch(/x_sd_2,interpolated_state,w_1/);
  expect(await refuse(folder, 'apply', 'fit', ALF, '--out', 'fit')).toMatch(/only ever read/);

  await succeed(folder, 'sample', 'fit/fit.npz', '--out', 'sample.npz', '--trials', '3', '--bins', '20');
  expect(shape('sample.npz', 'y')).toEqual([60, units]);
  await succeed(folder, 'forecast', 'fit', 'sample.npz', '--out', 'ahead', '--trial', '2', '--after', '15');
  expect(shape('ahead/forecast.npz', 'y_mean')).toEqual([5, units]);
  expect(openNpz(join(folder, 'ahead/forecast.npz')).read('y_actual').data).toEqual(
    openNpz(join(folder, 'sample.npz'))
      .read('y')
      .data.slice(35 * units, 40 * units),
  );
});

test('simulated reaching is decoded into a project', async () => {
  const folder = folderWith();
  await succeed(folder, 'simulate', 'reaching', '--out', 'reach.npz');
  await succeed(folder, 'decode', 'reach.npz', '--out', 'out', '--variant', 'classic', '--project', 'p.db');
  const { meanR2, simulated } = JSON.parse(readFileSync(join(folder, 'out/summary.json'), 'utf8'));
  expect([simulated, meanR2 > 0.8]).toEqual([true, true]);
  const project = await openProject(join(folder, 'p.db'));
  expect(project.items()).toMatchObject([{ kind: 'source' }, { kind: 'decoding', outline: { meanR2 } }]);
  project.close();
});

test.skipIf(process.platform === 'win32')('a fit writes its results though nothing reads its output', () => {
  const folder = folderWith();
  const words = [process.execPath, MAIN, 'fit', ALF, '--out', 'out', '--model', 'lds', ...QUICK];
  const script = '"$@" 2>&1 | head -1; exit ${PIPESTATUS[0]}';
  expect(spawnSync('bash', ['-c', script, 'bash', ...words], { cwd: folder }).status).toBe(0);
  expect(readdirSync(join(folder, 'out'))).toEqual(expect.arrayContaining(['fit.npz', 'summary.json']));
});

test('a mistake ends the process with 2, and with its message alone', () => {
  const ended = spawnSync(process.execPath, [MAIN, 'inspect', 'nowhere'], {
    cwd: folderWith(),
    encoding: 'utf8',
  });
  expect(ended).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^error: .*nowhere.*\n$/),
  });
});

test('prior writes sequences that analyse reads', async () => {
  const folder = folderWith();
  expect(await succeed(folder, 'prior', '--out', '.', '--trials', '5', '--kappa', '0.5')).toContain(
    'κ = 0.5',
  );
  expect(
    JSON.parse(await succeed(folder, 'analyse', 'prior.npz', '--json')).stateCounts.perTrial,
  ).toHaveLength(5);
});

test('analyse takes plain states, where a change is a switch', async () => {
  const events = Array.from({ length: 40 }, (_, trial) => 10 + ((7 * trial) % 30));
  const z = events.flatMap((event) => Array.from({ length: 50 }, (_, bin) => (bin < event + 2 ? 700 : 3)));
  const path = npzWith({ z, lengths: Array(40).fill(50), event_go: events, bin_seconds: [0.02] });
  const { switchEvents, stateCounts } = JSON.parse(await succeed(FIXTURES, 'analyse', path, '--json'));
  expect(switchEvents[0]).toMatchObject({ event: 'go', peakLagSeconds: 0.04 });
  expect(switchEvents[0].p).toBeLessThan(0.01);
  expect(stateCounts.perTrial).toEqual(Array(40).fill(2));
});

test('simulations can be read, and replace only earlier ones', async () => {
  const folder = folderWith({ 'real/alf/spikes.times.npy': [1], 'real.npz': 'mine' });
  for (const [task, out] of [
    ['nascar', 'track.npz'],
    ['nascar-extended', 'long.npz'],
    ['reaching', 'reach.npz'],
    ['session', 'sim'],
  ]) {
    await succeed(folder, 'simulate', task, '--out', out);
    await succeed(folder, 'simulate', task, '--out', out, '--seed', '1');
    expect(JSON.parse(await succeed(folder, 'inspect', out, '--json')).simulated).toBe(true);
  }
  expect(openNpz(join(folder, 'sim/truth.npz')).names).toContain('z');
  expect(await refuse(folder, 'simulate', 'session', '--out', 'real')).toContain('left alone');
  expect(await refuse(folder, 'simulate', 'nascar', '--out', 'real.npz')).toContain('left alone');
  expect(readdirSync(join(folder, 'real/alf'))).toEqual(['spikes.times.npy']);
  expect(readFileSync(join(folder, 'real.npz'), 'utf8')).toBe('mine');
});

test.each([
  [['inspect', 'nowhere'], /nowhere: it does not exist/],
  [['inspect', 'a.nwb'], /a\.nwb/],
  [['fit', 'ALF'], /required option '--out/],
  [['fit', 'ALF', '--out', 'out', '--states', 'many'], /--states many: .*expected number/],
  [['fit', 'ALF', '--out', 'out', '--emissions', 'gamma'], /--emissions gamma: .*"gaussian"/],
  [['fit', 'ALF', '--out', 'out', '--window=1'], /give a start and a stop/],
  [['fit', 'ALF', '--out', 'out', '--align', 'go'], /Align to one of: stimOn_times/],
  [['fit', 'ALF', '--out', 'a.nwb'], /Cannot write a.nwb/],
  [['fit', '.', '--out', 'out'], /would change the source/],
  [['fit', 'ARRAYS', '--out', 'out', '--align', 'go'], /Leave out --align/],
  [['fit', 'ARRAYS', '--out', 'out', '--export', 'nwb'], /does not state its bin width/],
  [['fit', 'ALF', '--out', 'out', '--export', 'xlsx'], /--export xlsx: .*"mat"/],
  [['fit', 'ALF', '--out', 'out', '--input', 'wheel'], /give event:NAME/],
  [['inspect', 'ALF', '--sample-rate', 'fast'], /--sample-rate fast: /],
  [['apply', 'ARRAYS', 'ARRAYS', '--out', 'out'], /does not hold a whole model/],
  [['sample', 'nowhere', '--out', 'out'], /nowhere: it does not exist/],
  [['forecast', 'ARRAYS', 'ARRAYS', '--out', 'out', '--after', '0'], /--after 0: /],
  [['prior', '--out', 'out', '--gamma', '0', '--decay', '0'], /diffusion γ or the decay above 0/],
  [['prior', '--out', 'out', '--gamma', '13', '--bin', '0.02'], /at most 12.5 a second/],
  [['simulate', 'nascar', '--out', 'out', '--blocks', '3'], /Only nascar-extended/],
  [['analyse', 'ARRAYS'], /no array "z"/],
])('%j exits with 2 and says why', async (words, message) => {
  const folder = folderWith({ 'a.nwb': 'x' });
  const sources = { ALF, ARRAYS: npzWith({ y: [1, 2, 4, 3, 5] }) };
  const { stdout, stderr } = await run(
    folder,
    words.map((word) => sources[word] ?? word),
    2,
  );
  expect(stdout).toBe('');
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(existsSync(join(folder, 'out'))).toBe(false);
});
