import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { nwbWriter } from '../../../core/io/writers/nwb.ts';
import { writeWhole } from '../../../core/io/writers/whole.ts';
import { writeNpz } from '../../../core/io/containers/npz.ts';
import { openProject } from '../../../core/store/project.ts';
import { array, FIXTURES, folderWith } from '../io/files.ts';
import { asOrdinaryUser, faultsOf, smallDisk } from './disks.ts';
import { dataset, sourceAt } from './samples.ts';

async function projectIn(folder) {
  const path = join(folder, 'study.switchyard');
  const project = await openProject(path);
  project.addDataset(project.addSource(sourceAt('data')), dataset());
  project.close();
  return { path, before: readFileSync(path) };
}

function mounted(skip) {
  const disk = smallDisk() ?? skip('mounting a disk takes root');
  onTestFinished(disk.remove);
  return disk;
}

test.for([0, 500_000])(
  'a disk with %i bytes free refuses a result, and takes it later',
  async (room, { skip }) => {
    const disk = mounted(skip);
    const { path, before } = await projectIn(disk.folder);
    disk.fill(room);
    const project = await openProject(path);
    expect(() => project.addDataset(1, dataset(200_000))).toThrow(/study.switchyard .* the disk is full/);
    expect(project.read('dataset', 2)).toEqual(dataset());
    expect(readFileSync(path).equals(before)).toBe(true);
    disk.free();
    project.addDataset(1, dataset(200_000));
    project.close();
    expect(faultsOf(path)).toEqual([]);
    expect(readdirSync(disk.folder)).toEqual(['study.switchyard']);
  },
);

test('on a full disk, a copy or an export leaves the file that it would replace', async ({ skip }) => {
  const disk = mounted(skip);
  const project = await openProject((await projectIn(folderWith())).path);
  const path = join(disk.folder, 'earlier');
  writeFileSync(path, 'earlier');
  disk.fill(50_000);
  const arrays = { y: array(new Array(100_000).fill(1)) };
  expect(() => project.saveCopy(path)).toThrow(/earlier.* the disk is full/);
  expect(() => writeNpz(path, arrays)).toThrow(/earlier: the disk is full/);
  expect(() => writeWhole(path, (partial) => writeNpz(partial, arrays))).toThrow(/earlier: the disk is full/);
  const timestamps = new Float64Array(100_000);
  const series = [{ name: 'x', description: 'x', data: timestamps, shape: [100_000] }];
  const nwb = await nwbWriter({ description: 'x', timestamps, series, intervals: [] });
  expect(() => writeWhole(path, nwb)).toThrow(/earlier: the disk is full/);
  project.close();
  disk.free();
  expect(readdirSync(disk.folder)).toEqual(['earlier']);
  expect(readFileSync(path, 'utf8')).toBe('earlier');
});

test('a fit that the project has no room for is still in its folder', async ({ skip }) => {
  const [disk, out] = [mounted(skip), folderWith()];
  const { path, before } = await projectIn(disk.folder);
  disk.fill(300_000);
  const cli = join(import.meta.dirname, '../../../core/cli/main.ts');
  const flags = [
    '--model',
    'lds',
    '--latents',
    '2',
    '--iterations',
    '1',
    '--emissions',
    'gaussian',
    '--skip-verdict',
    '--out',
    out,
    '--project',
    path,
  ];
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [cli, 'fit', join(FIXTURES, 'csv'), ...flags],
    {
      encoding: 'utf8',
    },
  );
  expect(status).toBe(2);
  expect(stderr).toContain(
    `the disk is full. Free some space. Nothing was added to it, but the results are in ${out}`,
  );
  expect(stdout).not.toContain('Saved');
  expect(readdirSync(out)).toContain('fit.npz');
  expect(readFileSync(path).equals(before)).toBe(true);
});

test.skipIf(process.platform === 'win32').each([
  ['file', 0o444, 0o777, /is read-only/],
  ['folder', 0o666, 0o555, /is in a read-only folder/],
])('a read-only %s can be read, and says why it cannot be written', async (_what, own, around, message) => {
  const folder = folderWith();
  const { path, before } = await projectIn(folder);
  chmodSync(path, own);
  chmodSync(folder, around);
  await asOrdinaryUser(async () => {
    const project = await openProject(path);
    expect(() => project.requireWritable()).toThrow(message);
    expect(() => project.addDataset(1, dataset(9))).toThrow(message);
    expect(project.read('dataset', 2)).toEqual(dataset());
    project.close();
    if (around === 0o555)
      await expect(openProject(join(folder, 'new'))).rejects.toThrow(/folder may be read-only/);
  }).finally(() => chmodSync(folder, 0o777));
  expect(readFileSync(path).equals(before)).toBe(true);
  expect(readdirSync(folder)).toEqual(['study.switchyard']);
});
