// Trials in a file of their own: the one that the user gives, or one that lies beside the spikes.
import { basename, dirname, resolve } from 'node:path';
import { NONE } from '../../data/source/guesses.ts';
import type { Role } from '../../data/source/inventory.ts';
import { UserError } from '../../errors.ts';
import { withVariables } from '../containers/open.ts';
import { isLessUsual, namedContainers } from '../containers/sniff.ts';
import { skippedReasons } from '../containers/variables.ts';
import { stemOf } from '../disk/files.ts';
import { filesIn } from '../disk/folders.ts';
import { fileNamed } from '../inventory.ts';
import { findTrialTables, pickTrialTable } from '../layouts/trial-tables.ts';
import { isNamed, listNames, SPIKES, TRIALS } from '../names.ts';
import type { Reading } from '../reading.ts';
import { admit } from '../roles.ts';
import { tidyTrials } from './trial-columns.ts';
import type { TrialTable } from './trials.ts';

const PERHAPS_TRIALS = /(^|_)(events?|behaviou?r|task|stim(ul[iu]s?)?)($|_)/;

/** Kinds of file that hold settings or raw data as often as a table. */
const ANYTHING = /\.(json|h5|hdf5)$/i;

function readTrialsFile(path: string, reading: Reading): Promise<TrialTable | null> {
  return withVariables(path, (all) => {
    const variables = admit(all, reading);
    const tables = findTrialTables(variables, { anyTable: true });
    if (tables.length > 0) return pickTrialTable(tables, reading);
    const problem = `${basename(path)} holds no table of trials, with a row for each trial and a column for each event.`;
    throw new UserError([problem, ...skippedReasons(variables)].join(' '));
  });
}

/**
 * The user's file comes first, then the source's own trials, then a file in the first of `folders` to have one.
 * @param accept which files there may belong to the source
 */
export async function chooseTrials(
  reading: Reading,
  folders: string[],
  own: () => Promise<TrialTable | null> | TrialTable | null = () => null,
  accept: (path: string) => boolean = () => true,
): Promise<TrialTable | null> {
  const roleOf = (path: string): Role | undefined => reading.inventory.roleOf(fileNamed(path));
  const files = folders.flatMap(filesIn);
  const given = files.find((path) => roleOf(path) === 'trial');
  if (given) reading.answer('trials', given);
  const table = reading.choices.trials === undefined ? await own() : null;
  const beside = (table || reading.choices.trialTable === NONE ? [] : files).filter(
    (path) =>
      namedContainers(path).length > 0 &&
      !/\.nwb$/i.test(path) &&
      roleOf(path) !== 'unused' &&
      !isNamed(stemOf(path), SPIKES) &&
      accept(path),
  );
  const nearest = (pattern: RegExp): string[] =>
    beside
      .filter((path) => isNamed(stemOf(path), pattern))
      .filter((path, _, all) => dirname(path) === dirname(all[0]));
  const offered = [nearest(TRIALS), nearest(PERHAPS_TRIALS)];
  // A workbook beside a CSV file is mostly the same table, and JSON that is not named for trials holds settings.
  const usual = offered[0].filter((path) => !isLessUsual(path));
  const named = usual.length > 0 ? usual : offered[0];
  const likely = named.length > 0 ? named : offered[1].filter((path) => !ANYTHING.test(path));
  const path = reading.decide('trials', {
    known: table
      ? 'The source has trials of its own.'
      : likely.length > 0
        ? `Beside the spikes: ${listNames(likely.map((file) => basename(file)))}.`
        : 'No file beside the spikes is named for trials.',
    options: [...new Set(offered.flat()), NONE],
    best: named[0] ?? NONE,
    settled: likely.length === 0 || named.length === 1,
  });
  const read = (): Promise<TrialTable | null> => readTrialsFile(resolve(path), reading);
  for (const other of new Set([...offered.flat(), path].filter((file) => file !== NONE))) {
    const file = fileNamed(other);
    reading.inventory.skipFile(file, 'It is not taken as the file of trials. --trials changes that.');
    if (other === path) reading.inventory.use(file, 'read', 'It holds the trials.');
  }
  const mayFail = reading.choices.trials === undefined && ANYTHING.test(path);
  const chosen = path === NONE ? table : await (mayFail ? reading.optional(basename(path), read) : read());
  return chosen ? tidyTrials(chosen, reading) : null;
}
