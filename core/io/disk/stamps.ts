// Tells, without reading them, that the files of a source are as they were.
import { createHash } from 'node:crypto';
import { join, resolve } from 'node:path';
import { onLook, statOf } from './files.ts';
import { listFolder } from './folders.ts';
import { namedContainers } from '../containers/sniff.ts';

/** Each file that a reader read and each folder that it listed, with how it looked. */
export type Stamps = [path: string, stamp: string][];

/** In a folder, only what a reader might take counts: no log, raw recording or hidden file. */
function stampOf(path: string): string {
  const stats = statOf(path);
  if (!stats) return 'absent';
  // A copy can be given any time of modification, but not of change.
  if (!stats.isDirectory()) return `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  const { files, folders } = listFolder(path);
  const sizes = files
    .filter((name) => namedContainers(name).length > 0 || /^params\.py$|\.(res|clu)(\.\d+)?$/.test(name))
    .map((name) => [name, statOf(join(path, name))?.size]);
  return createHash('sha256')
    .update(JSON.stringify([sizes, folders]))
    .digest('base64');
}

/** Each path is stamped before it is first read, so that a change during the reading shows later. */
export async function withStamps<Result>(read: () => Promise<Result>): Promise<[Result, Stamps]> {
  const stamps = new Map<string, string>();
  const result = await onLook.run((given) => {
    const path = resolve(given);
    if (stamps.has(path)) return;
    // Listing a folder comes back here.
    stamps.set(path, '');
    stamps.set(path, stampOf(path));
  }, read);
  return [result, [...stamps]];
}

export const areCurrent = (stamps: Stamps): boolean =>
  stamps.every(([path, stamp]) => stampOf(path) === stamp);
