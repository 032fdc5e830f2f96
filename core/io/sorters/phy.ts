// Kilosort's output, before or after curation in Phy.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Session } from '../../data/session/session.ts';
import { sampleOf } from '../../data/values.ts';
import { UserError } from '../../errors.ts';
import { assemble } from '../assemble.ts';
import type { ClockEvidence, Stated } from '../clock.ts';
import { readNpy } from '../containers/npy.ts';
import { isVectorShape, numbersOf } from '../containers/table.ts';
import { columnOf } from '../containers/variables.ts';
import { readRange, stemOf } from '../disk/files.ts';
import { filesIn } from '../disk/folders.ts';
import { isNamed, SORTER_LABEL } from '../names.ts';
import type { Reading } from '../reading.ts';
import { qualityOfWord } from '../units/quality-labels.ts';
import type { UnitColumn } from '../units/quality.ts';
import { groupSpikes } from '../units/spike-trains.ts';
import { readBeside, readListedTable } from './beside.ts';
import { arrayName, findSorting, npyFiles, rateOf, requireSameSpikes } from './folder.ts';
import { idColumnOf, joinById } from './units.ts';

const ID_FILES = ['spike_clusters.npy', 'spike_templates.npy'];
const [OWN_TIMES, SYNCHRONISED] = ['spike_times.npy', 'spike_times_sec_adj.npy'];
const OWN_FILE =
  /^(params\.py|phy\.log|cluster_\w+\.[ct]sv|(amplitudes|ops|(spike|channel|pc|whitening|similar)_\w+|template\w+)\.npy)$/;
/** The tables of labels that Phy and Kilosort write. Phy's own comes last, after cluster_info, a mere export. */
const LABEL_TABLES = ['cluster_KSLabel', 'cluster_info', 'cluster_groups', 'cluster_group'];
/** Phy leaves one of these wherever it was used. */
const TRACES_OF_PHY = ['cluster_info.tsv', 'phy.log', '.phy'];
const MAX_PARAMS_BYTES = 2 ** 20;
/** Unsigned times from here on are negative ones that wrapped around. */
const WRAPPED = 2 ** 63;

const isPhyFolder = (folder: string): boolean =>
  existsSync(join(folder, OWN_TIMES)) &&
  [...ID_FILES, 'params.py'].some((name) => existsSync(join(folder, name)));

export const isPhyFile = (path: string): boolean =>
  OWN_FILE.test(basename(path)) && isPhyFolder(dirname(path));

