import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import h5wasm from 'h5wasm/node';
import { describe, expect, test } from 'vitest';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { UserError } from '../../../core/errors.ts';
import { readSource } from '../../../core/io/source.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { FIXTURES, folderWith } from './files.ts';

const [IMAGING, MARKS] = ['imaging', 'marks'].map((name) => join(FIXTURES, `nwb-kinds/${name}.nwb`));
const caseOf = (name) => join(FIXTURES, `cases/nwb-${name}/session.nwb`);

async function open(path, choices = {}) {
  const { session, guesses, inventory } = await readSource(path, choices);
  expect(guesses.filter(({ status }) => status === 'unsettled')).toEqual([]);
  return { ...session, inventory: Object.fromEntries(inventory.map((item) => [item.name, item])) };
}

const datasetOf = (path, recipe, choices) =>
  runOperation({ kind: 'dataset', source: path, recipe: datasetRecipe.parse(recipe), choices });
const each = (units, key) => units.map((unit) => unit[key]);
const repeat = (count, ...values) => values.flatMap((value) => Array(count).fill(value));

/** A file of four units and these tables, with no types. */
async function fileWith({ units = {}, ...tables }) {
  await h5wasm.ready;
  const path = join(folderWith(), 'a.nwb');
  const file = new h5wasm.File(path, 'w');
  const spikes = {
    id: range(4),
    spike_times: range(1200).map((spike) => (spike % 300) / 10),
    spike_times_index: [300, 600, 900, 1200],
  };
  for (const [name, columns] of Object.entries({ units: { ...spikes, ...units }, ...tables })) {
    const group = name
      .split('/')
      .reduce((parent, part) => parent.get(part) ?? parent.create_group(part), file);
    for (const [column, data] of Object.entries(columns))
      group.create_dataset({
        name: column,
        data: typeof data[0] === 'string' ? data : Float64Array.from(data),
      });
  }
  file.close();
  return path;
}

describe("NWB's own rules", () => {
  test.each(['linked-raw', 'external-trials', 'electrode-text', 'second-start'])(
    '%s has 12 units and 24 trials',
    async (name) => {
      const { units, trials } = await open(caseOf(name));
      expect([units.length, trials.start.length, trials.start[0]]).toEqual([12, 24, 2]);
    },
  );

  test('trials in a file that was left behind are named', async () => {
    const path = join(folderWith(), 'session.nwb');
    copyFileSync(caseOf('external-trials'), path);
    const { units, notes } = await open(path);
    expect(units).toHaveLength(12);
    expect(notes.join()).toMatch(/intervals\/trials could not be read.*task.nwb, which is not beside/);
  });

  test('only a VectorIndex is an index', async () => {
    const { trials } = await open(caseOf('plain-index-column'));
    expect(each(trials.conditions, 'name')).toEqual(['block', 'block_index']);
  });

  test("the sorter's ids replace row numbers, and nothing else", async () => {
    const idsOf = async (path, choices) => each((await open(path, choices)).units, 'id').slice(0, 3);
    expect(await idsOf(caseOf('unit-name'))).toEqual(['3', '10', '17']);
    expect(await idsOf(caseOf('unit-name'), { roles: { 'units.id': 'unit' } })).toEqual(['0', '1', '2']);
    expect(await idsOf(await fileWith({ units: { id: [9, 7, 5, 3], cluster_id: [1, 2, 3, 4] } }))).toEqual([
      '9',
      '7',
      '5',
    ]);
    expect(await idsOf(await fileWith({ units: { cluster_id: [4, 4, 5, 6] } }))).toEqual(['0', '1', '2']);
  });

  test("Allen ids become acronyms, but a lab's own codes and depths do not", async () => {
    const areasOf = async (units) => each((await open(await fileWith({ units }))).units, 'area');
    expect(each((await open(caseOf('region-ids'))).units, 'area')).toEqual(repeat(6, 'CA1', 'CP'));
    expect(await areasOf({ structure_id: [382, -672, 0, NaN] })).toEqual(['CA1', 'CP', null, null]);
    expect(await areasOf({ area: [1, 1, 2, 2] })).toEqual(['1', '1', '2', '2']);
    expect(await areasOf({ location: [10.5, 382, 30, 40] })).toEqual(repeat(4, null));
  });

  test('a plain electrode number gives areas only where it cannot be off by one', async () => {
    expect(each((await open(caseOf('electrode-number'))).units, 'area')).toEqual(repeat(6, 'M1', 'PMd'));
    expect(each((await open(MARKS)).units, 'area')).toEqual(repeat(2, 'DG', 'CA1'));
    const path = await fileWith({
      units: { electrode: [1, 2, 3, 4] },
      'general/extracellular_ephys/electrodes': { id: range(6), location: repeat(3, 'M1', 'PMd') },
    });
    expect(each((await open(path)).units, 'area')).toEqual(repeat(4, null));
    expect(each((await open(path, { unitRows: 'from-0' })).units, 'area')).toEqual(repeat(2, 'M1', 'PMd'));
  });

  test.each(['poor-units', 'unsorted-with-kslabel', 'phy-words', 'allen-quality'])(
    '%s has 4 good units',
    async (name) => {
      const { units } = await open(caseOf(name));
      expect(
        each(
          units.filter(({ quality }) => quality === 'good'),
          'id',
        ),
      ).toEqual(['0', '1', '2', '3']);
    },
  );

  test("a probe's invalid time costs only its own units their trials", async () => {
    const trialsOf = async (areas) =>
      (await datasetOf(caseOf('allen-invalid-tags'), { areas })).trialNumbers.length;
    expect([await trialsOf(['VISp']), await trialsOf(['LGd'])]).toEqual([24, 16]);
  });
});

