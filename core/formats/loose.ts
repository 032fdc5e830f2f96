// A session kept as several tables or npy files in one folder.
import { basename, dirname, join } from 'node:path';
import { readLoose } from './containers.ts';
import { stemOf } from './files.ts';
import { listFolder } from './folders.ts';
import { isNamed, SPIKES, TRIALS } from './names.ts';
import type { Reading } from './reading.ts';
import type { Variable } from './variables.ts';

const LOOSE_FILE = /\.(npy|[ct]sv|pqt|parquet)$/i;
/** What follows a session's own prefix in the name of one of its files. */
const ROLE =
  /(spikes?|trials?|units?|clusters?|neurons?|cursor|wheel|hand|kinematics|behaviou?r)(?![a-z]{2}).*$/i;

export const looseFiles = (folder: string): string[] =>
  listFolder(folder)
    .files.filter((name) => LOOSE_FILE.test(name))
    .map((name) => join(folder, name));

const prefixOf = (path: string): string =>
  stemOf(path)
    .replace(ROLE, '')
    .replace(/[\s._-]+$/, '')
    .toLowerCase();

/** Whether two files are named as parts of one session, as m1_spikes.csv and m1_trials.csv are. */
export const belongTogether = (path: string, other: string): boolean =>
  other !== path && ROLE.test(stemOf(other)) && prefixOf(other) === prefixOf(path);

/** A file, with those beside it that belong to its session and are no rival for its part. */
export function withCompanions(path: string): string[] {
  if (!ROLE.test(stemOf(path))) return [path];
  const isRival = (other: string): boolean =>
    stemOf(other) === stemOf(path) ||
    (isNamed(stemOf(path), SPIKES) && isNamed(stemOf(other), SPIKES) && !other.endsWith('.npy'));
  return [
    path,
    ...looseFiles(dirname(path)).filter((other) => belongTogether(path, other) && !isRival(other)),
  ];
}

/** A table of trials is read as a file of its own, which the user can change. */
export const isTrialsTable = (path: string): boolean =>
  !path.endsWith('.npy') && isNamed(stemOf(path), TRIALS) && !isNamed(stemOf(path), SPIKES);

/** A file that is not named for spikes or units may be anything, so one that cannot be read only gives a note. */
export async function readLooseFiles(paths: string[], reading: Reading): Promise<Variable[]> {
  const variables: Variable[] = [];
  for (const path of paths) {
    const needed = paths.length === 1 || isNamed(stemOf(path), /spike|unit|cluster|neuron|trial/);
    const read = (): Promise<Variable[]> =>
      readLoose(
        path,
        isNamed(stemOf(path), SPIKES) || paths.length === 1
          ? (done) => reading.progress(0.8 * done)
          : undefined,
      );
    for (const item of (await (needed ? read() : reading.optional(basename(path), read))) ?? [])
      variables.push(item);
  }
  return variables;
}
