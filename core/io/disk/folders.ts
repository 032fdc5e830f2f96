import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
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

/** The paths of a folder's files. */
export const filesIn = (folder: string): string[] =>
  listFolder(folder).files.map((name) => join(folder, name));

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

/** Files that show that their folder is a recording: a table of spikes, or a sorter's output. */
const OF_A_RECORDING = /^(spikes?[._]times\.npy|(spikes|session)\.([ct]sv|pqt|parquet|mat|npz))$/i;

/** Refuses to take the one recording that a reader found further down for all that a folder holds. */
export function refuseOthers(top: string, recording: string): void {
  const [branch] = relative(top, recording).split(sep);
  if (branch === '' || branch === '..') return;
  const others = listFolder(top)
    .folders.filter((name) => name !== branch)
    .flatMap((name) => searchFolders(join(top, name)))
    .flatMap(filesIn)
    .flatMap((path) =>
      /\.nwb$/i.test(path) ? path : OF_A_RECORDING.test(basename(path)) ? dirname(path) : [],
    );
  if (others.length > 0) throw several(top, 'recordings', [...new Set([recording, ...others])].sort());
}
