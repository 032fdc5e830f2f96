import { join } from 'node:path';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, test } from 'vitest';
import { writeAlf } from '../../../core/io/alf/write.ts';
import { readSource } from '../../../core/io/source.ts';
import { FIXTURES, folderWith } from './files.ts';

const SESSION = 'simlab/Subjects/SIM001/2024-01-15/001';

const open = async (path) => (await readSource(path)).session;
const trains = (session) => session.spikes.map((train) => [...train]);
const spikesIn = (folder, times = [1, 2], clusters = [0, 1]) => ({
  [`${folder}/spikes.times.npy`]: times,
  [`${folder}/spikes.clusters.npy`]: clusters,
});

test.each([
  `alf/${SESSION}`,
  `alf/${SESSION}/alf`,
  `alf/${SESSION}/alf/probe00`,
  `alf/${SESSION}/alf/probe00/pykilosort/#2024-05-06#`,
  `alf/${SESSION}/alf/probe00/pykilosort/spikes.times.npy`,
])('finds the whole session from %s', async (path) => {
  const session = await open(join(FIXTURES, path));
  expect(session.name).toBe('SIM001 2024-01-15 001');
  expect(session).toEqual(await open(join(FIXTURES, 'alf')));
});

test('reads the wheel, and names a series whose timestamps do not fit', async () => {
  const { behaviour, notes } = await open(
    folderWith({
      ...spikesIn('alf/probe00'),
      'alf/_ibl_wheel.position.npy': [5, 6, 7],
      'alf/_ibl_wheel.timestamps.npy': [1, 3, 2],
      'alf/eye.area.npy': [1, 2, 3],
      'alf/eye.timestamps.npy': [1, 2, 3, 4],
    }),
  );
  expect(behaviour).toMatchObject([
    {
      name: 'wheel.position',
      unit: 'rad',
      timestamps: Float64Array.of(1, 2, 3),
      values: Float64Array.of(5, 7, 6),
    },
  ]);
  expect(notes.join()).toMatch(/eye.area was skipped: It has 3 rows and 4 timestamps/);
});

test('reads every probe, each from its preferred sorter and its plain curation', async () => {
  const folder = folderWith({
    ...spikesIn('alf/probe00', [9, 9]),
    ...spikesIn('alf/probe00/pykilosort', [8, 8]),
    ...spikesIn('alf/probe00/iblsorter', [1, 2]),
    'alf/probe00/iblsorter/_av_spikes.clusters.npy': [5, 5],
    ...spikesIn('alf/probe01', [4, NaN, 3], [0, 0, 0]),
    ...spikesIn('alf/probe01/other', [7, 7]),
  });
  const session = await open(folder);
  expect(session.units.map(({ probe, id }) => `${probe} ${id}`)).toEqual([
    'probe00 0',
    'probe00 1',
    'probe01 0',
  ]);
  expect(trains(session)).toEqual([[1], [2], [3, 4]]);
  expect(session.notes).toContain('probe01: Spikes with no time or no unit were left out: 1.');
  expect(trains(await open(join(folder, 'alf/probe00/pykilosort')))).toEqual([[8], [8]]);
});

test('joins pieces, counts a UUID copy once, and passes over an empty file', async () => {
  const folder = folderWith({
    'spikes.times.a.npy': [1],
    'spikes.times.b.npy': [2],
    'spikes.clusters.npy': [0, 0],
    'spikes.clusters.c849a373-2c29-4795-9a15-d25a6231f925.npy': [0, 0],
    '#2025-01-01#/spikes.clusters.npy': '',
  });
  expect(trains(await open(folder))).toEqual([[1, 2]]);
});

test('reads a download of good units only', async () => {
  const columnData = [
    { name: 'times', data: [0.5, 1.5, 2.5], type: 'DOUBLE' },
    { name: 'clusters', data: [4, 2, 4], type: 'INT32' },
  ];
  const table = new Uint8Array(parquetWriteBuffer({ columnData }));
  const session = await open(folderWith({ 'alf/probe00/passingSpikes.table.pqt': table }));
  expect(trains(session)).toEqual([[1.5], [0.5, 2.5]]);
  expect(session.units.map((unit) => unit.quality)).toEqual(['good', 'good']);
});

