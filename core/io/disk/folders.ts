import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../errors.ts';
import { onLook } from './files.ts';

const MAX_DEPTH = 9;
const MAX_FOLDERS = 20_000;
const MAX_LISTED = 20;

/** A folder that cannot be listed, such as a disk's lost+found, holds nothing for us. Nor do hidden files, or Excel's locks. */
export function listFolder(folder: string): { files: string[]; folders: string[] } {
  onLook.getStore()?.(folder);
  const listing = { files: [] as string[], folders: [] as string[] };
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (/^(\.|~\$)/.test(entry.name) || (entry.isSymbolicLink() && !existsSync(path))) continue;
      const isFolder = (entry.isSymbolicLink() ? statSync(path) : entry).isDirectory();
      listing[isFolder ? 'folders' : 'files'].push(entry.name);
    }
  } catch (error) {
    if (!['EACCES', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
  return { files: listing.files.sort(), folders: listing.folders.sort() };
}

/** A folder and those under it, nearest first. */
export function searchFolders(top: string): string[] {
  const queue = [{ folder: top, depth: 0 }];
  for (const { folder, depth } of queue) {
    if (depth === MAX_DEPTH) continue;
    for (const name of listFolder(folder).folders) {
      if (!name.endsWith('.zarr')) queue.push({ folder: join(folder, name), depth: depth + 1 });
    }
    if (queue.length > MAX_FOLDERS) {
      throw new UserError(`${top} holds over ${MAX_FOLDERS} folders. Open the folder of one session.`);
    }
  }
  return queue.map(({ folder }) => folder);
}

/** For a folder that holds more than one source. */
export function several(folder: string, what: string, paths: string[]): UserError {
  const lines = paths.slice(0, MAX_LISTED).map((path) => `\n  ${path}`);
  const more = paths.length > MAX_LISTED ? `\n  and ${paths.length - MAX_LISTED} more` : '';
  return new UserError(`${folder} holds ${paths.length} ${what}. Open one of them:${lines.join('')}${more}`);
}
