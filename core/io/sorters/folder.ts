// Finds the folder that a sorter wrote, and reads its arrays.
import { UserError } from '../../errors.ts';
import type { ClockEvidence } from '../clock.ts';
import { stemOf } from '../disk/files.ts';
import { filesIn, listFolder, refuseOthers, searchFolders, several } from '../disk/folders.ts';
import type { Named } from '../inventory.ts';
import { isNamed, SPIKES } from '../names.ts';

/** A file that would be a session by itself, as session.nwb or spikes.csv. */
const isSessionFile = (name: string): boolean =>
  /\.nwb$/i.test(name) ||
  (/\.(mat|np[yz]|[ct]sv|pqt|parquet|xlsx|h5)$/i.test(name) && isNamed(stemOf(name), SPIKES)) ||
  /^(session|data).*\.(mat|npz|h5)$/i.test(name);

/**
 * The one sorting at or under a folder; undefined where there is none.
 * @param what how a message calls several of them
 */
export function findSorting(
  top: string,
  isSorting: (folder: string) => boolean,
  what = 'sortings, each on a clock of its own',
): string | undefined {
  const found = isSorting(top) ? [top] : searchFolders(top).filter(isSorting);
  if (found.length > 1) throw several(top, what, found);
  if (found.length === 1) refuseOthers(top, found[0]);
  return found[0];
}

/** The same, unless the folder has a session's file of its own, which comes before a sorting further down. */
export const findSortingUnlessFile: typeof findSorting = (top, isSorting, what) =>
  isSorting(top) || !listFolder(top).files.some(isSessionFile)
    ? findSorting(top, isSorting, what)
    : undefined;

/** How the inventory calls the array in a file: by the file's name without its extension. */
export const arrayName = (file: string): Named => ({ name: stemOf(file), field: stemOf(file) });

export function requireSameSpikes(times: [string, number], units: [string, number]): void {
  if (times[1] === units[1]) return;
  throw new UserError(
    `${times[0]} has ${times[1]} spikes, but ${units[0]} has ${units[1]}. They come from different sortings: copy the folder again.`,
  );
}

/** The paths of a folder's .npy files. */
export const npyFiles = (folder: string): string[] => filesIn(folder).filter((path) => path.endsWith('.npy'));

/** A sorter's sample rate, where it is one. @param where says so */
export const rateOf = (hertz: number, where: string): ClockEvidence['sampleRate'] =>
  hertz > 0 && hertz < Infinity ? { hertz, why: `${where} says so.` } : undefined;
