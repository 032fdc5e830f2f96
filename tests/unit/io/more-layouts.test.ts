import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as fc from 'fast-check';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { UserError } from '../../../core/errors.ts';
import { writeNpz } from '../../../core/io/containers/npz.ts';
import { readSource } from '../../../core/io/source.ts';
import { FIXTURES, folderWith, npzWith } from './files.ts';
import { CASES, csv, namesOf, questionsOf, range, sessionAt, settled, spikeTable } from './reading.ts';

const NESTED = join(FIXTURES, 'nested');
const countsOf = ({ spikes }) => spikes.map(({ length }) => length);
const total = (session) => countsOf(session).reduce((a, b) => a + b);
const lastSpike = ({ spikes }) => Math.max(...spikes.map((train) => train.at(-1)));
const DATA = join(FIXTURES, '../../../shared/data');

test.each([
  ['fieldtrip/cut.mat', 12, 20],
  ['fieldtrip/notimestamp.mat', 12, 20],
  ['fieldtrip/raw.mat', 12, 0],
  ['time-and-unit-by-trial/a.mat', 8, 20],
  ['nested-cells/spikes.mat', 8, 0],
  ['a-file-a-unit/b', 6, 0],
  ['plain-hdf5/a.h5', 12, 0],
])('%s opens with %d units and %d trials', async (name, units, trials) => {
  const session = await sessionAt(join(CASES, name));
  expect([session.units.length, session.trials.start.length]).toEqual([units, trials]);
});

test("FieldTrip's trials keep their bounds, their info and their rate", async () => {
  const session = await sessionAt(join(CASES, 'fieldtrip/cut.mat'), { spikes: 'spike.time' });
  const { start, stop, events, conditions } = session.trials;
  expect([session.units[1].id, stop[3] - start[3], events[0].times[3] - start[3]]).toEqual(['sig001a', 3, 1]);
  expect(conditions.at(-1).values.slice(0, 4)).toEqual([1, 2, 2, 1]);
  expect(total(session) / 12 / 60).toBeCloseTo(14.1, 1);
  expect(lastSpike(await sessionAt(join(CASES, 'fieldtrip/raw.mat')))).toBeCloseTo(80, 1);
});

describe('nested cells', () => {
  test('that are ragged are tetrodes', async () => {
    const session = await sessionAt(join(NESTED, 'ragged.mat'));
    expect(session.units.map(({ id }) => id)).toEqual(['1-1', '1-2', '1-3', '2-1', '3-1', '3-2']);
    expect(countsOf(session)).toEqual([300, 310, 320, 330, 340, 350]);
  });

  test.each([
    ['square.mat', { axes: 'groups,units' }],
    ['two-epochs.mat', { spikes: 'spikes{1}{2}' }],
  ])('in %s are a question', async (name, answer) => {
    expect(questionsOf(await readSource(join(NESTED, name)))).toEqual(Object.keys(answer));
    expect(countsOf(await sessionAt(join(NESTED, name), answer))).toEqual([300, 310, 320, 330]);
  });

  test('may hold times and ids for each tetrode', async () => {
    expect(countsOf(await sessionAt(join(NESTED, 'pairs.mat')))).toEqual([300, 310, 320, 330]);
  });

  test('may hold times and ids for each trial, of which one is silent', async () => {
    const session = await sessionAt(join(NESTED, 'parallel.mat'));
    expect([countsOf(session), session.trials.conditions[0].values]).toEqual([
      [100, 100, 100],
      [0, 1, 0, 1, 0, 1],
    ]);
  });
});

test("a unit's empty file does not stop the others, but a word in it does", async () => {
  const files = {
    'unit_1.txt': '0.1\n0.25\n0.3\n0.4',
    'unit_2.txt': '',
    'unit_3.txt': '0.2\n0.3\n0.5',
    'notes.txt': 'Tetrode 2, deep',
  };
  const session = await sessionAt(folderWith(files));
  expect([countsOf(session), session.notes.join()]).toEqual([
    [4, 3],
    expect.stringContaining('unit_2.txt is empty'),
  ]);
  await expect(readSource(folderWith({ ...files, 'unit_2.txt': '0.1\nx\n0.2' }))).rejects.toThrow(
    /unit_2.txt/,
  );
});

test('a group for each unit gives it its own labels', async () => {
  const { units } = await sessionAt(join(NESTED, 'groups.h5'));
  expect(units.map(({ area, quality }) => `${area} ${quality}`)).toEqual([
    'CA1 good',
    'CA1 noise',
    'DG good',
  ]);
});

