import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { readSource } from '../../../core/io/source.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { FIXTURES, folderWith, npzWith } from './files.ts';
import { CASES, csv, labelsOf, questionsOf, range, sessionAt, spikeTable } from './reading.ts';

const areasOf = ({ units }) => units.map(({ area }) => area ?? '-').join('');
const withUnits = (ids, table) => folderWith({ 'spikes.csv': spikeTable(ids), 'units.csv': table });
const clean = () => sessionAt(join(FIXTURES, 'csv'));

describe('the rows of a table of units', () => {
  test.each(['units-pandas-index', 'units-txt', 'units-bad'])(
    'in %s give the labels of the clean folder',
    async (name) => {
      expect(labelsOf(await sessionAt(join(CASES, name)))).toEqual(labelsOf(await clean()));
    },
  );

  test('are matched by id in any order, with any rows to spare', async () => {
    const shuffled = fc.uniqueArray(fc.nat(40), { minLength: 4, maxLength: 12 });
    const holds = async (ids, header) => {
      const session = await sessionAt(
        withUnits(
          ids.slice(0, 3),
          csv(
            header,
            ids.toReversed().map((id) => [id, `a${id}`]),
          ),
        ),
      );
      expect(session.units.map(({ area }) => area)).toEqual(session.units.map(({ id }) => `a${id}`));
    };
    await fc.assert(
      fc.asyncProperty(shuffled, fc.constantFrom('cluster_id,area', ',area', 'Unnamed: 0,region'), holds),
      { seed: 1, numRuns: 40 },
    );
  });

  test.each([
    ['units-from-0', 'id-1'],
    ['ids-0-or-1/session.mat', 'from-1'],
  ])('could be off by one in %s, so nothing is built until that is answered', async (name, answer) => {
    const path = join(CASES, name);
    expect(questionsOf(await readSource(path))).toEqual(['unitRows']);
    await expect(
      runOperation({ kind: 'dataset', source: path, recipe: datasetRecipe.parse({}) }),
    ).rejects.toThrow(`--unit-rows ${name.endsWith('mat') ? 'from-0|' : ''}${answer}`);
    const { units } = await sessionAt(path, { unitRows: answer });
    const qualities = (await clean()).units.map(({ quality }) => quality);
    expect(units).not.toHaveLength(0);
    if (answer === 'id-1') expect(units.map(({ quality }) => quality)).toEqual(qualities);
  });

  test.each([
    [[0, 1, 3], 'abd'],
    [[1, 2, 4], 'abd'],
    [[3, 8, 20, 21], 'abcd'],
  ])("have no ids, and the spikes' %j leave one way to match them", async (ids, areas) => {
    expect(areasOf(await sessionAt(withUnits(ids, 'area\na\nb\nc\nd')))).toBe(areas);
  });

  test('have no ids, and the answer says where the count starts', async () => {
    const path = withUnits([1, 2, 3], ',area\n0,a\n1,b\n2,c\n3,d');
    expect(questionsOf(await readSource(path))).toEqual(['unitRows']);
    const answers = ['from-0', 'from-1', 'none'].map(async (unitRows) =>
      areasOf(await sessionAt(path, { unitRows })),
    );
    expect(await Promise.all(answers)).toEqual(['bcd', 'abc', '---']);
  });

  test('may be what the spikes hold, in place of the ids', async () => {
    expect(areasOf(await sessionAt(withUnits([0, 1, 2], 'unit_id,area\n950,a\n910,b\n930,c')))).toBe('abc');
  });

  test('may be parted by spaces in a text file', async () => {
    const folder = folderWith({ 'spikes.csv': spikeTable(), 'units.txt': 'unit area\n2 c\n0 a\n1 b\n' });
    expect(areasOf(await sessionAt(folder))).toBe('abc');
  });

  test('may leave units out, which is noted', async () => {
    const session = await sessionAt(withUnits([0, 1, 2], 'unit_id,area\n2,c\n1,b'));
    expect([areasOf(session), session.notes.join()]).toEqual([
      '-bc',
      expect.stringContaining('no row in units'),
    ]);
  });

  test('are matched by channel and unit together', async () => {
    const folder = folderWith({
      'spikes.csv': spikeTable(['1,1', '1,2', '2,1', '2,2'], 'tetrode,unit,time'),
      'units.csv': 'tetrode,unit,area\n2,2,d\n1,1,a\n2,1,c\n1,2,b',
    });
    expect(areasOf(await sessionAt(folder))).toBe('abcd');
  });

  test("are matched by the number in each unit's file name", async () => {
    const files = Object.fromEntries(
      [2, 10, 7].map((id) => [`unit_${id}.txt`, range(200 + id, (spike) => spike / 9).join('\n')]),
    );
    expect(areasOf(await sessionAt(folderWith({ ...files, 'units.csv': 'id,area\n10,c\n2,a\n7,b' })))).toBe(
      'abc',
    );
  });

  test('are refused where they give one unit two areas', async () => {
    await expect(readSource(withUnits([0, 1], 'unit,area\n0,a\n1,b\n0,c'))).rejects.toThrow(
      /lists the unit 0 more than once/,
    );
  });

  test('are a question where the spikes have no ids, and the table is sorted by something else', async () => {
    const rows = range(3, (unit) => range(40 + unit, (spike) => spike / 9 + 0.01).join('\t'));
    const folder = folderWith({ 'spikes.tsv': rows.join('\n'), 'units.csv': 'unit,area\n2,c\n0,a\n1,b' });
    expect(questionsOf(await readSource(folder))).toEqual(['unitRows']);
    expect(areasOf(await sessionAt(folder, { unitRows: 'id' }))).toBe('abc');
    expect(areasOf(await sessionAt(folder, { unitRows: 'order' }))).toBe('cab');
  });
});