describe('the inventory', () => {
  test('gives each table, column and series a role or a reason', async () => {
    const { inventory } = await open(MARKS);
    expect(inventory).toMatchObject({
      'units.spike_times': { role: 'spikes', shape: [1200] },
      'units.waveform_mean': { role: 'unused', shape: [4, 8] },
      'units.depth': { role: 'unused', detail: expect.stringMatching(/link to \/no\/where/) },
      'electrodes.location': { role: 'area' },
      'epochs.tags': { role: 'label' },
      'acquisition/lfp': { role: 'unused', shape: [600, 4], detail: expect.stringMatching(/voltage/) },
      'processing/behavior/paw': { role: 'behaviour' },
    });
    expect(Object.values(inventory).filter(({ role, detail }) => role === 'unused' && !detail)).toEqual([]);
  });

  test('takes any column of the units or electrodes in a role', async () => {
    const roles = { layer: 'area', verdict: 'quality', tag: 'unit', 'electrodes.location': 'probe' };
    const { units } = await open(MARKS, { roles });
    expect(units[0]).toEqual({ id: 'u0', area: 'L3', probe: 'DG', quality: 'noise' });
    expect(each((await open(MARKS, { roles: { location: 'unused' } })).units, 'area')).toEqual(
      repeat(4, null),
    );
    await expect(open(MARKS, { roles: { verdict: 'unit' } })).rejects.toThrow(
      /does not give each unit an id/,
    );
  });

  test('takes any series as behaviour or as the signals, or leaves it out', async () => {
    const roles = { lfp: 'spikes', face: 'behaviour', lick: 'unused', epochs: 'unused' };
    const { signals, units, behaviour, repeatedEvents, intervals } = await open(MARKS, { roles });
    expect([signals.times.length, each(units, 'area')]).toEqual([600, repeat(2, 'CA1', 'DG')]);
    const names = each([...behaviour, ...repeatedEvents, ...intervals], 'name');
    expect(['face', 'lick', 'epochs'].filter((name) => names.includes(name))).toEqual(['face']);
  });
});

describe('traces', () => {
  test('dF/F of all planes is the default, converted, with its regions described', async () => {
    const { signals, units, trials } = await open(IMAGING);
    expect(units.map(Object.values)).toEqual([
      ['7', 'rois0', 'VISp', 'good'],
      ['5', 'rois0', 'VISp', 'good'],
      ['6', 'rois0', 'VISp', 'noise'],
      ['5', 'rois1', 'VISl', 'noise'],
      ['6', 'rois1', 'VISl', 'good'],
    ]);
    expect([signals.kind, signals.times[10], trials.start.length]).toEqual(['dF/F', 1, 8]);
    expect([...signals.values.subarray(50, 55)]).toEqual([21, 1, 11, 101, 111]);
    expect([...signals.values.subarray(-2)]).toEqual([NaN, NaN]);
  });

  test('another series can be chosen, also a transposed one', async () => {
    const { signals, units } = await open(IMAGING, { spikes: 'processing/ophys/Fluorescence/plane1' });
    expect([signals.kind, signals.times.length, units.length]).toEqual(['fluorescence', 199, 2]);
  });

  test('without dF/F, the next best is taken, but no deconvolved zeros', async () => {
    const roles = Object.fromEntries([0, 1].map((k) => [`processing/ophys/DfOverF/plane${k}`, 'unused']));
    const { signals, units } = await open(IMAGING, { roles });
    expect([signals.kind, units.length]).toEqual(['fluorescence', 5]);
  });

  test('a dataset has only the cells', async () => {
    expect((await datasetOf(IMAGING, {})).channels).toBe(3);
  });
});