test.each([
  ['Ch1_unit#_spiketimes.txt', 'time (ms)\n', 1000],
  ['neuron_#_spikes.csv', '', 1],
  ['n#.txt', '# sorted\n', 1],
])('files such as %s are a unit each', async (name, header, scale) => {
  const names = [1, 2].map((unit) => name.replace('#', unit));
  const files = names.map((file, unit) => [
    file,
    header + range(50 + unit, (spike) => (scale * (spike + 1)) / 8).join('\n'),
  ]);
  const session = await sessionAt(folderWith(Object.fromEntries(files)));
  expect([session.units.map(({ id }) => id), lastSpike(session)]).toEqual([
    names.map((file) => file.slice(0, -4)),
    51 / 8,
  ]);
});

describe('tables of other kinds', () => {
  test.each(['trials-xlsx', 'trials-json'])('%s gives the trials of the clean folder', async (name) => {
    expect((await sessionAt(join(CASES, name))).trials).toEqual(
      (await sessionAt(join(FIXTURES, 'csv'))).trials,
    );
  });

  test('a workbook may hold the whole session, with titles and errors', async () => {
    const session = await sessionAt(join(NESTED, 'session.xlsx'));
    expect([countsOf(session), session.units.map(({ area }) => area)]).toEqual([
      [300, 310, 320],
      ['CA1', 'DG', '<b>x'],
    ]);
    expect([...session.trials.events[0].times.slice(1, 4)]).toEqual([5.5, NaN, 13.5]);
    expect(session.trials.conditions[0].values.slice(0, 2)).toEqual([1, 0]);
  });

  test('a workbook beside the same table as CSV raises no question', async () => {
    const book = readFileSync(join(CASES, 'trials-xlsx/trials.xlsx'));
    const folder = folderWith({
      'spikes.csv': spikeTable(),
      'trials.csv': 'start\n1\n30\n70',
      'trials.xlsx': book,
      '~$trials.xlsx': 'lock',
    });
    expect((await sessionAt(folder)).trials.start).toHaveLength(3);
  });

  test.each([
    '[{"start":1,"cue_time":2},{"start":30,"cue_time":NaN},{"start":70,"cue_time":71}]',
    '{"start":[1,30,70],"cue_time":[2,null,71]}',
    '{"0":{"start":1,"cue_time":2},"1":{"start":30,"cue_time":null},"2":{"start":70,"cue_time":71}}',
    '{"columns":["start","cue_time"],"index":[0,1,2],"data":[[1,2],[30,null],[70,71]]}',
    '{"rig":"NaN \\"B\\"","trials":[{"start":1,"cue_time":2},{"start":30},{"start":70,"cue_time":71}]}',
  ])('JSON may be %s', async (text) => {
    const { trials } = await sessionAt(folderWith({ 'spikes.csv': spikeTable(), 'trials.json': text }));
    expect([[...trials.start], [...trials.events[0].times]]).toEqual([
      [1, 30, 70],
      [2, NaN, 71],
    ]);
  });

  const bookWith = (sheet) =>
    zipSync(
      {
        ...unzipSync(readFileSync(join(CASES, 'trials-xlsx/trials.xlsx'))),
        'xl/worksheets/sheet1.xml': sheet,
      },
      { level: 1 },
    );

  test.each([
    ['a.xlsx', () => bookWith(new Uint8Array(2 ** 28 + 1)), /unpacks to over 256 MiB/],
    [
      'a.xlsx',
      () =>
        bookWith(
          strToU8(
            '<worksheet><sheetData><row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData></worksheet>',
          ),
        ),
      /a.xlsx cannot be read.*cells/,
    ],
    ['a.xls', () => 'x', /Save it as .xlsx/],
    ['a.json', () => '['.repeat(99) + ']'.repeat(99), /over 32 deep/],
    ['a.json', () => '{"a":', /a.json is not JSON/],
  ])('%s is refused (%#)', async (name, content, message) => {
    await expect(readSource(join(folderWith({ [name]: content() }), name))).rejects.toThrow(message);
  });

  test.each(['cases/trials-json/trials.json', 'cases/trials-xlsx/trials.xlsx'])(
    'a mutated %s gives trials or a message',
    async (sample) => {
      const folder = folderWith({ 'spikes.csv': spikeTable() });
      const [path, isBook] = [join(folder, basename(sample)), sample.endsWith('xlsx')];
      const file = readFileSync(join(FIXTURES, sample));
      const original = isBook ? unzipSync(file)['xl/worksheets/sheet1.xml'] : file;
      const edits = fc.array(
        fc.tuple(fc.nat(original.length - 1), fc.constantFrom(...Buffer.from('"<>/[]{},:0-ex\0'))),
        { minLength: 1, maxLength: 3 },
      );
      const holds = async (changes) => {
        const bytes = Uint8Array.from(original);
        for (const [at, byte] of changes) bytes[at] = byte;
        writeFileSync(path, isBook ? bookWith(bytes) : bytes);
        const outcome = await readSource(folder, { trials: path }).catch((error) => error);
        if (outcome instanceof Error && !(outcome instanceof UserError)) throw outcome;
        expect(outcome.kind ?? outcome.message).toBeTruthy();
      };
      await fc.assert(fc.asyncProperty(edits, holds), { seed: 4, numRuns: 100 });
    },
  );
});

