import { expect, test } from 'vitest';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { npzWith } from './files.ts';

const y = Array.from({ length: 10 }, (_, bin) => [bin, bin === 3 ? NaN : -bin]);
const build = (arrays) =>
  runOperation({ kind: 'dataset', source: npzWith(arrays), recipe: datasetRecipe.parse({}) });

test('y is kept as it is, and a lone trial holds out its end', async () => {
  const dataset = await build({ y, z: Array(10).fill(1) });
  expect([...dataset.y]).toEqual(y.flat());
  expect(dataset).toMatchObject({ channels: 2, binSeconds: null, recipe: null, test: null, warnings: [] });
  expect([...dataset.trainingBins]).toEqual([8]);
});

test('with y_test no trial is held out', async () => {
  const dataset = await build({
    y,
    lengths: [4, 6],
    y_test: y.slice(5),
    lengths_test: [2, 3],
    bin_seconds: [0.05],
    event_go: [3, NaN],
  });
  expect([...dataset.trainingBins]).toEqual([4, 6]);
  expect([...dataset.test.offsets]).toEqual([0, 2, 5]);
  expect(dataset.events).toEqual([{ name: 'go', bins: Float64Array.of(3, NaN) }]);
  expect(dataset.binSeconds).toBe(0.05);
  expect(dataset.warnings).toEqual([]);
});

test.each([
  [{ x: [1.5, 0.5] }, /No spikes were found in data.npz. It holds: x \[2\]/],
  [{ y, lengths: [4, 5] }, /adds up to 9 bins, but "y" has 10/],
  [{ y, lengths: [10, 0] }, /holds 0/],
  [{ y: y.with(2, [0, Infinity]) }, /infinite at \[2, 1\]/],
  [{ y: y.map(([value]) => [value, NaN]) }, /Column 1 of "y" is NaN/],
  [{ y: ['a', 'b'] }, /holds text/],
  [{ y, y_test: [1, 2, 3] }, /has 1 channels, but "y" has 2/],
  [{ y, event_go: [1, 2] }, /has 2 values. It needs 1/],
  [{ y, lengths: [4, 6], event_go: [1, 6] }, /is 6 on trial 1/],
  [{ y, bin_seconds: [0] }, /"bin_seconds" in data.npz is 0/],
])('says what is wrong with source %#', async (arrays, message) => {
  await expect(build(arrays)).rejects.toThrow(message);
});
