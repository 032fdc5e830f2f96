import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { lineageOf } from '../../../core/analysis/compare/held-out.ts';
import { relink } from '../../../core/cli/relink.ts';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { writeNpz } from '../../../core/io/containers/npz.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { open } from '../../../core/operations/sources.ts';
import { sessionsInProject } from '../../../core/operations/project-sessions.ts';
import { followMove, fromSource } from '../../../core/operations/relink.ts';
import { openProject } from '../../../core/store/project.ts';
import { FORMS } from '../../forms.ts';
import { array, FIXTURES, folderWith } from '../io/files.ts';
import { writeAlf } from '../../../core/io/alf/write.ts';
import { simulateSession } from '../../../core/simulate/session.ts';

/** A project, with copies of fixtures under old/. `reads` counts the times that a source was read whole. */
async function study(...forms) {
  const folder = folderWith();
  const at = (...names) => join(folder, ...names);
  mkdirSync(at('old'));
  for (const form of forms) cpSync(join(FIXTURES, form), at('old', form), { recursive: true });
  const project = await openProject(at('study.switchyard'));
  onTestFinished(() => project.close());
  const onProgress = vi.fn();
  return {
    at,
    project,
    reads: () => onProgress.mock.calls.filter(([{ stage }]) => stage === 'Summarising it').length,
    add: async (path, choices = {}) => project.addSource(await open({ path, choices })),
    check: (id) => runOperation({ kind: 'check', project, sourceId: id }, onProgress),
    relink: (id, to, more = {}) =>
      runOperation({
        kind: 'relink',
        project,
        sourceId: id,
        move: { ...followMove(project.read('source', id), to), ...more },
      }),
    build: (sourceId, fold?) =>
      fromSource(project, { sourceId }, undefined, ({ path, choices }) =>
        runOperation({
          kind: 'dataset',
          source: path,
          choices,
          recipe: { ...datasetRecipe.parse({}), fold },
        }),
      ),
  };
}

const edit = (path, from, to) =>
  writeFileSync(path, readFileSync(path, 'latin1').replace(from, to), 'latin1');
const rows = (shift) => array(Array.from({ length: 50 }, (_, t) => [Math.sin(t), t + shift]));

test.each(FORMS)(
  '%s is not read while it looks the same, is missed when it goes, and is relinked to a copy',
  async (form) => {
    const { at, add, check, relink, build, reads, project } = await study(form);
    const id = await add(at('old', form));
    const set = project.addDataset(id, await build(id));
    expect([await check(id), reads()]).toEqual([null, 0]);

    const copy = at('new', form.replace(/[\w-]+(\.\w+)?$/, 'renamed$1'));
    cpSync(at('old', form), copy, { recursive: true });
    rmSync(at('old'), { recursive: true });
    expect(await check(id)).toMatchObject({ state: 'missing', part: 'source' });
    await expect(build(id)).rejects.toThrow(/is not there. If it has moved, relink it/);

    await relink(id, copy);
    expect([await check(id), reads()]).toEqual([null, 0]);
    expect(project.read('source', id).path).toBe(copy);
    expect(await add(copy)).toBe(id);
    expect(project.addDataset(id, await build(id))).toBe(set);
    const fold = project.addDataset(id, await build(id, 1));
    expect(lineageOf(project.read('dataset', fold))).toBe(lineageOf(project.read('dataset', set)));
  },
);

test('logs and hidden files cost no reading, and new times or stray arrays cost one', async () => {
  const { at, add, check, reads } = await study('phy-ks2');
  const inside = (name) => at('old/phy-ks2', name);
  const id = await add(inside(''));
  for (const name of ['.DS_Store', 'phy.log', 'temp_wh.dat', '._spike_times.npy'])
    writeFileSync(inside(name), 'x');
  mkdirSync(inside('.phy'));
  expect([await check(id), reads()]).toEqual([null, 0]);

  utimesSync(inside('spike_times.npy'), 1, 1);
  cpSync(inside('channel_map.npy'), inside('whitening_mat.npy'));
  expect([await check(id), await check(id), reads()]).toEqual([null, null, 1]);
});