describe('time', () => {
  test('in samples with fractions is a question', async () => {
    const path = join(CASES, 'fractional-samples');
    expect(questionsOf(await readSource(path))).toEqual(['timeUnit']);
    expect(lastSpike(await sessionAt(path, { sampleRate: 15000 }))).toBeCloseTo(80, 0);
  });

  test("of the trials can be shifted onto the spikes' clock", async () => {
    const [late, shifted] = await Promise.all(
      [{}, { trialShift: -25 }].map((choices) => sessionAt(join(CASES, 'late-trials/late25'), choices)),
    );
    const timesOf = ({ trials }) => [...trials.start, ...trials.stop, ...trials.events[0].times];
    expect(timesOf(shifted)).toEqual(timesOf(late).map((time) => time - 25));
  });

  test('that a spreadsheet lost costs one trial, and not the event', async () => {
    const [stimulus] = (await sessionAt(join(CASES, 'stim-one-bad-cell'))).trials.events;
    expect([
      stimulus.name,
      stimulus.times.findIndex(Number.isNaN),
      stimulus.times.filter(Number.isNaN).length,
    ]).toEqual(['stimOn_times', 5, 1]);
  });

  test.each([{}, { timeUnit: 'ms' }, { events: ['tap1', 'tap2'] }])(
    'of loose events is read with %j',
    async (choices) => {
      expect(namesOf((await sessionAt(join(CASES, 'loose-events/a.npz'), choices)).trials.events)).toEqual([
        'tap1',
        'tap2',
      ]);
    },
  );

  test.skipIf(!existsSync(DATA))('of an event that the trials are sorted by stays within them', async () => {
    const { start, events } = (await sessionAt(join(DATA, 'rat-taps.npz'), { timeUnit: 'ms' })).trials;
    expect(events.map(({ times }) => times[1265] - start[1265])).toEqual([
      expect.closeTo(0.5, 6),
      expect.closeTo(1.689, 3),
    ]);
  });
});

describe('binned values', () => {
  test('that are whole stay counts in bins of a minute', async () => {
    const session = await sessionAt(
      npzWith({ counts: range(600, (bin) => [bin % 7, 2, 30]), bin_seconds: [60] }),
    );
    expect(countsOf(session).slice(1)).toEqual([1200, 18000]);
  });

  test('keep behaviour that has a value for each trial and bin', async () => {
    const path = join(folderWith(), 'a.npz');
    const filled = (shape, value) => ({
      shape,
      data: Float64Array.from({ length: shape.reduce((a, b) => a * b) }, value),
    });
    writeNpz(path, { spikes: filled([4, 3, 5], (_, at) => at % 2), speed: filled([4, 5], (_, at) => at) });
    const { behaviour } = await sessionAt(path, { axes: 'trials,units,bins', sourceBin: 0.1 });
    expect([...behaviour[0].values]).toEqual(range(20));
  });

  test('in a `y` of three axes are laid end to end, once the axes are known', async () => {
    const path = join(CASES, 'y-in-three-axes/y3.npz');
    expect(questionsOf(await readSource(path))).toEqual(['axes']);
    const [plain, turned] = await Promise.all(
      ['trials,bins,units', 'trials,units,bins'].map(async (axes) => (await settled(path, { axes })).arrays),
    );
    expect([plain.channels, plain.offsets.length - 1, turned.channels, turned.offsets[1]]).toEqual([
      8, 20, 50, 8,
    ]);
    expect(turned.y[(8 * 3 + 2) * 50 + 7]).toBe(plain.y[(50 * 3 + 7) * 8 + 2]);
  });

  test('in `y` keep their trial columns, areas and the names of their inputs', async () => {
    const { arrays, inventory } = await settled(
      npzWith({
        y: range(12, (bin) => [bin / 2, 1]),
        u: range(12),
        lengths: [4, 4, 4],
        choice: [1, 0, 1],
        area: ['M1', 'S1'],
        input_names: ['light'],
        z: range(12),
      }),
    );
    expect([arrays.conditions, arrays.units[1].area, arrays.inputs.names]).toEqual([
      [{ name: 'choice', values: [1, 0, 1] }],
      'S1',
      ['light'],
    ]);
    expect(namesOf(inventory.filter(({ role }) => role === 'unused'))).toEqual(['z']);
  });

  test('that are no counts become signals where they have a table of trials', async () => {
    const folder = folderWith({
      'traces.csv': csv(
        'time_s,cell1,cell2,cell3',
        range(400, (row) => [row / 4, row / 8, 0.5, 1.5]),
      ),
      'trials.csv': 'start,stop\n2,10\n30,40\n70,80',
    });
    const { signals, trials } = await sessionAt(folder);
    expect([signals.values.length, [...trials.start]]).toEqual([1200, [2, 30, 70]]);
  });
});
