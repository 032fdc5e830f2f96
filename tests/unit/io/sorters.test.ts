import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { UserError } from '../../../core/errors.ts';
import { writeNpz } from '../../../core/io/containers/npz.ts';
import { readSource } from '../../../core/io/source.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { array, FIXTURES, folderWith } from './files.ts';
import { caseOf, countOf, itemOf, openQuestions, sampleBytes, spikeCount } from './sorted.ts';

const qualities = ({ session }) => countOf(session.units.map(({ quality }) => quality));
const trains = ({ session }) => session.spikes.map((train) => [...train]);
const ids = ({ session }) => session.units.map(({ id }) => id);

function copyOf(name, files = {}) {
  const folder = folderWith(files);
  cpSync(caseOf(name), folder, { recursive: true, force: false });
  return folder;
}

test('a table of units may call them bad', async () => {
  expect(qualities(await readSource(caseOf('units-bad')))).toEqual({ good: 21, mua: 6, noise: 3 });
});

test("a sorter's folder is named with the one that holds it, unless that is the user's home", async () => {
  const home = join(folderWith(), 'ada');
  const sortings = [join(home, 'mouse7', 'kilosort4'), join(home, 'kilosort4')];
  for (const folder of sortings) cpSync(caseOf('phy-bombcell'), folder, { recursive: true });
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, home);
  const sources = await Promise.all(sortings.map((folder) => readSource(folder)));
  expect(sources.map(({ session }) => session.name)).toEqual(['mouse7 kilosort4', 'kilosort4']);
});

