import { expect, test } from 'vitest';
import { readSource } from '../../../core/io/source.ts';
import { folderWith } from './files.ts';
import { caseOf, countOf, itemOf, openQuestions, sampleBytes } from './sorted.ts';

const labels = ({ session }) => countOf(session.units.map(({ area, quality }) => `${area} ${quality}`));
const OLD = {
  'spikes.times.npy': [1, 2, 3],
  'spikes.clusters.npy': [0, 1, 1],
  'clusters.acronym.npy': ['CA1', 'CA1'],
  'clusters.metrics.csv': 'cluster_id,label,spike_count\n0,1,1\n1,0,2\n',
};

test('one sorting is read whole, the last or the one that is chosen', async () => {
  const path = caseOf('alf-mixed-revisions');
  const last = await readSource(path);
  expect([labels(last), openQuestions(last)]).toEqual([{ 'CA1 good': 8 }, []]);
  expect(last.guesses.find(({ id }) => id === 'sorting').options).toEqual([
    'pykilosort/2024-05-06',
    'pykilosort',
  ]);
  expect(itemOf(last, 'alf/probe00/pykilosort/spikes.clusters.npy').detail).toMatch(
    /not part of the sorting/,
  );
  const old = await readSource(path, { sorting: 'pykilosort' });
  expect(countOf(old.session.units.map(({ area }) => area))).toEqual({ VISp5: 12 });
});

test.each([
  [
    'corrects the labels',
    { '#2#/clusters.metrics.csv': 'cluster_id,label,spike_count\n0,1,1\n1,1,2\n' },
    { 'CA1 good': 2 },
  ],
  ['has other clusters, and no spikes', { '#2#/clusters.acronym.npy': ['DG', 'DG', 'DG'] }],
  ['counts other spikes', { '#2#/clusters.metrics.csv': 'cluster_id,label,spike_count\n0,0,7\n1,1,9\n' }],
  ['has other spikes, and no clusters', { '#2#/spikes.times.npy': [1], '#2#/spikes.clusters.npy': [1] }],
  ['only times the spikes anew', { '#2#/spikes.times.npy': [2, 3, 4], '#2#/spikes.clusters.npy': [0, 1, 1] }],
  [
    'sorts anew',
    { '#2#/spikes.clusters.npy': [1, 1, 0], '#2#/clusters.acronym.npy': ['DG', 'DG'] },
    { 'DG null': 2 },
  ],
])('a revision that %s', async (_, files, expected = { 'CA1 good': 1, 'CA1 noise': 1 }) => {
  expect(labels(await readSource(folderWith({ ...OLD, ...files })))).toEqual(expected);
});

test("a camera's table is read, and its spare timestamps are the first", async () => {
  const source = await readSource(caseOf('alf-cameras'));
  const [pupil, motion] = source.session.behaviour;
  expect(pupil).toMatchObject({
    name: 'leftCamera.features',
    columns: ['pupilDiameter_raw', 'pupilDiameter_smooth'],
  });
  expect([motion.name, motion.timestamps.length]).toEqual(['rightCamera.ROIMotionEnergy', 1800]);
  expect(motion.timestamps[0]).toBeCloseTo(5 / 30);
  expect(source.inventory.filter(({ role }) => role === 'unused')).toEqual([]);
});

test("attributes and metrics are listed, and take the user's roles", async () => {
  const folder = folderWith({
    ...OLD,
    'clusters.side.npy': ['left', 'right'],
    'eye.times.npy': [1, 2],
    'eye.area.npy': [5, 6],
    '_ibl_trials.table.pqt': sampleBytes('index-stored.parquet'),
  });
  const plain = await readSource(folder);
  for (const name of ['clusters.side', 'clusters.metrics.spike_count', 'eye.area'])
    expect(itemOf(plain, name)).toMatchObject({ role: 'unused', shape: [2] });
  expect(plain.session.trials.conditions.map(({ name }) => name)).toEqual(['area']);
  const told = await readSource(folder, {
    roles: { side: 'area', label: 'unused', 'eye.area': 'behaviour' },
  });
  expect(labels(told)).toEqual({ 'left null': 1, 'right null': 1 });
  expect(told.session.behaviour.map(({ name }) => name)).toEqual(['eye.area']);
});

test('times alone are a repeated event, and intervals are labelled', async () => {
  const { session } = await readSource(
    folderWith({
      ...OLD,
      'licks.times.npy': [2, NaN, 1],
      'leftCamera.times.npy': [1, 2],
      'sleep.intervals.npy': [
        [0, 1],
        [1, 3],
      ],
      'sleep.stage.npy': ['wake', 'REM'],
    }),
  );
  expect(session.repeatedEvents).toEqual([{ name: 'licks', times: Float64Array.of(1, 2) }]);
  expect(session.intervals).toEqual([
    { name: 'sleep', start: Float64Array.of(0, 1), stop: Float64Array.of(1, 3), labels: ['wake', 'REM'] },
  ]);
});