/** params.py is Python, and is only ever searched as text. */
function readSampleRate(folder: string): ClockEvidence['sampleRate'] {
  const path = join(folder, 'params.py');
  const text = existsSync(path) ? readRange(path, 0, MAX_PARAMS_BYTES).toString('utf8') : '';
  const lines = [...text.matchAll(/^\ufeff?sample_rate[ \t]*=([^#;\r\n]*)/gm)];
  const stated = lines.at(-1)?.[1].replace(/^\s*(np\.)?float\d*\((.*)\)\s*$/, '$2');
  return rateOf(Number(stated?.replaceAll('_', '')), 'params.py');
}

/** The file to which the user gave a role, or else the first of `usual` that is there and has no other. */
function fileWithRole(
  role: 'spikes' | 'unit',
  folder: string,
  usual: string[],
  { inventory }: Reading,
): string[] {
  const files = npyFiles(folder).map((path) => basename(path));
  const given = files.filter((file) => inventory.roleOf(arrayName(file)) === role);
  return given.length > 0
    ? given
    : usual.filter((file) => files.includes(file) && !inventory.roleOf(arrayName(file)));
}

function chooseTimes(folder: string, reading: Reading): string {
  const files = fileWithRole('spikes', folder, [SYNCHRONISED, OWN_TIMES], reading);
  if (files.length < 2) return files[0] ?? OWN_TIMES;
  const known = `TPrime writes ${SYNCHRONISED} on the clock of the task's events, and ${OWN_TIMES} is on the probe's own.`;
  return reading.decide('spikes', { known, options: files });
}

function readVector(path: string, role: 'spikes' | 'unit', { inventory }: Reading): ArrayLike<number> {
  const { data, shape } = readNpy(path);
  inventory.found(arrayName(path), shape);
  inventory.use(arrayName(path), role);
  if (isVectorShape(shape)) return numbersOf(data, basename(path));
  throw new UserError(
    `${basename(path)} has the shape [${shape.join(', ')}], and needs one value a spike. Sort or export again.`,
  );
}

/** Kilosort can put a spike a few samples before 0. Makes each such time NaN where it wrapped around, and counts them. */
function dropWrapped(times: ArrayLike<number>): number {
  let count = 0;
  if (times instanceof Float64Array) {
    for (let i = 0; i < times.length; i++) if (times[i] >= WRAPPED) [times[i], count] = [NaN, count + 1];
  }
  return count;
}

const labelTables = (folder: string): string[] =>
  filesIn(folder)
    .filter((file) => /\.[ct]sv$/.test(file) && LABEL_TABLES.includes(stemOf(file)))
    .sort((a, b) => LABEL_TABLES.indexOf(stemOf(b)) - LABEL_TABLES.indexOf(stemOf(a)));

async function readLabels(folder: string, ids: string[], reading: Reading): Promise<UnitColumn[]> {
  const columns: UnitColumn[] = [];
  for (const path of labelTables(folder)) {
    const table = await readListedTable(path, reading);
    if (!table) continue;
    const key = idColumnOf(table, reading);
    if (!key) {
      throw new UserError(
        `${basename(path)} has no column cluster_id. Save it again from Phy, or move it out of the folder.`,
      );
    }
    numbersOf(columnOf(key.value), `${key.field} in ${basename(path)}`);
    columns.push(...joinById(table, key, ids, reading));
  }
  // The Allen Institute's ecephys pipeline writes a group of good or noise for every unit, before anyone has looked.
  const isUncurated =
    !TRACES_OF_PHY.some((name) => existsSync(join(folder, name))) &&
    columns.some(({ field, cells }) => isNamed(field, SORTER_LABEL) && cells()?.every(qualityOfWord));
  const isScreen = ({ field, cells }: UnitColumn): boolean =>
    field === 'group' && (cells() ?? []).every((cell) => cell === 'good' || cell === 'noise');
  return columns.map((column) => ({ ...column, screensNoise: isUncurated && isScreen(column) }));
}

/** Reads the one sorting at or under a folder. null where there is none. */
export async function readPhy(top: string, reading: Reading): Promise<Session | null> {
  const folder = findSorting(top, isPhyFolder);
  if (!folder) return null;
  const [idFile] = fileWithRole('unit', folder, ID_FILES, reading);
  if (!idFile)
    throw new UserError(`${folder} lacks ${ID_FILES.join(' and ')}. Copy the sorter's whole output.`);
  if (idFile === ID_FILES[1])
    reading.notes.push(`The units are Kilosort's templates (${idFile}), uncurated.`);

  const timeFile = chooseTimes(folder, reading);
  const times = readVector(join(folder, timeFile), 'spikes', reading);
  reading.progress(0.3);
  const clusters = readVector(join(folder, idFile), 'unit', reading);
  reading.progress(0.5);
  requireSameSpikes([timeFile, times.length], [idFile, clusters.length]);
  const early = dropWrapped(times);
  const grouped = groupSpikes(times, clusters, idFile);
  if (early > 0) reading.notes.push(`Spikes before the recording's first sample were left out: ${early}.`);
  if (grouped.skipped > early)
    reading.notes.push(`Spikes with no time or no unit were left out: ${grouped.skipped - early}.`);

  const ids = grouped.ids.map(String);
  const columns = await readLabels(folder, ids, reading);
  const parts = await readBeside({ top, folder, ids, columns, ownTables: labelTables(folder) }, reading);
  const spikeUnit: Stated | undefined =
    timeFile === SYNCHRONISED
      ? { unit: 's', why: `${SYNCHRONISED} holds seconds.` }
      : sampleOf(times).every(Number.isInteger)
        ? { unit: 'samples', why: "Kilosort's times are samples." }
        : undefined;
  return assemble(parts, { trains: grouped.trains, spikeUnit, sampleRate: readSampleRate(folder) }, reading);
}