test("a session's room is no unit's area", async () => {
  const [room, plain] = await Promise.all(
    ['room', 'plain'].map((name) => sessionAt(join(CASES, `room-as-area/${name}.mat`))),
  );
  expect(areasOf(room)).toBe('CA1'.repeat(6) + 'CA3'.repeat(6));
  expect(room.units).toEqual(plain.units);
});

test("Blackrock's unsorted and noise ids count as noise, unless the user says otherwise", async () => {
  const path = join(CASES, 'unsorted-unit-ids/spikes.csv');
  const noise = async (choices?) =>
    (await sessionAt(path, choices)).units.filter(({ quality }) => quality === 'noise').map(({ id }) => id);
  expect(await noise()).toEqual(['1-0', '1-255', '2-0', '2-255', '3-0', '3-255']);
  expect(await noise({ qualityFrom: 'none' })).toEqual([]);
});

describe('the rows of a table of trials', () => {
  const spikes = (ids) =>
    csv(
      'trial,unit,time',
      range(300, (row) => [ids[row % ids.length], row % 2, (row + 0.5) / 150]),
    );
  const withTrials = (ids, table) => folderWith({ 'spikes.csv': spikes(ids), 'trials.csv': table });
  const sidesOf = ({ trials }) => trials.conditions.find(({ name }) => name === 'side').values.join('');

  test("are matched by pandas' index", async () => {
    expect(sidesOf(await sessionAt(withTrials([3, 5, 9], ',side\n9,c\n3,a\n4,x\n5,b')))).toBe('abc');
  });

  test('are a question where they could be off by one', async () => {
    const path = withTrials([1, 2, 3], 'trial,side\n0,a\n1,b\n2,c');
    expect(questionsOf(await readSource(path))).toEqual(['trialRows']);
    expect(sidesOf(await sessionAt(path, { trialRows: 'id-1' }))).toBe('abc');
  });

  test('may lie loose beside the spikes, also where a trial has none', async () => {
    const path = npzWith({
      trial_ids: range(300, (row) => [0, 1, 3, 4, 5][row % 5]),
      neuron_ids: range(300, (row) => row % 2),
      spiketimes: range(300, (row) => (row + 0.5) / 150),
      grasp: range(6, (trial) => 0.5 + trial / 8),
      contrast: range(6, (trial) => trial / 8),
    });
    const { events, start, conditions } = (await sessionAt(path)).trials;
    expect(events.map(({ name, times }) => [name, times[2] - start[2]])).toEqual([['grasp', 0.875]]);
    expect(conditions.at(-1)).toEqual({
      name: 'contrast',
      values: [0, 1, 3, 4, 5].map((trial) => trial / 8),
    });
  });
});
