import { expect, test } from 'vitest';
import { outlyingColumns } from '../../../core/data/splits/outliers.ts';
import { fit } from '../../../core/library/index.ts';
import { casePath, datasetAt, idsOf, lacks, recording } from './cases.ts';
import { build, poissonSession } from './sessions.ts';

const unstableIn = (dataset) => dataset.omissions?.unstableUnits?.map(({ id }) => Number(id)) ?? [];

test('units that stop halfway are named and left out, and make no state', async () => {
  const dataset = await datasetAt(casePath('units-vanish'));
  expect(dataset.warnings[0]).toMatch(
    /appear or vanish .* 10 \(0, 1, 2, 3, 4, 5, 6, 7, 8, 9\).*--keep-unstable/,
  );
  expect(
    (await fit(dataset, { starts: 1, threads: 1, emissions: 'gaussian', skipVerdict: true })).activeStates,
  ).toBe(1);
  expect(idsOf(await datasetAt(casePath('units-vanish'), { keepUnstable: true }))).toHaveLength(30);
});

/** Units 0 to 3 follow `odd`, and the rest `others`. */
const mixed = (odd, others = () => 5, options = {}) =>
  poissonSession((time, unit, place) => (unit < 4 ? odd(time, unit, place) : others(time, unit)), options);

test.each([
  ['appear late', (time) => (time > 150 ? 5 : 0)],
  ['vanish near the end', (time) => (time < 170 ? 5 : 0)],
  ['vanish one after another', (time, unit) => (time < 40 + 35 * unit ? 5 : 0)],
  ['leave a few stray spikes', (time) => (time < 100 ? 8 : 0.15)],
  ['fade away', (time) => Math.max(0, 10 - time / 12)],
  ['are slow', (time) => (time < 100 ? 1 : 0)],
  ['come and go once', (time) => (time > 60 && time < 130 ? 5 : 0)],
  ['go and come back', (time) => (time > 60 && time < 130 ? 0 : 5)],
])('units that %s are left out', (_, odd) => expect(unstableIn(build(mixed(odd)))).toEqual([0, 1, 2, 3]));

test.each([
  ['are silent in one sleep stage', (time) => (time % 70 < 30 ? 0 : 5)],
  ['halve their rate', (time) => (time < 100 ? 8 : 4)],
  [
    'are quiet at rest, where the others change too',
    (time) => (time < 100 ? 5 : 0),
    (time) => (time < 100 ? 8 : 3),
  ],
  ['fall silent with all the rest', (time) => (time < 100 ? 5 : 0), (time) => (time < 100 ? 5 : 0.1)],
  [
    'are silenced in the later trials',
    (time, _, { since }) => (time > 100 && since < 3 ? 0 : 5),
    undefined,
    { trials: 48 },
  ],
  [
    'are silent in a labelled interval',
    (time) => (time < 100 ? 5 : 0),
    undefined,
    {
      intervals: [
        {
          name: 'stage',
          start: Float64Array.of(0, 100),
          stop: Float64Array.of(100, 200),
          labels: ['wake', 'sleep'],
        },
      ],
    },
  ],
])('units that %s are kept', (_, odd, others, options) =>
  expect(idsOf(build(mixed(odd, others, options)))).toHaveLength(20),
);

test('a condition explains an absence, a block number does not, and trials before it keep the units', () => {
  const session = mixed((time) => (time < 98 ? 5 : 0), undefined, { trials: 48 });
  const values = Array.from(session.trials.start, (time) => Number(time > 98));
  const named = (name) => ({ ...session, trials: { ...session.trials, conditions: [{ name, values }] } });
  expect(build(named('muscimol')).warnings).toEqual([expect.stringMatching(/were kept.*4 \(0, 1, 2, 3\)/)]);
  expect(unstableIn(build(named('block')))).toHaveLength(4);
  expect(idsOf(build(named('block'), { conditions: [{ name: 'block', values: [0] }] }))).toHaveLength(20);
});

test('no steady unit is left out, however slow', () => {
  const session = poissonSession((_, unit) => 10 * 0.98 ** unit, { units: 300 });
  expect(unstableIn(build(session, { minRate: 0 }))).toEqual([]);
});

for (const name of ['run-and-rest.npz', 'sleep.npz', 'datahigh-trials.mat']) {
  test.skipIf(lacks(name))(`${name} keeps its units that are quiet in one state`, async () => {
    expect(unstableIn(await datasetAt(recording(name), { minRate: 0 }))).toEqual([]);
  });
}

test('a channel whose held-out values are far from its training values is found', () => {
  // Training values of ±1, and then two held-out bins. The last column is constant in training.
  const rows = [
    [1, 1, 1, 0],
    [-1, -1, -1, 0],
    [29, 31, NaN, 9],
    [-29, 31, 31, 9],
  ];
  const series = { y: Float64Array.from(rows.flat()), channels: 4, offsets: Int32Array.of(0, 4) };
  expect(outlyingColumns(series, Uint8Array.of(1, 1, 0, 0))).toEqual([1, 2]);
});

test.skipIf(lacks('sleep-unlabelled.npz'))(
  'units that start only in the held-out end are named',
  async () => {
    const { warnings } = await datasetAt(recording('sleep-unlabelled.npz'));
    expect(warnings).toEqual([expect.stringMatching(/held-out values .*\(3, 13\)/)]);
  },
);
