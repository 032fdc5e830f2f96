import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { manifestOf, refuseReplacing, writeResults } from '../../../core/store/folder.ts';
import { folderWith } from '../io/files.ts';
import { asOrdinaryUser, smallDisk } from './disks.ts';

const result = (text) => ({ 'a.txt': `${text} a`, 'b.txt': `${text} b` });

/** Every entry but the manifest, hidden ones too. */
const contentsOf = (folder) =>
  Object.fromEntries(
    readdirSync(folder)
      .filter((name) => name !== 'switchyard-manifest.json')
      .map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  );

async function earlier(folder = folderWith()) {
  writeFileSync(join(folder, 'notes.txt'), 'mine');
  await writeResults(folder, result('old'));
  return folder;
}

test('results are replaced, other files stay, and a foreign file of one of their names is refused', async () => {
  const folder = await earlier();
  await writeResults(folder, { 'c.txt': 'other results' });
  await writeResults(folder, result('newer'));
  expect(contentsOf(folder)).toEqual({ ...result('newer'), 'c.txt': 'other results', 'notes.txt': 'mine' });

  expect(() => refuseReplacing([join(folder, 'notes.txt')])).toThrow(/notes.txt would be replaced/);
  writeFileSync(join(folder, 'b.txt'), 'a file of my own');
  await expect(writeResults(folder, result('newest'))).rejects.toThrow(/b.txt would be replaced/);
  expect(contentsOf(folder)).toMatchObject({ 'a.txt': 'newer a', 'b.txt': 'a file of my own' });
});

test('a full disk leaves the old result whole', async ({ skip }) => {
  const disk = smallDisk() ?? skip('mounting a disk takes root');
  onTestFinished(disk.remove);
  const folder = await earlier(disk.folder);
  disk.fill(50_000);
  await expect(writeResults(folder, { ...result('new'), 'b.txt': 'x'.repeat(100_000) })).rejects.toThrow(
    `Cannot write ${join(folder, 'b.txt')}: the disk is full`,
  );
  disk.free();
  expect(contentsOf(folder)).toEqual({ ...result('old'), 'notes.txt': 'mine' });
});

test.skipIf(process.platform === 'win32')(
  'a read-only folder is refused, and can still be read',
  async () => {
    const folder = await earlier();
    chmodSync(folder, 0o555);
    await asOrdinaryUser(async () => {
      await expect(writeResults(folder, result('new'))).rejects.toThrow(/permission was denied/);
      expect(Object.keys(manifestOf(folder).files)).toEqual(['a.txt', 'b.txt']);
    }).finally(() => chmodSync(folder, 0o777));
    expect(contentsOf(folder)).toEqual({ ...result('old'), 'notes.txt': 'mine' });
  },
);

test.skipIf(process.platform === 'win32').each([
  ['SIGINT', 'new'],
  ['SIGKILL', 'old'],
])('%s between two files ends the process, and leaves the %s result whole', async (signal, left) => {
  const folder = await earlier();
  const script = `import { writeFileSync } from 'node:fs';
    import { writeResults } from '${new URL('../../../core/store/folder.ts', import.meta.url)}';
    const last = (path) => (process.kill(process.pid, '${signal}'), writeFileSync(path, 'new b'));
    await writeResults(process.argv[1], { 'a.txt': 'new a', 'b.txt': last });`;
  expect(spawnSync(process.execPath, ['--input-type=module', '-e', script, folder]).signal).toBe(signal);
  // The next result clears away what a killed one began.
  await writeResults(folder, {});
  expect(contentsOf(folder)).toEqual({ ...result(left), 'notes.txt': 'mine' });
});

test('a replacement that a crash cut short is completed by the next reader', async () => {
  const [folder, next] = [await earlier(), folderWith()];
  await writeResults(next, result('newer'));
  mkdirSync(join(folder, '.switchyard-ready'));
  for (const name of readdirSync(next))
    renameSync(join(next, name), join(folder, name === 'a.txt' ? '' : '.switchyard-ready', name));
  expect(manifestOf(folder).files['b.txt'].bytes).toBe(7);
  expect(contentsOf(folder)).toEqual({ ...result('newer'), 'notes.txt': 'mine' });
});
