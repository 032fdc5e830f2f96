import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import h5wasm from 'h5wasm/node';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { defaultEvent } from '../../../core/data/selection/windows.ts';
import { encodeNpy, parseNpy } from '../../../core/io/containers/npy.ts';
import { readSource } from '../../../core/io/source.ts';
import { array, FIXTURES, folderWith, npzWith } from './files.ts';

const range = (length, value = (index) => index) => Array.from({ length }, (_, index) => value(index));
const csv = (header, rows) => [header, ...rows].join('\n');
const open = async (path, choices?) => {
  const { session, guesses } = await readSource(path, choices);
  expect(guesses.filter(({ status }) => status === 'unsettled')).toEqual([]);
  return session;
};
const spikeTable = (header, rows) => open(folderWith({ 'spikes.csv': csv(header, rows) }));
const near = (times) => times.map((time) => (Number.isNaN(time) ? NaN : expect.closeTo(time, 9)));

describe('a table of trials', () => {
  const SPIKES = csv(
    'unit,time',
    range(2000, (spike) => [spike % 2, spike / 20]),
  );
  const starts = range(20, (trial) => 4.5 * trial + 3.25);
  const delays = range(20, (trial) => 0.5 + ((trial * 7) % 10) / 16);
  const cues = starts.map((start, trial) => start + delays[trial]);
  const withTrials = (text) => open(folderWith({ 'spikes.csv': SPIKES, 'trials.csv': text }));
  const withColumns = (columns) =>
    withTrials(
      csv(
        Object.keys(columns),
        range(20, (trial) => Object.values(columns).map((column) => column[trial])),
      ),
    );
  const timesOf = ({ trials }, name) => [...trials.events.find((event) => event.name === name).times];
  const missing = (values, mark, every = 3) => values.map((value, trial) => (trial % every ? value : mark));

  test.each([
    [0, cues],
    [-1, cues],
    [-999, cues],
    [-1, delays],
    [-999, delays],
  ])('may mark a missed event with %d (%#)', async (mark, times) => {
    for (const every of [3, 20]) {
      const session = await withColumns({ start: starts, cue_time: missing(times, mark, every) });
      expect(timesOf(session, 'cue_time')).toEqual(near(missing(cues, NaN, every)));
      expect(session.notes.join()).toContain(`In cue_time, ${mark} was taken to mean`);
    }
  });

  test('keeps a 0 or a −1 that may be real', async () => {
    const flags = missing(
      range(20, () => 1),
      -1,
    );
    const session = await withColumns({
      start: starts.map((time) => time - 3.25),
      cue_time: missing(delays, 0),
      side_on: flags,
    });
    expect([session.trials.start[0], timesOf(session, 'cue_time')[3]]).toEqual([0, 13.5]);
    expect(session.notes).toEqual([]);
  });

  test.each([[cues], [delays]])(
    'may have events in milliseconds beside starts in seconds (%#)',
    async (times) => {
      const session = await withColumns({ start: starts, cue_time: times.map((time) => 1000 * time) });
      expect(timesOf(session, 'cue_time')).toEqual(near(cues));
      expect(session.notes.join()).toContain('cue_time was read as milliseconds');
    },
  );

  test("takes a small onset from the trial's start, and a small time for a duration", async () => {
    const session = await withColumns({ start: starts, go_time: cues, cue_onset: delays, hold_time: delays });
    expect(session.trials.events.map(({ name }) => name)).toEqual(['go_time', 'cue_onset']);
    expect(timesOf(session, 'cue_onset')).toEqual(near(cues));
  });

  test('may be times under any name', async () => {
    expect(timesOf(await withColumns({ id: range(20, (trial) => 2 * trial), ttl: cues }), 'ttl')).toEqual(
      cues,
    );
  });

  test.each(['event,time', 'event,time,trial'])('may be a log headed %s', async (header) => {
    const rows = range(20).flatMap((trial) =>
      [
        ['trial_start', starts[trial]],
        ...(trial % 3
          ? [
              ['cue', cues[trial]],
              ['cue', cues[trial] + 1],
            ]
          : []),
      ].map((row) => [...row, trial].slice(0, header.split(',').length)),
    );
    const session = await withTrials(csv(header, rows));
    expect([...session.trials.start]).toEqual(starts);
    expect(timesOf(session, 'cue_time')).toEqual(missing(cues, NaN));
  });

  test('with a time and a label a row is no log', async () => {
    const { trials } = await withColumns({ time: cues, type: range(20, (trial) => 'ab'[trial % 2]) });
    expect(trials.conditions[0].values).toHaveLength(20);
  });

  test('is not aligned to a rare stimulus by default', async () => {
    const rare = cues.map((time, trial) => (trial % 4 ? NaN : time));
    expect(defaultEvent((await withColumns({ photostim_time: rare, cue_time: cues })).trials)).toBe(
      'cue_time',
    );
  });

  test.each([
    ['cue_time', '#DIV/0!'],
    ['cue_time', 'no response'],
    ['ttl', '#VALUE!'],
  ])('loses only the one trial whose %s is "%s"', async (name, text) => {
    const session = await withColumns({ start: starts, [name]: cues.with(4, text) });
    expect(timesOf(session, name)).toEqual(cues.with(4, NaN));
    expect(session.notes.join()).toContain(`missing value on 1 of 20 trials: "${text}"`);
  });
});

