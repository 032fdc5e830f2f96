// The trials and the tables that lie beside a sorter's output.
import { homedir } from 'node:os';
import { basename, dirname, relative, sep } from 'node:path';
import type { Parts } from '../assemble.ts';
import { readLoose } from '../containers/open.ts';
import type { Variable } from '../containers/variables.ts';
import { fileSize, stemOf } from '../disk/files.ts';
import { filesIn } from '../disk/folders.ts';
import { fileNamed } from '../inventory.ts';
import { findBeside } from '../layouts/series.ts';
import { isNamed, SPIKES, TRIALS } from '../names.ts';
import type { Reading } from '../reading.ts';
import { admit } from '../roles.ts';
import { chooseTrials } from '../trials/trials-file.ts';
import type { UnitColumn } from '../units/quality.ts';
import { arrayName } from './folder.ts';
import { describeUnits, idColumnOf, joinById } from './units.ts';

const SORTER_FOLDER = /^(kilosort|phy|ks\d|sorter_output|sorting|suite2p)/i;
const PLANE_FOLDER = /^(plane\d+|combined)$/;
const TABLE_FILE = /\.([ct]sv|pqt|parquet|xlsx)$/i;
const UNITS_TABLE = /^cluster|metrics|^(units?|neurons?|cells?|rois?)(_(info|table|labels?|areas?))?$/;
const MAX_TABLE_BYTES = 2 ** 28;

/** What a sorter's own files hold. */
export interface Sorting {
  /** The folder that was opened. */
  top: string;
  /** The sorter's folder, at or under `top`. */
  folder: string;
  ids: string[];
  columns: UnitColumn[];
  /** The paths of its own tables, which are not read again. */
  ownTables?: string[];
}

/** The folder that is named for the sorter: for one of suite2p's planes, that above it. */
const sorterFolder = (folder: string): string =>
  PLANE_FOLDER.test(basename(folder)) ? dirname(folder) : folder;

/** From the sorting up to what was opened, or to the recording that a sorter's folder lies in. */
function foldersAround({ top, folder }: Sorting): string[] {
  const own = sorterFolder(folder);
  const last = SORTER_FOLDER.test(basename(own)) ? dirname(own) : own;
  const around = [folder];
  for (let at = folder; at.length > Math.min(top.length, last.length);) around.push((at = dirname(at)));
  return around;
}

/** A table's columns, each listed in the inventory. null where the file is not read. */
export async function readListedTable(path: string, reading: Reading): Promise<Variable[] | null> {
  const { inventory } = reading;
  const [file, size] = [fileNamed(path), fileSize(path)];
  if (size > 0 && size < MAX_TABLE_BYTES && inventory.roleOf(file) !== 'unused')
    return admit(await readLoose(path), reading);
  inventory.skipFile(
    file,
    size > 0 ? 'It holds 256 MiB or more, which is the limit for such a table.' : 'It is empty.',
  );
  return null;
}

/** A file of any other kind or name is read where the user gave it, or its lone array, a role. */
const isWanted = (path: string, { inventory }: Reading): boolean =>
  (TABLE_FILE.test(path) && !isNamed(stemOf(path), TRIALS, SPIKES)) ||
  (/\.(npy|txt|json|[ct]sv)$/i.test(path) &&
    !inventory.has(stemOf(path)) &&
    [fileNamed(path), arrayName(path)].some((item) => !inventory.allows(item, 'unused')));

/** All that a session takes from beside its sorting: its name, its trials, behaviour and marks, and more on its units. */
export async function readBeside(sorting: Sorting, reading: Reading): Promise<Parts> {
  const { top, ids, ownTables = [] } = sorting;
  const around = foldersAround(sorting);
  const inside = (path: string): boolean => relative(top, path).split(sep)[0] !== '..';
  const accept = (path: string): boolean =>
    inside(path) || isNamed(stemOf(path), /^(ibl_)?trials?(_table)?$/);
  const table = await chooseTrials(reading, around, undefined, accept);
  const trialsFile = reading.guesses.find(({ id }) => id === 'trials')?.value;
  const paths = around
    .filter(inside)
    .flatMap(filesIn)
    .filter((path) => path !== trialsFile && !ownTables.includes(path) && isWanted(path, reading));

  const [columns, others] = [[...sorting.columns], [] as Variable[]];
  for (const path of paths) {
    const variables = (await reading.optional(basename(path), () => readListedTable(path, reading))) ?? [];
    const describesUnits =
      isNamed(stemOf(path), UNITS_TABLE) ||
      variables.some((item) => ['area', 'quality', 'probe'].includes(reading.inventory.roleOf(item) ?? ''));
    const key = describesUnits && idColumnOf(variables, reading);
    if (key) columns.push(...joinById(variables, key, ids, reading));
    else if (!describesUnits) for (const item of variables) others.push(item);
    else reading.inventory.skip(variables, "Its table has no column of units' ids.");
  }
  const named = sorterFolder(top);
  return {
    // The name goes into reports, and a home folder is named for its user.
    name:
      SORTER_FOLDER.test(basename(named)) && dirname(named) !== homedir()
        ? `${basename(dirname(named))} ${basename(named)}`
        : basename(named),
    units: describeUnits(ids, columns, reading),
    table,
    beside: findBeside(others, reading),
  };
}