test('names areas from the electrode sites, and from the whole ontology where it is at hand', async () => {
  const files = {
    ...spikesIn('s/alf/probe00/pykilosort'),
    's/alf/probe00/pykilosort/clusters.channels.npy': [1, 0],
    's/alf/probe00/pykilosort/channels.brainLocationIds_ccf_2017.npy': [672, 672],
    's/alf/probe00/electrodeSites.brainLocationIds_ccf_2017.npy': [614454277, -382],
  };
  const bare = await open(folderWith(files));
  expect(bare.units.map((unit) => unit.area)).toEqual(['CA1', 'Allen 614454277']);
  expect(bare.notes.join()).toMatch(/allen_structure_tree.csv/);
  const named = await open(
    folderWith({ ...files, 'allen_structure_tree.csv': 'id,acronym\n614454277,Su3\n' }),
  );
  expect(named.units.map((unit) => unit.area)).toEqual(['CA1', 'Su3']);
});

test("reads Steinmetz et al.'s layout", async () => {
  const { units } = await open(
    folderWith({
      ...spikesIn('.'),
      'clusters.peakChannel.npy': [[2], [1]],
      'clusters.probes.npy': [[0], [1]],
      'clusters._phy_annotation.npy': [[1], [2]],
      'channels.brainLocation.tsv': 'ccf_ap\tallen_ontology\n1\tCA1\n2\tVISp\n',
    }),
  );
  expect(units).toEqual([
    { id: '0', probe: 'probe00', area: 'VISp', quality: 'mua' },
    { id: '1', probe: 'probe01', area: 'CA1', quality: 'good' },
  ]);
});

test('derives the first movement that is no flinch and comes before feedback', async () => {
  const { trials } = await open(
    folderWith({
      ...spikesIn('alf/probe00'),
      'alf/_ibl_trials.stimOn_times.npy': [10, 20, 30, NaN],
      'alf/_ibl_trials.feedback_times.npy': [11, 21, 31, 41],
      'alf/_ibl_wheelMoves.intervals.npy': [9, 10.1, 10.4, 19.9, 31.5, 40.5].map((time) => [
        time,
        time + 0.1,
      ]),
      'alf/_ibl_wheelMoves.peakAmplitude.npy': [1, 0.05, -1, 1, 1, 1],
    }),
  );
  expect(trials.events.at(-1)).toEqual({
    name: 'firstMovement_times',
    times: Float64Array.of(10.4, 19.9, NaN, NaN),
  });
});

test('a condition has no rounding noise', async () => {
  const { trials } = await open(
    folderWith({ ...spikesIn('.'), 'trials.probabilityLeft.npy': [0.2, 1 - 0.8, NaN] }),
  );
  expect(trials.conditions[0].values).toEqual([0.2, 0.2, null]);
});

test('reads back a session that it wrote, as simulated', async () => {
  const session = await open(join(FIXTURES, 'alf'));
  const folder = folderWith();
  writeAlf(folder, { ...session, simulated: true });
  const copy = await open(folder);
  expect(copy.simulated).toBe(true);
  expect(trains(copy)).toEqual(trains(session));
  expect(copy.trials).toEqual(session.trials);
  expect(copy.units).toEqual(session.units.map((unit, row) => ({ ...unit, id: String(row) })));
});

test.each([
  [{ 'notes.txt': 'x' }, /is not a session.*ALF, Kilosort, Phy/],
  [
    { ...spikesIn('a/alf/probe00'), ...spikesIn('b/alf/probe00') },
    /2 sessions. Open one of them:\n.*a\n.*b$/,
  ],
  [{ 'spikes.times.npy': [1] }, /lacks spikes.clusters.npy/],
  [{ ...spikesIn('.'), '#2025#/spikes.times.npy': [1, 2, 3] }, /has \d rows, but .* different revisions/],
  [{ ...spikesIn('.'), 'clusters._phy_annotation.npy': [2] }, /has 1 rows, but row 1/],
  [{ ...spikesIn('.'), 'clusters.metrics.csv': 'cluster_id,label\n0,1\nlast,1\n' }, /holds "last"/],
  [spikesIn('.', [1], [0.5]), /unit id 0.5/],
])('says what is wrong with folder %#', async (files, message) => {
  await expect(open(folderWith(files))).rejects.toThrow(message);
});
