import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { buildDataset } from '../../../core/data/build.ts';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { selectTrials } from '../../../core/data/selection/selection.ts';
import { makeSession } from '../../../core/data/session/session.ts';
import { summariseSession } from '../../../core/data/source/summarise.ts';
import { readSource } from '../../../core/io/source.ts';
import { seededRandom } from '../../../core/numerics/random.ts';

const TRIALS = 20;
const STIMULI = Float64Array.from({ length: TRIALS }, (_, trial) => 1002.1 + 3 * trial);
const CORI = join(import.meta.dirname, '../../../../shared/data/steinmetz-cori');

/** Twelve units at 40 spikes/s on a 1 ms grid, so that many spikes lie exactly on a bin's edge. */
function simulate(recorded = () => true) {
  const { uniform } = seededRandom(5);
  const grid = Array.from({ length: 64_000 }, (_, tick) => (1_000_000 + tick) / 1000);
  const units = Array.from({ length: 12 }, (_, id) => ({
    id: String(id),
    probe: id < 6 ? 'a' : 'b',
    area: id < 6 ? 'CA1' : 'LP',
    quality: ['noise', 'mua', null][id] === undefined ? 'good' : ['noise', 'mua', null][id],
  }));
  return makeSession({
    name: 'test',
    units,
    spikes: units.map((unit) =>
      Float64Array.from(grid.filter((time) => uniform() < 0.04 && recorded(time, unit))),
    ),
    trials: {
      start: STIMULI.map((time) => time - 1),
      stop: STIMULI.map((time) => time + 2),
      events: [
        { name: 'move_times', times: STIMULI.map((time, trial) => (trial % 10 ? time + 0.06 : NaN)) },
        { name: 'stimOn_times', times: STIMULI },
      ],
      conditions: [
        { name: 'choice', values: Array.from(STIMULI, (_, trial) => [-1, 1, 1, null][trial % 4]) },
      ],
    },
  });
}

const session = simulate();
const build = (settings = {}, source = session) => buildDataset(source, datasetRecipe.parse(settings));
const missingBins = ({ y, channels }) => y.filter(Number.isNaN).length / channels;

test('bins as whole-number arithmetic does, and projects the square roots', () => {
  const dataset = build({ window: [-0.1, 0.3], components: 11 });
  expect([...dataset.offsets]).toEqual(Array.from({ length: TRIALS + 1 }, (_, trial) => 20 * trial));
  const { units, projection, spikes } = dataset.population;
  units.forEach(({ id }, unit) => {
    const bins = [...STIMULI].flatMap((stimulus, trial) =>
      Array.from(session.spikes[id], (time) => Math.round(1000 * (time - stimulus)) + 100)
        .filter((ms) => ms >= 0 && ms < 400)
        .map((ms) => 20 * trial + Math.floor(ms / 20)),
    );
    expect([...spikes.bins.subarray(spikes.offsets[unit], spikes.offsets[unit + 1])]).toEqual(bins);
    // With every component kept, the projection can be undone.
    for (let bin = 0; bin < 400; bin++) {
      let root = projection.means[unit];
      for (let k = 0; k < 11; k++) root += dataset.y[11 * bin + k] * projection.loadings[11 * unit + k];
      expect(root).toBeCloseTo(Math.sqrt(bins.filter((other) => other === bin).length), 8);
    }
  });
  expect([...dataset.events[0].bins.subarray(0, 3)]).toEqual([NaN, 8, 8]);
  expect(new Set(dataset.events[1].bins)).toEqual(new Set([5]));
});

test('by default takes 2 s around the stimulus, and every unit but noise', () => {
  const dataset = build({ components: 5 });
  expect(dataset.recipe).toMatchObject({ align: 'stimOn_times', window: [-0.5, 1.5] });
  expect(dataset.population.units.map(({ id }) => Number(id))).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
  expect(dataset.warnings).toEqual([]);
});

test('held-out trials decide neither the units nor the components', () => {
  const before = build();
  const heldOut = (time) =>
    STIMULI.some((at, trial) => before.trainingBins[trial] === 0 && Math.abs(time - at - 0.5) < 1);
  const spikes = session.spikes.map((train, unit) => train.filter((time) => unit % 2 || !heldOut(time)));
  const after = build(
    {},
    {
      ...session,
      units: [...session.units, session.units[3]],
      observed: [...session.observed, null],
      spikes: [...spikes, session.spikes[3].filter(heldOut)],
    },
  );
  expect(after.population.units).toEqual(before.population.units);
  expect(after.population.projection).toEqual(before.population.projection);
  expect(after.y).not.toEqual(before.y);
});

