// Trials in a file of their own: the one that the user gives, or one that lies beside the spikes.
import { basename, dirname, join, resolve } from 'node:path';
import { NONE } from '../data/guesses.ts';
import { UserError } from '../errors.ts';
import { withVariables } from './containers.ts';
import { stemOf } from './files.ts';
import { listFolder } from './folders.ts';
import { findTrialTables, pickTrialTable } from './layouts/trial-tables.ts';
import { isNamed, listNames, SPIKES, TRIALS } from './names.ts';
import type { Reading } from './reading.ts';
import { namedContainers } from './sniff.ts';
import { tidyTrials } from './trial-columns.ts';
import type { TrialTable } from './trials.ts';
import { skippedReasons } from './variables.ts';

const PERHAPS_TRIALS = /(^|_)(events?|behaviou?r|task|stim(ul[iu]s?)?)($|_)/;

function readTrialsFile(path: string, reading: Reading): Promise<TrialTable | null> {
  return withVariables(path, (variables) => {
    const tables = findTrialTables(variables, { anyTable: true });
    if (tables.length > 0) return pickTrialTable(tables, reading);
    throw new UserError(
      [
        `${basename(path)} holds no table of trials, with a row for each trial and a column for each event.`,
        ...skippedReasons(variables),
      ].join(' '),
    );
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
  const table = reading.choices.trials === undefined ? await own() : null;
  const beside = (table || reading.choices.trialTable === NONE ? [] : folders)
    .flatMap((folder) => listFolder(folder).files.map((name) => join(folder, name)))
    .filter(
      (path) =>
        namedContainers(path).some((kind) => kind !== 'hdf5') &&
        !isNamed(stemOf(path), SPIKES) &&
        accept(path),
    );
  const nearest = (pattern: RegExp): string[] =>
    beside
      .filter((path) => isNamed(stemOf(path), pattern))
      .filter((path, _, all) => dirname(path) === dirname(all[0]));
  const [named, perhaps] = [nearest(TRIALS), nearest(PERHAPS_TRIALS)];
  const likely = named.length > 0 ? named : perhaps;
  const path = reading.decide('trials', {
    known: table
      ? 'The source has trials of its own.'
      : likely.length > 0
        ? `Beside the spikes: ${listNames(likely.map((file) => basename(file)))}.`
        : 'No file beside the spikes is named for trials.',
    options: [...new Set([...named, ...perhaps]), NONE],
    best: named[0] ?? NONE,
    settled: likely.length === 0 || named.length === 1,
  });
  const chosen = path === NONE ? table : await readTrialsFile(resolve(path), reading);
  return chosen && tidyTrials(chosen, reading);
}