describe('Phy', () => {
  test.each([
    ['phy-bombcell', { good: 21, mua: 6, noise: 3 }, 'bc_unitType'],
    ['si-phy-quality/phy', { good: 4, mua: 4, noise: 4 }, undefined],
    ['phy-ecephys-noise-labels', { good: 4, mua: 6, noise: 2 }, 'group+KSLabel'],
  ])('the qualities of %s', async (name, counts, from) => {
    const source = await readSource(caseOf(name));
    expect(qualities(source)).toEqual(counts);
    expect(source.guesses.find(({ id }) => id === 'qualityFrom')?.value).toBe(from);
    expect(openQuestions(source)).toEqual([]);
  });

  test('a group of good and noise stands where Phy was used, or where the user says so', async () => {
    const curated = await readSource(copyOf('phy-ecephys-noise-labels', { 'phy.log': 'saved' }));
    const told = await readSource(caseOf('phy-ecephys-noise-labels'), { qualityFrom: 'group' });
    expect([curated, told].map(qualities)).toEqual([0, 1].map(() => ({ good: 10, noise: 2 })));
  });

  test("every column of the clusters' tables is listed, and takes the user's role", async () => {
    const folder = copyOf('si-phy-quality/phy', { 'sites.csv': 'unit,where\n11,DG\n0,CA1\n' });
    const plain = await readSource(folder);
    expect(itemOf(plain, 'cluster_channel_group.channel_group')).toMatchObject({
      role: 'unused',
      shape: [12],
    });
    expect(itemOf(plain, 'cluster_quality.quality').role).toBe('quality');
    expect(itemOf(plain, 'cluster_group.group').detail).toMatch(/labels no unit/);
    const { session } = await readSource(folder, {
      roles: { where: 'area', channel_group: 'probe', quality: 'unused' },
    });
    expect(session.units.at(-1)).toEqual({ id: '11', area: 'DG', probe: '0', quality: null });
  });

  test('a file can be left out, and one of any name be given a role', async () => {
    const folder = copyOf('phy-bombcell', { 'ttl.npy': [5, 9, 20] });
    const source = await readSource(folder, { roles: { 'cluster_bc_unitType.tsv': 'unused', ttl: 'event' } });
    expect(qualities(source)).toEqual({ mua: 29, null: 1 });
    expect(source.session.repeatedEvents).toEqual([{ name: 'ttl', times: Float64Array.of(5, 9, 20) }]);
  });

  test('spikes before 0 that wrapped around are dropped, and signed ones do no harm', async () => {
    const [wrapped, signed] = await Promise.all(
      ['uint64', 'int64'].map((type) => readSource(caseOf(`negative-samples/${type}`))),
    );
    expect(spikeCount(wrapped)).toBe(13_172);
    expect(wrapped.session.notes.join()).toMatch(/before the recording's first sample were left out: 2/);
    expect(trains(wrapped)).toEqual(trains(signed).map((train) => train.filter((time) => time >= 0)));
  });
});

const KLUSTERS = {
  'a.res.1': '200\n400\n600\n',
  'a.clu.1': '3\n0\n1\n2\n',
  'a.res.10': '800\r\n1000\r\n',
  'a.clu.10': '1\r\n2\r\n2\r\n',
  'a.res.2': '',
  'a.clu.2': '0\n',
  'a.res.3': '5\n',
  'a.xml': `<parameters><video><samplingRate>40</samplingRate></video>
    <acquisitionSystem><samplingRate> 20000 </samplingRate></acquisitionSystem>
    <units><unit><group>10</group><cluster>2</cluster><structure>CA1</structure></unit></units></parameters>`,
};

describe('Klusters', () => {
  test.each(['klusters', 'klusters/s.clu.1'])('%s has 12 units, and asks for the rate', async (path) => {
    const source = await readSource(caseOf(path));
    expect([qualities(source), spikeCount(source)]).toEqual([{ noise: 1, mua: 1, good: 10 }, 13_564]);
    expect(openQuestions(source)).toEqual(['sampleRate']);
  });

  test('groups are told apart, and the XML gives the rate and the areas', async () => {
    const source = await readSource(join(folderWith(KLUSTERS), 'a.xml'));
    expect(ids(source)).toEqual(['1_0', '1_1', '1_2', '10_2']);
    expect(trains(source)).toEqual([[0.01], [0.02], [0.03], [0.04, 0.05]]);
    expect(source.session.units[3]).toMatchObject({ area: 'CA1', quality: 'good' });
    expect(source.session.notes.join()).toMatch(/Group 3 was left out, since there is no a.clu.3/);
    expect(openQuestions(source)).toEqual([]);
  });

  test('a group can be left out, and a lone one needs no number', async () => {
    expect(ids(await readSource(folderWith(KLUSTERS), { roles: { 'a.clu.1': 'unused' } }))).toEqual(['10_2']);
    expect(ids(await readSource(folderWith({ 'b.res': '7\n', 'b.clu': '1\n5\n' })))).toEqual(['5']);
  });

  test('of two recordings, neither is taken unasked', async () => {
    const folder = folderWith({ ...KLUSTERS, 'b.res.1': '7\n', 'b.clu.1': '1\n5\n' });
    expect(openQuestions(await readSource(folder))).toEqual(['sorting']);
    expect(ids(await readSource(folder, { sorting: 'b' }))).toEqual(['5']);
  });

  test.each([
    [{ 'a.clu.1': '0\n1\n2\n' }, /a.res.1 has 3 spikes, but a.clu.1, after its first line, has 2/],
    [{ 'a.res.1': '1 2\n3 4\n5 6\n' }, /a.res.1 does not hold one number a line/],
  ])('says what is wrong with %j', async (files, message) => {
    await expect(readSource(folderWith({ ...KLUSTERS, ...files }))).rejects.toThrow(message);
  });
});

const SEGMENTS = {
  'spikes.npy': sampleBytes('segments.npy'),
  'numpysorting_info.json': '{"sampling_frequency": 300, "unit_ids": ["a", "b", "c"], "num_segments": 2}',
  'properties/brain_area.npy': ['CA1', 'CA3', 'DG'],
  'properties/quality.npy': ['good', 'mua', 'noise'],
  'properties/KSLabel.npy': sampleBytes('ops-none.npy'),
};
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

describe('SpikeInterface', () => {
  test.each(['', 'sorting', 'sorting/spikes.npy', 'sorting/si_folder.json'])(
    'opens from "%s"',
    async (path) => {
      const source = await readSource(caseOf(`si-saved-folder/${path}`));
      expect([ids(source).length, spikeCount(source), openQuestions(source)]).toEqual([12, 3516, []]);
    },
  );

  test("an analyzer's segments are read one at a time, with the units' properties", async () => {
    const folder = folderWith(under('sorting', SEGMENTS));
    expect(openQuestions(await readSource(folder))).toEqual(['sorting']);
    const source = await readSource(join(folder, 'sorting/properties/quality.npy'), { sorting: 'segment1' });
    expect(trains(source)).toEqual([[0.5], [1.5]]);
    expect(source.session.units).toEqual([
      { id: 'b', probe: null, area: 'CA3', quality: 'mua' },
      { id: 'c', probe: null, area: 'DG', quality: 'noise' },
    ]);
    expect(itemOf(source, 'properties.KSLabel').detail).toMatch(/pickled/);
  });

  test('the older folder has an npz', async () => {
    const folder = folderWith({ 'properties/area.npy': ['M1', 'S1'] });
    writeNpz(join(folder, 'sorting_cached.npz'), {
      unit_ids: array(['#9', '#3']),
      sampling_frequency: array([1000]),
      spike_indexes_seg0: array([100, 200, 300]),
      spike_labels_seg0: array(['#3', '#9', '#3']),
    });
    const source = await readSource(folder);
    expect(trains(source)).toEqual([[0.2], [0.1, 0.3]]);
    expect(source.session.units.map(({ id, area }) => `${id} ${area}`)).toEqual(['#9 M1', '#3 S1']);
  });

  test("a session's own file comes before a sorting further down", async () => {
    const folder = folderWith(under('sorting', SEGMENTS));
    cpSync(join(FIXTURES, 'csv'), folder, { recursive: true });
    expect((await readSource(folder)).format).toBe('Tables');
  });
});

const RECORDING = join(FIXTURES, '../../../shared/data/suite2p');
const frames = (...levels) => levels.map((level) => [0, 1, 2, 3].map((frame) => level + frame));
const PLANE = {
  'F.npy': frames(10, 20),
  'Fneu.npy': [0, 1].map(() => [10, 10, 10, 10]),
  'spks.npy': frames(1, 2),
  'iscell.npy': [
    [1, 0.9],
    [0, 0.2],
  ],
};

describe('suite2p', () => {
  test('reads the deconvolved traces, and asks for the frame rate', async () => {
    const folder = folderWith(under('suite2p/plane0', PLANE));
    expect(openQuestions(await readSource(folder))).toEqual(['sampleRate']);
    for (const [path, choices] of [
      ['', { sampleRate: 4 }],
      ['suite2p/plane0/Fneu.npy', { sourceBin: 0.25 }],
    ]) {
      const source = await readSource(join(folder, path), choices);
      expect(source.session.signals).toEqual({
        kind: 'deconvolved activity',
        times: Float64Array.of(0.125, 0.375, 0.625, 0.875),
        values: Float32Array.of(1, 2, 2, 3, 3, 4, 4, 5),
      });
      expect([qualities(source), openQuestions(source)]).toEqual([{ good: 1, noise: 1 }, []]);
    }
  });

  test('takes the corrected fluorescence where nothing was deconvolved, or any trace that is named', async () => {
    const folder = folderWith({
      ...PLANE,
      'spks.npy': [0, 1].map(() => [0, 0, 0, 0]),
      'dff.npy': frames(5, 6),
    });
    const first = async (choices) => [
      ...(await readSource(folder, choices)).session.signals.values.slice(0, 2),
    ];
    expect(await first()).toEqual([3, 13]);
    expect(await first({ spikes: 'F' })).toEqual([10, 20]);
    expect(await first({ roles: { dff: 'spikes' } })).toEqual([5, 6]);
  });

  test.each([
    ['float', 15.5],
    ['int', 30],
    ['numpy', 7.25],
    ['protocol3', 4.5],
    ['none', null],
  ])('finds a frame rate stored as %s, without unpickling', async (form, hertz) => {
    const { guesses } = await readSource(folderWith({ ...PLANE, 'ops.npy': sampleBytes(`ops-${form}.npy`) }));
    expect(guesses.find(({ id }) => id === 'sampleRate').value).toBe(hertz);
  });

  test('planes are read side by side, and combined is no third', async () => {
    const both = Object.fromEntries(Object.entries(PLANE).map(([name, rows]) => [name, [...rows, ...rows]]));
    const longer = { ...PLANE, 'spks.npy': PLANE['spks.npy'].map((row) => [...row, 9]) };
    const files = { ...under('plane0', longer), ...under('plane1', PLANE), ...under('combined', both) };
    const source = await readSource(folderWith(files), { sampleRate: 4 });
    expect(ids(source)).toEqual(['plane0_0', 'plane0_1', 'plane1_0', 'plane1_1']);
    expect([qualities(source), source.session.signals.times.length]).toEqual([{ good: 2, noise: 2 }, 4]);
    expect([itemOf(source, 'combined.spks').role, openQuestions(source)]).toEqual(['unused', []]);

    const curated = folderWith({ ...files, 'combined/iscell.npy': [1, 1, 1, 0].map((flag) => [flag, 0.5]) });
    expect(openQuestions(await readSource(curated, { sampleRate: 4 }))).toEqual(['sorting']);
    expect(qualities(await readSource(curated, { sorting: 'combined' }))).toEqual({ good: 3, noise: 1 });
  });

  test.skipIf(!existsSync(RECORDING))('a real folder gives a dataset of its 20 cells', async () => {
    const request = { source: RECORDING, recipe: datasetRecipe.parse({}), choices: { sampleRate: 30 } };
    const { channels, offsets } = await runOperation({ kind: 'dataset', ...request });
    expect([channels, offsets[1]]).toEqual([20, 2000]);
  });

  test('takes the trials from the folder above', async () => {
    const folder = folderWith({
      ...under('suite2p/plane0', PLANE),
      'trials.csv': 'start_time,stop_time\n0,1.5\n2,3.5\n',
    });
    const { session } = await readSource(join(folder, 'suite2p/plane0'), { sampleRate: 1 });
    expect([...session.trials.start]).toEqual([0, 2]);
  });

  test.each([
    [{ 'iscell.npy': [[1, 0.5]] }, /iscell.npy does not have a row for each of the 2 regions/],
    [{ 'spks.npy': 'cut short' }, /spks.npy/],
  ])('says what is wrong with %j', async (files, message) => {
    await expect(readSource(folderWith({ ...PLANE, ...files }))).rejects.toThrow(message);
  });
});

test.each([
  ['a.res.1', KLUSTERS],
  ['a.clu.1', KLUSTERS],
  ['a.xml', KLUSTERS],
  ['spikes.npy', SEGMENTS],
  ['numpysorting_info.json', SEGMENTS],
  ['ops.npy', { ...PLANE, 'ops.npy': sampleBytes('ops-numpy.npy') }],
  ['spks.npy', PLANE],
  ['iscell.npy', PLANE],
])('a mutated %s gives a session or a message', async (name, files) => {
  const folder = folderWith(files);
  const original = readFileSync(join(folder, name));
  const place = fc.nat(original.length - 1);
  const edits = fc.array(fc.tuple(place, fc.oneof(fc.nat(255), fc.integer({ min: 44, max: 57 }))), {
    minLength: 1,
    maxLength: 3,
  });
  const holds = async (changes, cut) => {
    const bytes = Buffer.from(original);
    for (const [at, byte] of changes) bytes[at] = byte;
    writeFileSync(join(folder, name), bytes.subarray(0, cut ?? undefined));
    const outcome = await readSource(folder).catch((error) => error);
    if (outcome instanceof Error && !(outcome instanceof UserError)) throw outcome;
    expect(outcome.kind ?? outcome.message).toBeTruthy();
  };
  await fc.assert(fc.asyncProperty(edits, fc.option(place, { freq: 2 }), holds), { seed: 4, numRuns: 150 });
});