/** Swaps the units of two spikes, which changes no count, and puts the file's time back. */
function swapTwoSpikes(path) {
  const [bytes, { atime, mtime }] = [readFileSync(path), statSync(path)];
  const ids = new Int32Array(bytes.buffer, bytes.byteOffset + bytes.length - 400, 100);
  const other = ids.findIndex((id) => id !== ids[0]);
  [ids[0], ids[other]] = [ids[other], ids[0]];
  writeFileSync(path, bytes);
  utimesSync(path, atime, mtime);
}

test.each([
  ['a label in Phy', 'phy-ks2', 'cluster_group.tsv', (path) => edit(path, 'good', 'mua'), /quality labels/],
  ['two spikes', 'phy-ks2', 'spike_clusters.npy', swapTwoSpikes, /belong to other units/],
  [
    'the sampling rate',
    'phy-ks4',
    'params.py',
    (path) => edit(path, '30000', '30001'),
    /spikes have other times/,
  ],
  ['one trial less', 'csv', 'trials.csv', (path) => edit(path, /[^\n]+\n$/, ''), /39 trials, not 40/],
  ['a position', 'csv', 'cursor.csv', (path) => edit(path, /[^,]+\n$/, '7\n'), /behaviour differs/],
  [
    'a new revision',
    'alf',
    'simlab/Subjects/SIM001/2024-01-15/001/alf/#2024-02-01#',
    (path) => cpSync(path, join(dirname(path), '#2030-01-01#'), { recursive: true }),
    /trials/,
  ],
])(
  '%s is a change, which stops new work until the source is read again',
  async (_name, form, file, change, reason) => {
    const { at, add, check, relink, build, reads } = await study(form);
    const path = at('old', form);
    const id = await add(path);
    change(join(path, file));
    expect(await check(id)).toMatchObject({ state: 'changed', message: expect.stringMatching(reason) });
    expect([(await check(id)).state, reads()]).toEqual(['changed', 1]);
    await expect(build(id)).rejects.toThrow(reason);
    await expect(relink(id, path)).rejects.toThrow(reason);

    const again = await add(path);
    expect(again).not.toBe(id);
    expect(await check(again)).toBeNull();
    rmSync(path, { recursive: true });
    cpSync(join(FIXTURES, form), path, { recursive: true });
    expect(await check(id)).toBeNull();
  },
);

test('a change during the work is noticed', async () => {
  const { at, add, project } = await study('csv');
  const sourceId = await add(at('old/csv'));
  const make = async () => edit(at('old/csv/trials.csv'), /[^\n]+\n$/, '');
  await expect(fromSource(project, { sourceId }, undefined, make)).rejects.toThrow(/has changed/);
});

test('another recording is refused with the reason, and a damaged one is not taken for a changed one', async () => {
  const { at, add, relink, check, project } = await study('npz/session.npz');
  const path = at('old/npz/session.npz');
  const id = await add(path);
  await expect(relink(id, join(FIXTURES, 'layouts/padded.npz'))).rejects.toThrow(
    /units, not 30.*Nothing was relinked/,
  );
  expect(project.read('source', id).path).toBe(path);
  writeFileSync(path, '');
  expect(await check(id)).toMatchObject({ state: 'unreadable', message: expect.stringContaining('empty') });
});

test('arrays of the same shape are told apart, but not by the bits of a NaN', async () => {
  const { at, add, check } = await study();
  const save = (name, y) => (writeNpz(at(name), { y }), at(name));
  const id = await add(save('a.npz', rows(0)));
  save('a.npz', rows(1));
  expect((await check(id)).message).toMatch(/arrays hold other values/);
  expect(await add(at('a.npz'))).not.toBe(id);

  const digests = [];
  for (const bits of [0x7ff8n, 0xfff8n]) {
    const y = rows(0);
    new BigUint64Array(y.data.buffer)[3] = bits << 48n;
    digests.push((await open({ path: save('nan.npz', y) })).fingerprint.content.arrays);
  }
  expect(digests[0]).toBe(digests[1]);
});

