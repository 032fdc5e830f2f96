import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSource } from '../../../core/io/source.ts';
import { FIXTURES, npzWith, readNamedArrays } from './files.ts';

const LAYOUTS = join(FIXTURES, 'layouts');
const expected = JSON.parse(readFileSync(join(LAYOUTS, 'expected.json'), 'utf8'));
const ANSWERS = {
  'presentations.nwb': { trialTable: 'gratings_presentations' },
  'tensor-padded.npz': { axes: 'trials,units,bins' },
};
const OTHERS = /^(make.py|expected.json|lzf|oversized|bare-tensor|not-counts)/;

const read = (name, choices = ANSWERS[name]) => readSource(join(LAYOUTS, name), choices);
const open = async (name, choices?) => (await read(name, choices)).session;
const unsettled = ({ guesses }) => guesses.filter(({ status }) => status === 'unsettled').map(({ id }) => id);

test.each(readdirSync(LAYOUTS).filter((name) => !OTHERS.test(name)))(
  '%s has the right spikes after each cue',
  async (name) => {
    const source = await read(name, {});
    expect(unsettled(source)).toEqual(Object.keys(ANSWERS[name] ?? {}));
    const { spikes, trials } = await open(name);
    expect(trials.events).toHaveLength(1);
    const cues = [...trials.events[0].times];
    const counts = spikes.map((train) =>
      cues.map((cue) => train.filter((time) => time >= cue && time < cue + 0.3).length),
    );
    expect(counts).toEqual(expected);
  },
);

test.each([
  'plain-v6.mat',
  'cells-v73.mat',
  'struct-of-units.mat',
  'named-units',
  'tensor-v73.mat',
  'presentations.nwb',
])('%s gives each unit its area, as text', async (name) =>
  expect((await open(name)).units.map(({ area }) => area)).toEqual(['CA1', 'CA1', '=1+1', '<b>x', 'M1é']),
);

test.each([
  ['plain-v6.mat', '1 2 3 4 5'],
  ['cortexlab.mat', '1 4 7 10 13'],
  ['array-a-unit.npz', 'unit_0 unit_3 unit_6 unit_9 unit_12'],
  ['wide', 'a b =1+1 <b>x e'],
  ['channel-and-unit', '0-0 0-1 1-0 1-1 2-0'],
])('%s names its units %s', async (name, ids) => {
  expect((await open(name)).units.map(({ id }) => id).join(' ')).toBe(ids);
});

test('padding is time that was not recorded, as are the ends of shorter trials', async () => {
  const [padded, sparse] = await Promise.all(
    ['tensor-padded.npz', 'sparse-trials.mat'].map((name) => open(name)),
  );
  const lengths = ({ trials }) =>
    Array.from(trials.stop, (stop, trial) => Math.round(100 * (stop - trials.start[trial])));
  expect(lengths(padded)).toEqual(lengths(sparse));
  expect(new Set(lengths(padded)).size).toBeGreaterThan(3);
  expect(new Set(padded.observed).size).toBe(1);
  expect(padded.observed[0].map(([start, stop]) => Math.round(100 * (stop - start)))).toEqual(
    lengths(padded),
  );
  expect(padded).toMatchObject({ clock: 'trials', nativeBinSeconds: 0.01 });
});

test('a bare tensor is shown, but its axes and bins are asked for', async () => {
  expect(unsettled(await read('bare-tensor.npy'))).toEqual(['axes', 'sourceBin']);
  const answered = await read('bare-tensor.npy', { axes: 'units,trials,bins', sourceBin: 0.01 });
  expect(unsettled(answered)).toEqual([]);
  expect([answered.session.units.length, answered.session.trials.start.length]).toEqual([5, 12]);
  await expect(read('bare-tensor.npy', { axes: 'units,bins' })).rejects.toThrow(
    /--axes cannot be "units,bins"/,
  );
});

test('values that are not counts are fitted as they are', async () => {
  const { arrays } = await read('not-counts.npz');
  const [{ data }] = await readNamedArrays(join(LAYOUTS, 'not-counts.npz'), ['activity']);
  expect(arrays).toMatchObject({ channels: 4, binSeconds: 0.1, offsets: Int32Array.of(0, 6, 12, 18) });
  expect(arrays.y[(2 * 6 + 5) * 4 + 1]).toBe(data[(2 * 4 + 1) * 6 + 5]);
});

test('NWB: observed and invalid times, and series behind links, but no raw voltage', async () => {
  const { observed, invalid, behaviour, notes } = await open('presentations.nwb');
  expect(observed).toEqual(Array(5).fill([[0, 21]]));
  expect(invalid).toEqual([[0, 0.5]]);
  expect(behaviour.map(({ name, timestamps, values }) => [name, [...timestamps], [...values]])).toEqual([
    ['pupil', [1, 2, 4, 8], [0, 0.5, 1, 1.5]],
    ['speed', [1, 2, 4, 8], [0, 1, 2, 3]],
  ]);
  expect(notes.join()).toMatch(/skipped: tags.*no spikes were left out: 1/);
});

test('a pickled member is named, and does not block the rest', async () => {
  expect((await open('pickled-member.npz')).notes.join()).toMatch(
    /"meta" in pickled-member.npz holds pickled/,
  );
});

test('named arrays are row-major in every container', async () => {
  const [mat] = await readNamedArrays(join(FIXTURES, 'mat-v7/session.mat'), ['cursor.pos']);
  const [npz] = await readNamedArrays(join(FIXTURES, 'npz/session.npz'), ['cursor_pos']);
  expect(mat).toEqual(npz);
  expect(mat.shape).toEqual([2025, 2]);
  await expect(readNamedArrays(join(LAYOUTS, 'cells-v73.mat'), ['kin'])).rejects.toThrow(
    /no array "kin". It holds: area/,
  );
});

test('counts that rise from unit to unit are not taken for spike times', async () => {
  const counts = [1, 10, 30].map((rate) => Array.from({ length: 400 }, (_, bin) => rate + ((bin * bin) % 5)));
  const { session } = await readSource(npzWith({ spikes: counts }), { axes: 'units,bins', sourceBin: '0.1' });
  expect(session.units).toHaveLength(3);
});
