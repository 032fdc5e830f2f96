import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openNpz, writeNpz } from '../../../core/io/containers/npz.ts';
import {
  analyse,
  apply,
  buildDataset,
  compare,
  decode,
  exportFit,
  fit,
  forecast,
  readSource,
  sample,
  sweep,
  UserError,
} from '../../../core/library/index.ts';
import { flagText } from '../../../core/settings/setting.ts';
import { simulateReaching } from '../../../core/simulate/reaching.ts';
import { run } from '../cli/run.ts';
import { FIXTURES, folderWith } from '../io/files.ts';

const ALF = join(FIXTURES, 'alf');
const QUICK = {
  states: 2,
  latents: 2,
  starts: 1,
  iterations: 2,
  seed: 5,
  emissions: 'gaussian',
  skipVerdict: true,
};
const LINEAR = { ...QUICK, model: 'lds', threads: 1 };

/** Runs a command with these settings as flags, and gives the path that it wrote. */
async function command(words, settings = {}, name = 'out') {
  const out = join(folderWith(), name);
  const flags = Object.entries({ ...settings, out }).map(
    ([name, value]) => flagText({ name }) + (value === true ? '' : `=${value}`),
  );
  await run('.', [...words, ...flags]);
  return out;
}

const summaryIn = (out) => JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8'));
const arraysIn = (path) => {
  const { names, read } = openNpz(path);
  return Object.fromEntries(names.map((name) => [name, read(name)]));
};
const rowsOf = ({ data, shape: [rows, width] }) =>
  Array.from({ length: rows }, (_, row) => Array.from(data.subarray(row * width, (row + 1) * width)));

async function refusal(promise) {
  const error = await promise.catch((error) => error);
  expect(error).toBeInstanceOf(UserError);
  return error.message;
}

test.each([{}, { fold: 1, components: 6, window: [-0.2, 0.8] }])(
  'a session gives the bits that the command line gives: %j',
  async (recipe) => {
    const out = await command(['fit', ALF], { ...QUICK, ...recipe, threads: 1 });
    const dataset = await buildDataset(await readSource(ALF), recipe);
    const fitted = await fit(dataset, { ...QUICK, threads: 2 });
    const { switchEvents, stateCounts, details } = await analyse(dataset, fitted);

    const summary = summaryIn(out);
    const { spec, objective, heldOut } = fitted;
    expect(summary).toMatchObject({ spec, objective, switchEvents, stateCounts });
    expect(summary.recipe).toEqual(dataset.recipe);
    expect(summary.heldOut.logLikelihood).toBe(heldOut.logLikelihood);
    expect(openNpz(join(out, 'fit.npz')).read('x').data).toEqual(fitted.posterior.x);
    expect(details.switchEvents[0].test.p).toBe(switchEvents[0].p);
  },
);

test('arrays in memory give what their file gives, in every form', async () => {
  const path = await command(['simulate', 'nascar'], {}, 'track.npz');
  const arrays = arraysIn(path);
  const dataset = await buildDataset(await readSource(arrays));
  expect((await fit(dataset, LINEAR)).objective).toEqual(
    summaryIn(await command(['fit', path], LINEAR)).objective,
  );

  const rows = rowsOf(arrays.y);
  for (const y of [rows, rows.map((row) => Float64Array.from(row)), { ...arrays.y, data: rows.flat() }])
    expect((await readSource({ y })).arrays.y).toEqual(arrays.y.data);
  const counts = await readSource({ y: Uint8Array.of(3, 0, 7, 2), lengths: [2, 2], bin_seconds: 0.1 });
  expect(counts.arrays).toMatchObject({
    y: Float64Array.of(3, 0, 7, 2),
    offsets: Int32Array.of(0, 2, 4),
    binSeconds: 0.1,
  });
});

test('spike times in memory are a session, and leave no file behind', async () => {
  const { session } = await readSource(ALF);
  const temporary = folderWith();
  for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, temporary);
  onTestFinished(() => void vi.unstubAllEnvs());
  const source = await readSource({
    spike_times: session.spikes.flatMap((train) => [...train]),
    spike_clusters: session.spikes.flatMap((train, unit) => Array(train.length).fill(unit)),
  });
  expect(source.session.spikes).toEqual(session.spikes);
  await refusal(readSource({ y: [Infinity, 0] }));
  expect(readdirSync(temporary)).toEqual([]);
});

test('decoding gives the bits that the command line gives', async () => {
  const path = join(folderWith(), 'reaching.npz');
  writeNpz(path, simulateReaching(0, 600, 12));
  const settings = { variant: 'classic', holdout: 0.3 };
  const { estimate } = arraysIn(join(await command(['decode', path], settings), 'decode.npz'));
  expect((await decode(arraysIn(path), settings)).estimate).toEqual(estimate.data);
  const { testName, times } = await decode(path, { variant: 'classic', test: arraysIn(path) });
  expect([testName, times.length > 3 * estimate.shape[0]]).toEqual(['arrays', true]);
});