test('a file of trials follows its source, stays where it is, or is found by hand', async () => {
  const { at, add, relink, check, project } = await study('phy-ks4');
  renameSync(at('old/phy-ks4/trials.csv'), at('old/mine.csv'));
  const id = await add(at('old/phy-ks4'), { trials: at('old/mine.csv') });
  const trials = () => project.read('source', id).choices.trials;
  renameSync(at('old'), at('new'));
  await relink(id, at('new/phy-ks4'));
  expect(trials()).toBe(at('new/mine.csv'));
  expect(JSON.stringify(project.read('source', id).summary.guesses)).not.toContain(at('old'));

  renameSync(at('new/phy-ks4'), at('alone'));
  await relink(id, at('alone'));
  expect(trials()).toBe(at('new/mine.csv'));

  renameSync(at('new/mine.csv'), at('table.csv'));
  expect(await check(id)).toMatchObject({ state: 'missing', part: 'trials' });
  expect(await relink(id, at('alone'))).toBe(false);
  await expect(relink(id, join(FIXTURES, 'layouts/padded.npz'))).rejects.toThrow(/not 30/);
  await relink(id, at('alone'), { trials: at('table.csv') });
  expect([trials(), await check(id)]).toEqual([at('table.csv'), null]);
});

test('a file of trials that the reader found, and that was left behind, is still used', async () => {
  const { at, add, relink, check, project } = await study('phy-ks4');
  const id = await add(at('old/phy-ks4'));
  cpSync(at('old/phy-ks4'), at('new'), { recursive: true, filter: (path) => !path.endsWith('trials.csv') });
  await relink(id, at('new'));
  expect(project.read('source', id).choices.trials).toBe(at('old/phy-ks4/trials.csv'));
  expect(await check(id)).toBeNull();
});

test('a test file follows its source, and its faults stop only the work that uses it', async () => {
  const { at, add, relink, check, project } = await study();
  writeNpz(at('old/train.npz'), { y: rows(0) });
  writeNpz(at('old/test.npz'), { y: rows(1) });
  const sourceId = await add(at('old'));
  const work = (testPath) => fromSource(project, { sourceId, testPath }, undefined, async () => 'made');
  renameSync(at('old'), at('new'));
  await relink(sourceId, at('new/train.npz'));
  expect(project.read('source', sourceId).testPath).toBe(at('new/test.npz'));

  renameSync(at('new/test.npz'), at('kept.npz'));
  expect(await check(sourceId)).toMatchObject({ state: 'missing', part: 'test' });
  writeNpz(at('new/test.npz'), { y: rows(2) });
  await expect(work(at('new/test.npz'))).rejects.toThrow(/test.npz has changed/);
  expect(await work(undefined)).toBe('made');
  await expect(relink(sourceId, at('new'))).rejects.toThrow(/test.npz is not what/);
  await relink(sourceId, at('new/train.npz'), { testPath: at('kept.npz') });
  expect(await check(sourceId)).toBeNull();
});

test('opening a source that has moved relinks it, and opening a copy adds one', async () => {
  const { at, add, project } = await study('csv');
  const id = await add(at('old/csv'));
  renameSync(at('old'), at('new'));
  expect(await add(at('new/csv'))).toBe(id);
  expect(project.read('source', id).path).toBe(at('new/csv'));
  expect(await add(join(FIXTURES, 'csv'))).not.toBe(id);
});

test('results that name a source’s old place join it, and leave it relinked', async () => {
  const { at, relink, project } = await study('csv');
  const source = await open({ path: at('old/csv') });
  const id = project.addSource(source);
  renameSync(at('old'), at('new'));
  await relink(id, at('new/csv'));
  expect(project.addSource(source)).toBe(id);
  expect(project.read('source', id).path).toBe(at('new/csv'));
});