describe('marks', () => {
  const listed = (intervals) =>
    Object.fromEntries(
      intervals.map(({ name, start, stop, labels }) => [
        name,
        labels.map((label, k) => `${start[k]}-${stop[k]} ${label}`),
      ]),
    );

  test('stages and bouts are intervals, and not the trials', async () => {
    const { trials, intervals } = await open(MARKS);
    expect(trials.start).toHaveLength(0);
    expect(listed(intervals)).toEqual({
      epochs: ['0-30 pre, box', '30-60 maze'],
      scored: ['0-15 WAKE', '20-35 NREM', '40-55 REM'],
      grooming_bouts: ['0-15 grooming_bouts', '20-35 grooming_bouts'],
      sleep_stage: ['0-20 1', '20-50 2', '50-60 1'],
      laser: ['1-3 laser 1', '2-4 laser 2'],
    });
  });

  test('--trial-table and roles switch between the two', async () => {
    const { trials, intervals } = await open(MARKS, { trialTable: 'scored' });
    expect([[...trials.start], each(intervals, 'name').includes('scored')]).toEqual([[0, 20, 40], false]);
    const path = await fileWith({
      'intervals/odours': { start_time: [1, 9], stop_time: [2, 10], gas: ['a', 'b'] },
    });
    expect((await open(path)).trials.start).toHaveLength(2);
    expect(listed((await open(path, { roles: { gas: 'label' } })).intervals)).toEqual({
      odours: ['1-2 a', '9-10 b'],
    });
  });

  test('events come from every kind of series and table', async () => {
    const { repeatedEvents } = await open(MARKS);
    expect(Object.fromEntries(repeatedEvents.map(({ name, times }) => [name, [...times]]))).toEqual({
      lick: [1, 1.5, 7],
      valve: [1, 5],
      tone: [3, 9],
      shock: [4],
      left: [20],
      right: [21],
      pulses: [40, 41],
      poke: [11, 12],
      'events.tone': [13],
    });
  });
});

describe('behaviour', () => {
  test('a transposed series is read by its timestamps', async () => {
    const paw = (await open(MARKS)).behaviour.find(({ name }) => name === 'paw');
    expect([...paw.values.subarray(0, 4)]).toEqual([0, 60, 1, 61]);
  });

  test('a series that waits is offered, and read as an input', async () => {
    expect(each((await open(MARKS)).behaviour, 'name')).not.toContain('contrast');
    expect(each((await runOperation({ kind: 'import', path: MARKS })).behaviour, 'name')).toContain(
      'contrast',
    );
    const recipe = { inputs: [{ kind: 'behaviour', name: 'contrast' }], window: [10, 20], binSeconds: 1 };
    expect((await datasetOf(MARKS, recipe)).inputs.values[2]).toBeCloseTo(12.5);
  });
});

test.each([IMAGING, MARKS, join(FIXTURES, 'hdf5/types.h5')])(
  'a mutated %s gives a summary or a message',
  async (sample) => {
    const [original, folder, { uniform }] = [readFileSync(sample), folderWith(), seededRandom(1)];
    const places = [...original.keys()].filter((at) => original[at] !== 0);
    for (const run of range(25)) {
      const bytes = Buffer.from(original);
      bytes[places[Math.floor(uniform() * places.length)]] = Math.floor(256 * uniform());
      const path = join(folder, `${run}.h5`);
      writeFileSync(path, bytes);
      const outcome = await runOperation({ kind: 'import', path }).catch((error) => error);
      expect(outcome instanceof UserError ? 'message' : outcome.kind).toMatch(/message|session|arrays/);
    }
  },
);
