// The default fit and its verdict, through the commands.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { randomPoisson } from 'd3-random';
import Papa from 'papaparse';
import { expect, onTestFinished, test } from 'vitest';
import { openNpz } from '../../../core/io/containers/npz.ts';
import * as library from '../../../core/library/index.ts';
import { range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { FIT_RECORD, openFit } from '../../../core/store/fit-folder.ts';
import { openProject } from '../../../core/store/project.ts';
import { folderWith, npzWith } from '../io/files.ts';
import { run } from './run.ts';

const QUICK = '--iterations 2 --threads 1';
const [TRIALS, BINS, UNITS] = [24, 40, 12];

/** Counts whose rates are `flat`, or take `steps` between two patterns at random times. */
function counts(kind) {
  const { uniform } = seededRandom(0);
  const poisson = randomPoisson.source(uniform);
  let state = 0;
  const y = range(TRIALS * BINS).map(() => {
    if (kind === 'steps' && uniform() < 0.08) state = 1 - state;
    return range(UNITS).map((unit) => poisson(unit % 2 === state ? 3 : 0.5)());
  });
  const event_cue = range(TRIALS).map((trial) => 15 + ((7 * trial) % 10));
  return npzWith({ y, lengths: Array(TRIALS).fill(BINS), event_cue, bin_seconds: [0.02] });
}

const json = (...path) => JSON.parse(readFileSync(join(...path, 'summary.json'), 'utf8'));
const NO_FINDING = [
  { event: 'cue', p: null, pHolm: null, untestable: expect.stringContaining('no finding') },
];

test('a default fit of counts gives its verdict first, and every store keeps it', async () => {
  const cwd = folderWith();
  const { stdout } = await run(
    cwd,
    `fit ${counts('steps')} --out fit --project p.db --export mat,csv,nwb ${QUICK}`,
  );
  const summary = json(cwd, 'fit');
  const { evidence, states, switchEvents } = summary;
  expect(Object.keys(summary)[0]).toBe('evidence');
  expect(stdout.split('\n')[0]).toBe(evidence.sentence);
  expect(summary.spec).toMatchObject({ states: null, emissions: 'negative-binomial' });
  expect([evidence.verdict, evidence.gains.overRival.interval[0] > 0]).toEqual(['states', true]);
  expect(evidence.states.map(({ repeatability }) => repeatability > 0)).toEqual(Array(states).fill(true));
  expect(switchEvents[0].p).toBeGreaterThan(0);

  const project = await openProject(join(cwd, 'p.db'));
  onTestFinished(() => project.close());
  const { id, name, outline } = project.items().at(-1);
  expect([name, outline.verdict]).toEqual(['irSLDS, automatic K, Negative binomial', 'states']);
  const stored = project.read('fit', id).fit.evidence;
  expect(stored.test.gains).toEqual(evidence.gains);
  expect(openFit(join(cwd, 'fit')).fit.evidence).toEqual(stored);
  rmSync(join(cwd, 'fit', FIT_RECORD));
  expect(openFit(join(cwd, 'fit')).fit.evidence).toEqual(stored);
  expect(openNpz(join(cwd, 'fit/fit.npz')).read('dispersion').shape).toEqual([UNITS]);

  await run(cwd, 'sample fit --out sample.npz --trials 2');
  await run(cwd, 'forecast fit sample.npz --out ahead --after 30 --draws 10');
  const applied = await run(cwd, `apply fit ${counts('flat')} --out other --threads 1`);
  expect(applied.stdout).toMatch(/^An applied fit gives no verdict on these data/);
  expect(json(cwd, 'other')).toMatchObject({ evidence: null, fittedVerdict: 'states' });
  const { names } = openNpz(join(cwd, 'other/fit.npz'));
  expect(names.filter((array) => /verdict|evidence/.test(array))).toEqual(['fitted_verdict']);
  expect(readFileSync(join(cwd, 'other/report.html'), 'utf8').includes('There is evidence of')).toBe(false);
});

test('without states, neither analyse nor apply brings the switch tests back', async () => {
  const [cwd, flat] = [folderWith(), counts('flat')];
  await run(cwd, `fit ${flat} --out fit --model slds --states 2 --starts 1 ${QUICK}`);
  expect(json(cwd, 'fit')).toMatchObject({
    evidence: { verdict: 'none' },
    states: 2,
    switchEvents: NO_FINDING,
  });
  await run(cwd, `apply fit ${flat} --out once --threads 1`);
  await run(cwd, `apply once ${flat} --out twice --threads 1`);
  expect(json(cwd, 'twice').switchEvents).toMatchObject(NO_FINDING);
  for (const folder of ['fit', 'twice'])
    expect(
      JSON.parse((await run(cwd, `analyse ${folder}/fit.npz --json`)).stdout).switchEvents,
    ).toMatchObject(NO_FINDING);
  expect((await run(cwd, 'compare fit')).stdout).toContain('The verdict is "none"');
});

test('the library withholds switch tests under a time course, and makes them with no verdict', async () => {
  const dataset = await library.buildDataset(await library.readSource(counts('steps')));
  const settings = { model: 'slds', states: 2, latents: 2, starts: 1, iterations: 2, threads: 1 };
  const fit = await library.fit(dataset, { ...settings, skipVerdict: true });
  expect((await library.analyse(dataset, fit)).switchEvents[0].p).toBeGreaterThan(0);
  const evidence = { verdict: 'time-course', test: null, states: [] };
  expect((await library.analyse(dataset, { ...fit, evidence })).switchEvents).toMatchObject(NO_FINDING);
});

test('a sweep ranks an automatic K and an HMM, and a shared search changes no bit', async () => {
  const [cwd, steps] = [folderWith(), counts('steps')];
  const sweep = `sweep ${steps} --out out --model lds,hmm,irslds --states auto ${QUICK}`;
  await run(cwd, sweep);
  const { rankings, fits } = json(cwd, 'out');
  expect(rankings[0].rows.flatMap(({ name, candidate }) => (candidate ? name : [])).sort()).toEqual(
    ['HMM, automatic K', 'LDS', 'irSLDS, automatic K'].map((name) => `${name}, Negative binomial`),
  );
  expect(fits.map(({ verdict }) => verdict)).toEqual(Array(3).fill('states'));
  expect((await run(cwd, sweep)).stderr).toContain('none left to make');
  await run(cwd, `fit ${steps} --out one ${QUICK}`);
  const [swept, alone] = [fits[2].folder, 'one'].map((folder) => readFileSync(join(cwd, folder, 'fit.npz')));
  expect(swept.equals(alone)).toBe(true);
});

test('a sweep searches once for each fold and seed', async () => {
  const dataset = await library.buildDataset(await library.readSource(counts('flat')));
  const tests = [];
  const stores = [{ has: () => false, put: ({ fit }) => tests.push(fit.evidence.test) }];
  const sweep = {
    models: ['lds', 'slds'],
    states: [null, 2],
    latents: [1],
    shared: { iterations: 1, starts: 1 },
  };
  await runOperation({ kind: 'sweep', sweep, folds: [{ load: () => ({ ...dataset }), stores }], threads: 1 });
  expect([tests.length, new Set(tests).size]).toEqual([3, 1]);
});

test('a batch makes default fits, and gives each session’s verdict', async () => {
  const cwd = folderWith();
  expect((await run(cwd, `batch ${counts('flat')} --out out ${QUICK}`)).stdout).toMatch(
    /^Verdict "none": .*data.npz$/m,
  );
  const { sessions, pools } = json(cwd, 'out');
  expect(sessions).toMatchObject([{ verdict: 'none' }]);
  expect(pools[0].models).toMatchObject([
    { model: 'irSLDS, automatic K, Negative binomial', switchEvents: NO_FINDING },
  ]);
  const { data } = Papa.parse(readFileSync(join(cwd, 'out/sessions.csv'), 'utf8'), { header: true });
  expect(data[0]).toMatchObject({ verdict: 'none', active_states: '1' });
});