test('a fit is applied, forecast, sampled and exported to the bits of the command line', async () => {
  const recipe = { components: 4, window: [-0.2, 0.4] };
  const saved = await command(['fit', ALF], { ...QUICK, ...recipe, threads: 1, export: 'stays' });
  const source = await readSource(ALF);
  const dataset = await buildDataset(source, recipe);
  const fitted = { dataset, fit: await fit(dataset, { ...QUICK, threads: 1 }) };

  const trials = { align: 'goCue_times', window: [-0.2, 0.4], threads: 1 };
  const applied = await apply(fitted, source, trials);
  const out = await command(['apply', saved, ALF], trials);
  expect(applied.fit.heldOut.logLikelihood).toBe(summaryIn(out).heldOut.logLikelihood);
  expect(applied.fit.posterior.x).toEqual(arraysIn(join(out, 'fit.npz')).x.data);

  const ahead = { trial: 3, after: 20, steps: 5, draws: 20, seed: 2 };
  const { y_mean } = arraysIn(join(await command(['forecast', saved, ALF], ahead), 'forecast.npz'));
  for (const from of [fitted, saved])
    expect((await forecast(from, source, ahead)).forecast.y.mean).toEqual(y_mean.data);

  const size = { trials: 3, bins: 20, seed: 2 };
  const { arrays } = await sample(fitted, size);
  expect((await readSource(arrays)).arrays.y).toEqual(
    arraysIn(await command(['sample', saved], size, 's.npz')).y.data,
  );

  const table = join(folderWith(), 'stays.csv');
  await exportFit(fitted, table, { format: 'stays' });
  expect(readFileSync(table, 'utf8')).toBe(readFileSync(join(saved, 'fit-stays.csv'), 'utf8'));
});

test('a sweep is ranked as the command line ranks it, in memory and from its folder', async () => {
  const settings = {
    latents: [1, 2],
    folds: 2,
    components: 4,
    window: [-0.2, 0.4],
    iterations: 2,
    skipVerdict: true,
    threads: 1,
  };
  const out = await command(['sweep', ALF], { ...settings, model: 'lds' });
  const { fits, failures } = await sweep(await readSource(ALF), { ...settings, models: ['lds'] });
  expect([fits.length, failures]).toEqual([4, []]);
  const scores = ({ rankings }) => rankings[0].rows.map(({ name, score }) => [name, score]);
  for (const given of [fits, [out]]) expect(scores(await compare(given))).toEqual(scores(summaryIn(out)));
});

test('each step reports its progress', async () => {
  const stages = [];
  const onProgress = ({ stage }) => stages.push(stage);
  const dataset = await buildDataset(await readSource(ALF, { onProgress }), { onProgress });
  await fit(dataset, { ...QUICK, threads: 1, onProgress });
  expect(stages).toEqual(
    expect.arrayContaining(['Reading the source', 'Building the dataset', 'Fitting all training trials']),
  );
});

test('mistakes are refused by name', async () => {
  const source = await readSource({
    y: Array.from({ length: 60 }, (_, t) => [Math.sin(t), Math.cos(t * t)]),
  });
  const dataset = await buildDataset(source);
  const other = await buildDataset(await readSource(ALF));
  const cases = [
    [() => fit(dataset, { state: 3 }), /no setting "state".*states/],
    [() => fit(dataset, { states: 0 }), /setting states/],
    [() => fit(dataset, { threads: 0 }), /setting threads/],
    [() => fit(dataset, 'rslds'), /by name/],
    [() => fit(source), /await buildDataset/],
    [() => buildDataset(Promise.resolve(source)), /await readSource/],
    [() => buildDataset(source, { binSeconds: 0.1 }), /Save bin_seconds/],
    [() => buildDataset(source, { fold: 1 }), /no folds/],
    [async () => analyse(other, await fit(dataset, { ...LINEAR, latents: 1 })), /one that was fitted/],
    [() => sample(dataset), /as \{ dataset, fit \}/],
    [() => sweep(source, { model: 'lds' }), /no setting "model".*models/],
    [() => compare([]), /list of fits/],
    [() => decode(source), /path of a file/],
    [() => readSource([[1, 2]]), /arrays by name/],
    [() => readSource({ y: [[1, 2], [3]] }), /differ in length/],
    [() => readSource({ y: [1, null] }), /holds null/],
    [() => readSource({ y: { data: [1, 2, 3], shape: [2, 2] } }), /do not fill/],
    [() => readSource({ y: [[[[1]]]] }), /over 3 dimensions/],
    [() => readSource(join(FIXTURES, 'absent')), /absent/],
  ];
  for (const [call, message] of cases) expect(await refusal(call())).toMatch(message);
});

test('no dataset is built on a guess that is unsettled', async () => {
  const phy = folderWith();
  cpSync(join(FIXTURES, 'phy-ks4'), phy, { recursive: true, filter: (path) => !path.endsWith('params.py') });
  expect(await refusal(buildDataset(await readSource(phy)))).toContain('--sample-rate');
  const dataset = await buildDataset(await readSource(phy, { sampleRate: 30_000 }));
  expect(dataset.choices).toEqual({ sampleRate: 30_000 });
});
