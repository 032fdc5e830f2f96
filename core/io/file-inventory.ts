// The account of a source's files: those that were read, and those that lie with them and were not.
import { relative, sep } from 'node:path';
import { namedContainers } from './containers/sniff.ts';
import { isFolder, onLook } from './disk/files.ts';
import { filesIn } from './disk/folders.ts';
import { fileNamed, namedByPath } from './inventory.ts';
import type { Reading } from './reading.ts';

const MAX_UNREAD_FILES = 500;

/**
 * Runs a reader, and lists the files that it read and the others in the folders that it looked through.
 * @param isOwn whether the folder is the source, so that all of its files count
 */
export async function withFilesListed<Result>(
  isOwn: boolean,
  { inventory, folder }: Reading,
  read: () => Promise<Result>,
): Promise<Result> {
  const [looked, outer] = [new Set<string>(), onLook.getStore()];
  const result = await onLook.run((path) => (looked.add(path), outer?.(path)), read);
  const folders = [...looked].filter(isFolder);
  for (const path of folders) looked.delete(path);
  const beside = folders.filter((path) => isOwn && !relative(folder, path).startsWith('..')).flatMap(filesIn);
  const unread = beside.filter((path) => !looked.has(path));
  for (const path of [...looked, ...unread.slice(0, MAX_UNREAD_FILES)]) {
    const inside = relative(folder, path);
    const file = inside.startsWith('..') ? fileNamed(path) : namedByPath(inside.replaceAll(sep, '/'));
    // A reader that passed a file over has given its own reason.
    if (inventory.has(file.name)) continue;
    inventory.found(file, [], 'file');
    if (looked.has(path)) inventory.use(file, 'read');
    else if (namedContainers(path).length === 0)
      inventory.skip(file, 'It is a kind of file that is not read.');
    else inventory.skip(file, 'Nothing that is read of such a source is in a file of this name.');
  }
  const rest = unread.length - MAX_UNREAD_FILES;
  if (rest > 0) inventory.skipFile({ name: `${rest} more files`, field: '' }, 'They were not read.');
  return result;
}