describe('a long table of spikes', () => {
  test.each([
    ['tetrode', (row) => [row % 2, (row >> 1) % 15], 30],
    ['channel', (row) => [row % 5, Math.floor(row / 5) % 3], 15],
    ['channel', (row) => [4 * (row % 6) + (Math.floor(row / 6) % 2), row % 6], 6],
  ])('tells numbering by %s from a peak channel (%#)', async (site, ids, count) => {
    const { units } = await spikeTable(
      `${site},unit,time`,
      range(900, (row) => [...ids(row), row / 100]),
    );
    expect(units).toHaveLength(count);
  });

  test('of several sessions is refused', async () => {
    await expect(
      spikeTable(
        'session,unit,time',
        range(90, (row) => [row % 2, row % 3, row / 10]),
      ),
    ).rejects.toThrow(/session has 2 values/);
  });

  /** Three trials in each of two conditions, with 20 spikes a trial. */
  const repeated = range(120, (row) => [row % 2, (row >> 1) % 3, 1, Math.floor(row / 6) / 20]);

  test.each(['trial', 'repetition'])('may count its %s anew in each condition', async (name) => {
    const { trials } = await spikeTable(`condition,${name},unit,time`, repeated);
    expect(trials.conditions.map(({ values }) => values.join(''))).toEqual(['012012', '000111']);
  });

  test('then finds each trial in a table by both', async () => {
    const rows = range(6, (row) => [row % 2, row >> 1, `${row % 2}:${row >> 1}x`]);
    const { trials } = await open(
      folderWith({
        'spikes.csv': csv('condition,trial,unit,time', repeated),
        'trials.csv': csv('condition,trial,tag', rows),
      }),
    );
    expect(trials.conditions.at(-1).values.join(' ')).toBe('0:0x 0:1x 0:2x 1:0x 1:1x 1:2x');
  });

  test('keeps a trial whole when a column names its epochs', async () => {
    const rows = repeated.map(([, ...rest]) => [rest[2] < 0.5 ? 'off' : 'on', ...rest]);
    expect((await spikeTable('stimulus,trial,unit,time', rows)).trials.start).toHaveLength(3);
  });

  test.each([
    ['time', (bin) => bin / 20, {}],
    ['bin', (bin) => bin, { sourceBin: 0.05 }],
  ])('may hold counts by %s, with or without their zeros', async (name, place, choices) => {
    const rows = range(60, (row) => [Math.floor(row / 20), row % 2, place((row >> 1) % 10), row % 3]);
    for (const kept of [rows, rows.filter((row) => row[3] > 0)]) {
      const folder = folderWith({ 'spikes.csv': csv(`trial,unit,${name},count`, kept) });
      const { spikes, trials, nativeBinSeconds, observed } = await open(folder, choices);
      const times = rows.flatMap(([trial, unit, , count], row) =>
        Array(unit === 1 ? count : 0).fill(trials.start[trial] + (((row >> 1) % 10) + 0.5) / 20),
      );
      expect([nativeBinSeconds, observed[1].length, [...spikes[1]]]).toEqual([0.05, 3, near(times)]);
    }
  });
});

test('a Parquet table may hold a list of times for each unit', async () => {
  const trains = [range(30, (spike) => spike / 10), range(9, (spike) => spike / 4)];
  const schema = [
    { name: 'root', num_children: 1 },
    { name: 'spike_times', repetition_type: 'OPTIONAL', converted_type: 'LIST', num_children: 1 },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    { name: 'element', repetition_type: 'OPTIONAL', type: 'DOUBLE' },
  ];
  const bytes = parquetWriteBuffer({ columnData: [{ name: 'spike_times', data: trains }], schema });
  const { spikes } = await open(folderWith({ 'units.parquet': new Uint8Array(bytes) }));
  expect(spikes.map((train) => [...train])).toEqual(trains);
});

test("SpikeInterface's arrays are samples at their stated rate", async () => {
  const path = npzWith({
    sampling_frequency: [30000],
    spike_indexes_seg0: range(200, (spike) => 1500 * spike),
    spike_labels_seg0: range(200, (spike) => spike % 2),
  });
  expect((await open(path)).spikes[1][1]).toBe(0.15);
});

test("synchronised times are preferred to Kilosort's own", async () => {
  const folder = folderWith();
  cpSync(join(FIXTURES, 'phy-ks4'), folder, { recursive: true });
  const { data } = parseNpy(readFileSync(join(folder, 'spike_times.npy')), 'spike_times');
  const adjusted = Array.from(data, (sample) => Number(sample) / 30000 + 0.25);
  writeFileSync(join(folder, 'spike_times_sec_adj.npy'), encodeNpy(array(adjusted)));
  const [synchronised, own] = [await open(folder), await open(folder, { spikes: 'spike_times.npy' })];
  expect(synchronised.spikes[0][0] - own.spikes[0][0]).toBeCloseTo(0.25, 9);
});

test('NWB: times may be text, and a peak channel beats the commonest area', async () => {
  await h5wasm.ready;
  const path = join(folderWith(), 'a.nwb');
  const file = new h5wasm.File(path, 'w');
  const table = (name, columns) => {
    const group = name.split('/').reduce((parent, part) => parent.create_group(part), file);
    for (const [column, data] of Object.entries(columns))
      group.create_dataset({
        name: column,
        data: typeof data[0] === 'string' ? data : Float64Array.from(data),
      });
  };
  table('general/extracellular_ephys/electrodes', { id: [0, 1, 2], location: ['CA1', 'DG', 'DG'] });
  table('intervals/trials', { start_time: [1, 3], cue_onset: ['N/A', '3.5'] });
  table('units', {
    spike_times: range(100, (spike) => (spike % 50) / 10),
    spike_times_index: [50, 100],
    electrodes: [0, 1, 2, 2, 1, 0],
    electrodes_index: [3, 6],
    peak_channel: [1, 3],
  });
  file.close();
  const { units, trials } = await open(path);
  expect(units.map(({ area }) => area)).toEqual(['CA1', 'DG']);
  expect([...trials.events[0].times]).toEqual([NaN, 3.5]);
});
