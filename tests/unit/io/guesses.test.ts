import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { FIXTURES, folderWith, npzWith } from './files.ts';

const inspect = (path, choices = {}) => runOperation({ kind: 'import', path, choices });
const build = (path, choices = {}) =>
  runOperation({ kind: 'dataset', source: path, choices, recipe: datasetRecipe.parse({}) });
const guess = ({ guesses }, id) => guesses.find((other) => other.id === id);
const range = (length, value) => Array.from({ length }, (_, index) => value(index));

function copyOf(form) {
  const folder = folderWith();
  cpSync(join(FIXTURES, form), folder, { recursive: true });
  return folder;
}

/** Two units that fire in turn, each every `interval`. */
const steady = (interval, count = 2000) => ({
  spike_times: range(count, (spike) => ((spike + 1) * interval) / 2),
  spike_units: range(count, (spike) => spike % 2),
});

test('with no sample rate, the counts are shown, and a dataset waits for the flag', async () => {
  const folder = copyOf('phy-ks4');
  rmSync(join(folder, 'params.py'));
  const summary = await inspect(folder);
  expect(summary.units).toHaveLength(30);
  expect(guess(summary, 'sampleRate')).toMatchObject({ status: 'unsettled', value: null });
  await expect(build(folder)).rejects.toThrow(/--sample-rate HZ/);
  expect((await build(folder, { sampleRate: 30000 })).y).toEqual((await build(join(FIXTURES, 'phy-ks4'))).y);
});

test('params.py is never run, and a rate that is code is asked for', async () => {
  const folder = copyOf('phy-ks4');
  writeFileSync(join(folder, 'params.py'), 'import os\nsample_rate = os.environ["RATE"]\n');
  expect(guess(await inspect(folder), 'sampleRate').status).toBe('unsettled');
});

test('a label or a behaviour column that cannot be used is named', async () => {
  const folder = copyOf('csv');
  for (const [file, from, to] of [
    ['units.csv', 'good', 'fair'],
    ['cursor.csv', '0.54,0.0', '0.54,lost'],
  ]) {
    writeFileSync(join(folder, file), readFileSync(join(folder, file), 'utf8').replace(from, to));
  }
  expect((await inspect(folder)).notes.join()).toMatch(
    /count as none: fair.*not read as behaviour: cursor.x/,
  );
});

test('of two files of trials, neither is taken unasked', async () => {
  const folder = copyOf('phy-ks2');
  const other = join(folder, 'trials_first.csv');
  writeFileSync(other, readFileSync(join(folder, 'trials.csv'), 'utf8').split('\n').slice(0, 11).join('\n'));
  await expect(build(folder)).rejects.toThrow(/trials.csv, trials_first.csv.*--trials FILE/);
  expect((await inspect(folder, { trials: other })).trials.start).toHaveLength(10);
  expect((await inspect(folder, { trials: 'none' })).trials.start).toHaveLength(0);
});

test.each([
  [0.1, 'found', 's'],
  [100.5, 'found', 'ms'],
  [5, 'unsettled', null],
  [3000, 'unsettled', null],
])('spikes %d apart are %s', async (interval, status, value) => {
  expect(guess(await inspect(npzWith(steady(interval))), 'timeUnit')).toMatchObject({ status, value });
});

test('trials settle what the spikes leave open', async () => {
  const summary = await inspect(
    npzWith({ ...steady(3000), start_time: range(40, (trial) => 70 * trial + 0.5) }),
  );
  expect(guess(summary, 'timeUnit')).toMatchObject({ status: 'found', value: 'ms' });
  expect(summary.diagnosis).toBeNull();
});

test('milliseconds read as seconds are named, and give no dataset', async () => {
  const path = npzWith({ ...steady(100.5), start_time: range(40, (trial) => 2.5 * trial + 0.5) });
  const { diagnosis } = await inspect(path, { timeUnit: 's' });
  expect(diagnosis.message).toMatch(/spikes miss the trials.*milliseconds read as seconds.*--time-unit/);
  await expect(build(path, { timeUnit: 's' })).rejects.toThrow(diagnosis.message);
});

test('trials on another clock are named', async () => {
  const { diagnosis } = await inspect(
    npzWith({ ...steady(0.1), start_time: range(40, (trial) => 5000.5 + 2 * trial) }),
  );
  expect(diagnosis.message).toMatch(/different clocks/);
});

test('events and their clock can be overruled', async () => {
  const start = range(40, (trial) => 2 * trial + 10.5);
  const path = npzWith({
    ...steady(0.1),
    start_time: start,
    go_time: start.map(() => 0.25),
    x: start.map(() => 0.5),
  });
  const times = async (choices) =>
    (await inspect(path, choices)).trials.events.map(({ name, times }) => [name, times[1]]);
  expect(await times({})).toEqual([['go_time', 12.75]]);
  expect(await times({ eventClock: 'session' })).toEqual([['go_time', 0.25]]);
  expect(await times({ events: ['x'] })).toEqual([['x', 13]]);
  await expect(times({ events: ['y'] })).rejects.toThrow(/--events cannot be "y".*go_time, x/);
});

test('a unit that drifts out is seen in its presence', async () => {
  const { spike_times } = steady(0.1);
  const { units, preview } = await inspect(
    npzWith({ spike_times, spike_units: range(2000, (spike) => (spike < 1000 ? spike % 2 : 0)) }),
  );
  expect(units.map(({ presence }) => presence)).toEqual([1, expect.closeTo(0.5, 1)]);
  expect([preview.presence.relativeRate[110], preview.presence.relativeRate[190]]).toEqual([
    expect.closeTo(2, 0),
    0,
  ]);
});

test('the rate around an event counts whole bins alone, and needs several trials', async () => {
  // 1000 spikes a second, kept for 0.41 s after each cue, and for longer after the first.
  const cues = range(40, (trial) => 10 * trial + 1);
  const times = cues.flatMap((cue, trial) =>
    range(trial === 0 ? 900 : 410, (spike) => cue + (spike + 0.5) / 1000),
  );
  const path = npzWith({ spike_times: times, spike_units: times.map(() => 0), cue_time: cues });
  const [{ rate }] = (await inspect(path, { timeUnit: 's' })).preview.eventRates;
  expect([...rate.filter(Number.isFinite)]).toEqual(Array(20).fill(expect.closeTo(1000, -1)));
});