test('keeps the units and trials that a summary foretells', () => {
  const settings = {
    areas: ['CA1'],
    qualities: ['good', 'unlabelled'],
    align: 'move_times',
    conditions: [{ name: 'choice', values: [-1, null] }],
  };
  const dataset = build(settings);
  const summary = summariseSession(session, 'test');
  expect([...dataset.trialNumbers]).toEqual([3, 4, 7, 8, 11, 12, 15, 16, 19]);
  expect(dataset.conditions[0].values.slice(0, 2)).toEqual([null, -1]);
  expect(dataset.warnings).toContain('Trials with no move_times were left out: 1 of 10.');
  expect(selectTrials(summary, dataset.recipe).kept).toEqual([...dataset.trialNumbers]);
  expect(selectTrials(summary, dataset.recipe).units).toEqual([2, 3, 4, 5]);
  expect(dataset.population.units.map(({ id }) => id)).toEqual(['2', '3', '4', '5']);
});

test('a session with no trials is one trial, whose end is held out', () => {
  const none = new Float64Array();
  const dataset = build({}, { ...session, trials: { start: none, stop: none, events: [], conditions: [] } });
  const [, bins] = dataset.offsets;
  expect(Math.abs(bins - 3200)).toBeLessThanOrEqual(2);
  expect([...dataset.trainingBins]).toEqual([bins - 640]);
  expect([dataset.alignedTo, missingBins(dataset)]).toEqual([null, 0]);
});

test('warns of windows that overlap', () => {
  expect(build({ window: [-1.6, 1.6] }).warnings.join()).toMatch(/overlaps .* on 19 of 20 trials/);
});

describe('time that was not recorded', () => {
  test('is missing where a probe stops early, unless its units are not chosen', () => {
    const cut = simulate((time, unit) => unit.probe === 'a' || time < STIMULI[15] + 0.5);
    const dataset = build({}, cut);
    expect(dataset.trialNumbers).toHaveLength(16);
    expect(Math.abs(missingBins(dataset) - 50)).toBeLessThanOrEqual(1);
    expect(dataset.warnings.join()).toMatch(/left out: 4 of 20.*treated as missing/);
    expect(build({ areas: ['CA1'] }, cut).trialNumbers).toHaveLength(20);
  });

  test('is kept out of the default window, and out of the rates shown', () => {
    const snippets = simulate((time) => STIMULI.some((at) => time >= at && time < at + 1));
    const { recipe, units, preview } = summariseSession(snippets, 'test');
    expect(recipe.window).toEqual([expect.closeTo(0, 1), expect.closeTo(1, 1)]);
    expect(Math.abs(units[0].rate - 40)).toBeLessThan(5);
    const { rate } = preview.eventRates[1];
    expect(rate[0]).toBeNaN();
    expect(Math.abs(rate[50] - 40)).toBeLessThan(10);
  });
});

test("a summary's raster holds every spike of its seconds", () => {
  const { start, stop, units, times, rows } = summariseSession(session, 'test').preview.raster;
  expect(stop - start).toBeCloseTo(8);
  units.forEach((unit, row) => {
    expect(times.filter((_, i) => rows[i] === row)).toEqual(
      session.spikes[unit].filter((time) => time >= start && time < stop),
    );
  });
});

test.each([
  [{ align: 'go' }, /no event "go". Align to one of: move_times, stimOn_times, trial_start/],
  [{ areas: ['CA3'] }, /Choose from: CA1, LP/],
  [{ areas: ['LP'], qualities: ['mua'] }, /Allow more areas or qualities/],
  [{ minRate: 500 }, /Lower the minimum rate/],
  [{ conditions: [{ name: 'side', values: [1] }] }, /Choose from: choice/],
  [{ conditions: [{ name: 'choice', values: [2] }] }, /No trial has choice = 2. Choose from: -1, 1, NaN/],
  [{ conditions: [{ name: 'choice', values: [] }] }, /No trial meets/],
  [{ window: [1, 0] }, /stop after it starts/],
  [{ window: [500, 501] }, /Nothing was recorded/],
  [{ binSeconds: 20 }, /fewer than two bins/],
  [{ binSeconds: 1e-7 }, /at most 5000000 bins/],
])('says what to do about %j', (settings, message) => expect(() => build(settings)).toThrow(message));

test.skipIf(!existsSync(CORI))('the recording of Steinmetz et al. (2019) keeps to its 0.4 s', async () => {
  const { session: cori } = await readSource(CORI, { goodTrials: 'none' });
  expect([cori.units.length, cori.trials.start.length]).toEqual([1063, 251]);
  const dataset = build({ minRate: 0, holdout: 0, keepUnstable: true }, cori);
  expect(dataset.recipe).toMatchObject({ align: 'visualStim_times', window: [0, 0.4] });
  expect([dataset.offsets[1], missingBins(dataset), dataset.population.spikes.bins.length]).toEqual([
    20, 0, 339_911,
  ]);
  const { bins } = dataset.events.find(({ name }) => name === 'firstMovement_times');
  expect(bins.filter((bin) => bin < 20)).toHaveLength(124);
  expect(missingBins(build({ window: [-0.1, 0.5] }, cori))).toBe(251 * 10);
});