test('the command checks every source, and relinks all under a folder though one is refused', async () => {
  const { at, add, project } = await study('csv', 'phy-ks2');
  const ids = [await add(at('old/csv')), await add(at('old/phy-ks2'))];
  async function command(...words) {
    const log = vi.spyOn(console, 'log').mockImplementation(() => {});
    await relink(project.path, ...words);
    const told = [process.exitCode ?? 0, ...log.mock.calls.flat()];
    log.mockRestore();
    process.exitCode = undefined;
    return told;
  }
  const lines = (...parts) => parts.map((part) => expect.stringContaining(part));
  expect(await command()).toEqual([0, ...lines('is as it was', 'is as it was')]);
  renameSync(at('old'), at('new'));
  expect(await command()).toEqual([1, ...lines('is not there', 'is not there')]);
  appendFileSync(
    at('new/csv/spikes.csv'),
    readFileSync(at('new/csv/spikes.csv'), 'utf8').match(/[^\n]+\n$/)[0],
  );
  expect(await command(at('old'), at('new'))).toEqual([
    1,
    ...lines('4,428 spikes, not 4,427', 'relinked to'),
  ]);
  expect(ids.map((id) => project.read('source', id).path)).toEqual([at('old/csv'), at('new/phy-ks2')]);
  await expect(command(at('other'), at('new'))).rejects.toThrow(/No source/);
});

test('two readings stay one session when only one of them is relinked', async () => {
  const { at, add, relink, project } = await study('phy-ks2');
  await add(at('old/phy-ks2'));
  edit(at('old/phy-ks2/cluster_group.tsv'), 'good', 'mua');
  const curated = await add(at('old/phy-ks2'));
  renameSync(at('old'), at('new'));
  await relink(curated, at('new/phy-ks2'));
  expect(project.items()).toHaveLength(2);
  expect(sessionsInProject(project)).toHaveLength(1);
});

test('a recording that takes the old place of a relinked one is another session', async () => {
  const { at, add, relink, project } = await study();
  const record = (seed) => writeAlf(at('old/mouse'), simulateSession({ seed, trials: 5, units: 3 }).session);
  record(0);
  const first = await add(at('old/mouse'));
  renameSync(at('old/mouse'), at('moved'));
  await relink(first, at('moved'));
  record(1);
  const second = await add(at('old/mouse'));
  expect(sessionsInProject(project).map(({ id }) => id)).toEqual([first, second]);
});

test('a source that is one file is relinked to that file, when its folder is given', async () => {
  const { at, add, relink, project } = await study('npz/session.npz');
  const id = await add(at('old/npz/session.npz'));
  renameSync(at('old'), at('new'));
  await relink(id, at('new/npz'));
  expect(project.read('source', id).path).toBe(at('new/npz/session.npz'));
});

test('a reading whose answer was corrected is marked, keeps its own answers, and is not pooled', async () => {
  const { at, add, build, project } = await study('phy-ks4');
  const path = at('old/phy-ks4');
  const reread = async (revises, sampleRate) =>
    project.addSource(await open({ path, choices: { sampleRate } }), { revises });
  const sources = () =>
    project
      .items()
      .filter(({ kind }) => kind === 'source')
      .map(({ id, name, superseded }) => [id, name, superseded]);
  const wrong = await reread(await add(path), 30_001);
  project.addDataset(wrong, await build(wrong));
  project.rename(wrong, 'Mouse');
  const right = await reread(wrong, 30_000);
  expect(sources()).toEqual([
    [wrong, 'Mouse (earlier reading)', true],
    [right, 'Mouse', undefined],
  ]);
  expect(project.read('source', wrong).choices).toEqual({ sampleRate: 30_001 });
  expect(sessionsInProject(project)).toMatchObject([
    { id: right },
    { id: wrong, parts: [], lack: expect.stringContaining('corrected') },
  ]);
  await reread(right, 30_001);
  expect(sources()).toEqual([[wrong, 'Mouse', undefined]]);
});
