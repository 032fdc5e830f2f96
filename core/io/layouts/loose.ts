// A session kept as several tables or npy files in one folder.
import { basename, dirname, extname } from 'node:path';
import { UserError } from '../../errors.ts';
import { groupBy } from '../../numerics/lists.ts';
import { readLoose } from '../containers/open.ts';
import { holdsNumbers, type Variable } from '../containers/variables.ts';
import { fileSize, stemOf } from '../disk/files.ts';
import { filesIn } from '../disk/folders.ts';
import { fileNamed } from '../inventory.ts';
import { isNamed, SPIKES, TRIALS } from '../names.ts';
import type { Reading } from '../reading.ts';

/** Of files with one name, those of the first list to have any are read. */
const KINDS = [['.npy', '.csv', '.tsv', '.pqt', '.parquet'], ['.xlsx'], ['.txt'], ['.json']];
/** What follows a session's own prefix in the name of one of its files. */
const PART =
  /(spikes?|trials?|units?|clusters?|neurons?|cursor|wheel|hand|kinematics|behaviou?r|events?|licks?|bouts?|stages?)(?![a-z]{2}).*$/i;

const kindOf = (path: string): number =>
  KINDS.findIndex((kinds) => kinds.includes(extname(path).toLowerCase()));

/** The tables and npy files in a folder, less those that the user left out, copies in another kind of file, and notes. */
export function looseFiles(folder: string, reading: Reading, opened?: string): string[] {
  const roleOf = (path: string): unknown => reading.inventory.roleOf(fileNamed(path));
  const all = filesIn(folder).filter((path) => kindOf(path) >= 0);
  const alike = groupBy(
    all.filter((path) => roleOf(path) !== 'unused'),
    stemOf,
  );
  const hasSpikes = all.some(
    (path) => !mayBeNotes(path) && isNamed(stemOf(path), /spike|(^|_)(spks?|counts)($|_)/),
  );
  const problemOf = (path: string): string | undefined => {
    if (roleOf(path)) return roleOf(path) === 'unused' ? 'You left it out.' : undefined;
    const better = alike.get(stemOf(path))?.find((other) => roleOf(other) || kindOf(other) < kindOf(path));
    if (better) return `It has the name of ${basename(better)}, which is read.`;
    const isAside =
      mayBeNotes(path) &&
      !PART.test(stemOf(path)) &&
      (hasSpikes || (/\.json$/i.test(path) && all.length > 1));
    return isAside ? 'It is not named as a part of the session. Give it a role to read it too.' : undefined;
  };
  return all.filter((path) => {
    const problem = path === opened ? undefined : problemOf(path);
    if (problem) reading.inventory.skipFile(fileNamed(path), problem);
    return !problem;
  });
}

/** Whether a file is of a kind that holds notes or settings as often as data. */
export const mayBeNotes = (path: string): boolean => kindOf(path) > 0;

const prefixOf = (path: string): string =>
  stemOf(path)
    .replace(PART, '')
    .replace(/[\s._-]+$/, '')
    .toLowerCase();

/** Whether two files are named as parts of one session, as m1_spikes.csv and m1_trials.csv are. */
export const belongTogether = (path: string, other: string): boolean =>
  other !== path && PART.test(stemOf(other)) && prefixOf(other) === prefixOf(path);

/** A file, with those beside it that the user gave a role, or that belong to its session and are no rival for its part. */
export function withCompanions(path: string, reading: Reading): string[] {
  const isRival = (other: string): boolean =>
    stemOf(other) === stemOf(path) ||
    (isNamed(stemOf(path), SPIKES) && isNamed(stemOf(other), SPIKES) && !other.endsWith('.npy'));
  const isPart = PART.test(stemOf(path));
  const companions = looseFiles(dirname(path), reading, path).filter((other) => {
    if (other === path) return false;
    const file = fileNamed(other);
    if (reading.inventory.roleOf(file) || (isPart && belongTogether(path, other) && !isRival(other)))
      return true;
    const why = `It is not named as a part of ${basename(path)}. Give it a role to read it too.`;
    if (isPart) reading.inventory.skipFile(file, why);
    return false;
  });
  return [path, ...companions];
}

/** A table of trials is read as a file of its own, which the user can change. */
export const isTrialsTable = (path: string, { inventory }: Reading): boolean =>
  inventory.roleOf(fileNamed(path)) === 'trial' ||
  (!path.endsWith('.npy') && isNamed(stemOf(path), TRIALS) && !isNamed(stemOf(path), SPIKES));

/**
 * A file that is not named for spikes or units may be anything, so one that cannot be read is only listed as such. So is the
 * empty file of one unit among many.
 * @param opened the file or folder that the user opened
 */
export async function readLooseFiles(paths: string[], opened: string, reading: Reading): Promise<Variable[]> {
  const variables: Variable[][] = [];
  for (const path of paths) {
    const [stem, isAlone] = [stemOf(path), paths.length === 1];
    const named = isNamed(
      stem,
      mayBeNotes(path)
        ? /^(spikes?(_times)?|(unit|cluster|neuron)s?_?\d*)$/
        : /spike|unit|cluster|neuron|trial/,
    );
    const needed =
      path === opened ||
      (isAlone && !mayBeNotes(path)) ||
      (named && !(/\d$/.test(stem) && fileSize(path) === 0)) ||
      reading.inventory.roleOf(fileNamed(path));
    try {
      const own = await readLoose(
        path,
        isAlone || isNamed(stem, SPIKES) ? (done) => reading.progress(0.8 * done) : undefined,
      );
      if (needed || own.length > 1 || own.some(holdsNumbers))
        variables.push(own.map((item) => ({ ...item, file: path })));
      else reading.inventory.skipFile(fileNamed(path), 'It holds text, and no table.');
    } catch (error) {
      if (needed || !(error instanceof UserError)) throw error;
      reading.inventory.skipFile(fileNamed(path), error.message);
      if (!mayBeNotes(path) || /\d$/.test(stem))
        reading.notes.push(`${basename(path)} was skipped: ${error.message}`);
    }
  }
  return variables.flat();
}
