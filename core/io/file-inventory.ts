// The account of a source's files: those that were read, and those that lie with them and were not.
import { statSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { onLook } from './disk/files.ts';
import { listFolder } from './disk/folders.ts';
import type { Named } from './inventory.ts';
import type { Reading } from './reading.ts';
import { namedContainers } from './containers/sniff.ts';

const MAX_UNREAD_FILES = 500;

/** A file as the inventory names it: by its path from the source's folder, or by its name if it lies outside. */
function fileItem(path: string, folder: string): Named {
  const inside = relative(folder, path);
  return {
    name: inside.startsWith('..') ? basename(path) : inside.replaceAll(sep, '/'),
    field: basename(path),
  };
}

/**
 * Runs a reader, and lists the files that it read and the others in the folders that it looked through.
 * @param folder the source, or the folder that holds it
 * @param isOwn whether the folder is the source, so that all of its files count
 */
export async function withFilesListed<Result>(
  folder: string,
  isOwn: boolean,
  { inventory }: Reading,
  read: () => Promise<Result>,
): Promise<Result> {
  const [looked, outer] = [new Set<string>(), onLook.getStore()];
  const result = await onLook.run((path) => (looked.add(path), outer?.(path)), read);
  const isFolder = (path: string): boolean =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  const folders = [...looked].filter(isFolder);
  for (const path of folders) looked.delete(path);
  const beside = folders
    .filter((path) => isOwn && !relative(folder, path).startsWith('..'))
    .flatMap((path) => listFolder(path).files.map((name) => join(path, name)));
  const unread = beside.filter((path) => !looked.has(path));
  for (const path of [...looked, ...unread.slice(0, MAX_UNREAD_FILES)]) {
    const item = fileItem(path, folder);
    // A reader that passed a file over has given its own reason.
    if (inventory.has(item.name)) continue;
    inventory.found(item, [], 'file');
    if (looked.has(path)) inventory.use(item, 'read');
    else
      inventory.skip(
        item,
        namedContainers(path).length > 0
          ? 'Nothing that is read of such a source is in a file of this name.'
          : 'It is a kind of file that is not read.',
      );
  }
  if (unread.length > MAX_UNREAD_FILES) {
    const rest = { name: `${unread.length - MAX_UNREAD_FILES} more files`, field: '' };
    inventory.found(rest, [], 'file');
    inventory.skip(rest, 'They were not read.');
  }
  return result;
}
