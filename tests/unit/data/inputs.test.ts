import { expect, test } from 'vitest';
import { resampleBehaviour } from '../../../core/data/binning/behaviour.ts';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { npzWith } from '../io/files.ts';
import { build, steadySession } from './sessions.ts';

const sampled = (times, ...columns) => ({
  name: 'hand',
  timestamps: Float64Array.from(times),
  values: Float64Array.from(times.flatMap((time) => columns.map((at) => at(time)))),
  columns: ['x', 'y'].slice(0, columns.length),
  unit: null,
});
const every = (step, from, to) =>
  Array.from({ length: Math.round((to - from) / step) + 1 }, (_, i) => from + i * step);
const resample = (series) => [
  ...resampleBehaviour(series, { runs: [{ start: 0, row: 0, bins: 4 }], binSeconds: 0.25, rows: 4 }),
];
const near = (values, digits = 9) =>
  values.map((value) => (Number.isNaN(value) ? NaN : expect.closeTo(value, digits)));

test('a fast series is averaged, and a slow one interpolated', () => {
  const integrals = [0, 1, 2, 3].map((bin) => ((bin + 1) ** 3 - bin ** 3) / 48);
  expect(resample(sampled(every(0.001, 0, 1), (time) => time ** 2))).toEqual(near(integrals, 4));
  expect(resample(sampled([-1, 0, 1], (time) => 8 * time))).toEqual(near([1, 3, 5, 7]));
});

test('a series with a sample at the centre of each bin is kept as it is', () => {
  const series = sampled([0.125, 0.375, 0.625, 0.875], (time) => [3, -1, 8, 2][Math.floor(4 * time)]);
  expect(resample(series)).toEqual(near([3, -1, 8, 2], 4));
});

test('a gap in an even series is missing, but an uneven one has none', () => {
  const even = [...every(0.01, 0, 0.25), ...every(0.01, 0.5, 0.75)];
  expect(resample(sampled(even, () => 2))).toEqual(near([2, NaN, 2, NaN]));
  expect(resample(sampled([0, 0.001, 0.003, 0.01, 0.03, 0.1, 1], () => 2))).toEqual(near([2, 2, 2, 2]));
});

test("a session's inputs are its events and behaviour, with the training mean in gaps", () => {
  const hand = sampled(
    every(0.01, 99, 131),
    (time) => time,
    (time) => (time < 101.2 ? NaN : 7),
  );
  const inputs = [
    { kind: 'event', name: 'lick' },
    { kind: 'event', name: 'cue', seconds: 0.2 },
    { kind: 'behaviour', name: 'hand' },
  ];
  const dataset = build(steadySession({ behaviour: [hand] }), {
    window: [-0.1, 0.4],
    binSeconds: 0.1,
    inputs,
  });
  const { names, values } = dataset.inputs;
  const inTrial = (trial, input) => [0, 1, 2, 3, 4].map((bin) => values[(5 * trial + bin) * 4 + input]);
  expect(names).toEqual(['lick', 'cue', 'hand x', 'hand y']);
  expect([inTrial(0, 0), inTrial(2, 0), inTrial(2, 1)]).toEqual([
    [0, 0, 0, 0, 0],
    [0, 0, 0, 1, 0],
    [0, 1, 1, 0, 0],
  ]);
  expect(inTrial(2, 2)).toEqual(near([106.95, 107.05, 107.15, 107.25, 107.35]));
  expect(inTrial(0, 3)).toEqual(near([7, 7, 7, 7, 7]));
  expect(dataset.warnings).toEqual([expect.stringContaining('hand y is missing in 3 bins')]);
  expect(() => build(steadySession(), { inputs })).toThrow(/no behaviour series "hand"/);
});

test("an array source's inputs are u and u_test", async () => {
  const path = npzWith({ y: [1, 2, 4], u: [1, NaN, 5], y_test: [2, 1], u_test: [NaN, 9] });
  const dataset = await runOperation({ kind: 'dataset', source: path, recipe: datasetRecipe.parse({}) });
  expect([[...dataset.inputs.values], [...dataset.test.inputs.values]]).toEqual([
    [1, 3, 5],
    [3, 9],
  ]);
});

test('a repeated event is 1 wherever it falls in a window', () => {
  const repeatedEvents = [{ name: 'tap', times: Float64Array.of(100.95, 101.25, 101.61, 104.05) }];
  const inputs = [{ kind: 'event', name: 'tap', seconds: 0.1 }];
  const dataset = build(steadySession({ repeatedEvents }), { window: [0, 1], binSeconds: 0.1, inputs });
  expect(dataset.inputs.values.subarray(0, 13).join('')).toBe('1011001100110');
});
