import { expect, test } from 'vitest';
import { datasetFromArrays } from '../../../core/data/array-source.ts';
import { buildDataset, readSource } from '../../../core/library/index.ts';

/** Ten trials of five bins. Channel 0 numbers the bins, and channel 1 is `other` throughout. */
const arrays = (other, more = {}) => ({
  y: Array.from({ length: 50 }, (_, bin) => [bin, other]),
  lengths: Array(10).fill(5),
  bin_seconds: 0.01,
  event_go: Array(10).fill(3),
  ...more,
});

test('wider bins sum counts and average the rest, and events move with them', async () => {
  const u = Array.from({ length: 50 }, (_, bin) => [bin]);
  const counts = await buildDataset(await readSource(arrays(2, { u })), { binSeconds: 0.02 });
  expect([...counts.y.subarray(0, 6)]).toEqual([1, 4, 5, 4, 11, 4]);
  expect([counts.binSeconds, counts.offsets[1], counts.events[0].bins[0], counts.inputs.values[2]]).toEqual([
    0.02, 2, 1.5, 5.5,
  ]);
  const values = await readSource(arrays(0.5));
  expect([...(await buildDataset(values, { binSeconds: 0.02 })).y.subarray(0, 4)]).toEqual([
    0.5, 0.5, 2.5, 0.5,
  ]);
  expect((await buildDataset(values, { binSeconds: 0.025 })).y[2]).toBeCloseTo((1 + 3 + 4) / 2.5);
});

test('a sum of counts with a missing part is missing', async () => {
  const given = arrays(2);
  given.y[1][1] = NaN;
  expect([...(await buildDataset(await readSource(given), { binSeconds: 0.02 })).y.subarray(0, 4)]).toEqual([
    1,
    NaN,
    5,
    4,
  ]);
});

test.each([
  [{}, { binSeconds: 0.015 }, /Use 0.01 or 0.02 s/],
  [{}, { binSeconds: 0.005 }, /a value every 0.01 s/],
  [{}, { binSeconds: 0.04 }, /No trial has two bins/],
  [{ bin_seconds: undefined }, { binSeconds: 0.02 }, /does not say how wide/],
  [{}, { areas: ['CA1'] }, /no areas/],
  [{}, { window: [0, 1] }, /Leave out window/],
])('with %j, %j is refused', async (more, settings, message) => {
  await expect(buildDataset(await readSource(arrays(2, more)), settings)).rejects.toThrow(message);
});

test('areas and conditions choose channels and trials, which keep their labels', async () => {
  const source = {
    ...(await readSource(arrays(0.5))).arrays,
    units: ['M1', 'PMd'].map((area) => ({ id: area, probe: null, area, quality: null })),
    conditions: [{ name: 'side', values: Array.from({ length: 10 }, (_, trial) => trial % 2) }],
    badTrials: [{ column: 'is_good', rows: [3] }],
  };
  const dataset = datasetFromArrays(
    source,
    { holdout: 0 },
    { areas: ['M1'], conditions: [{ name: 'side', values: [1] }] },
  );
  expect([...dataset.trialNumbers]).toEqual([1, 5, 7, 9]);
  expect([...dataset.y.subarray(4, 6)]).toEqual([9, 25]);
  expect(dataset).toMatchObject({ units: [{ area: 'M1' }], conditions: [{ values: [1, 1, 1, 1] }] });
});

test('each fold fills a missing input with its own training mean', async () => {
  const given = arrays(2, { u: Array.from({ length: 50 }, (_, bin) => [bin === 7 ? NaN : bin]) });
  const shared = await readSource(given);
  const first = await buildDataset(shared);
  const [second, alone] = [
    await buildDataset(shared, { fold: 1 }),
    await buildDataset(await readSource(given), { fold: 1 }),
  ];
  expect(second.inputs).toEqual(alone.inputs);
  expect(second.inputs.values[7]).not.toBe(first.inputs.values[7]);
});

test('counts that vanish are named', async () => {
  const y = Array.from({ length: 1000 }, (_, bin) => [1 + (bin % 2), bin < 500 ? 2 : 0, 1 + (bin % 3)]);
  const source = await readSource({ y });
  expect((await buildDataset(source)).warnings).toEqual([
    expect.stringMatching(/appear or vanish .* 1 \(1\)/),
  ]);
  expect((await buildDataset(source, { excludeUnits: ['1'] })).channels).toBe(2);
});
