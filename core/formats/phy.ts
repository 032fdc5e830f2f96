// Kilosort's output, before or after curation in Phy.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Session, Unit } from '../data/session.ts';
import { UserError } from '../errors.ts';
import { assemble } from './assemble.ts';
import type { ClockEvidence } from './clock.ts';
import { readLoose } from './containers.ts';
import { readDelimited } from './delimited.ts';
import { fileSize, readBytes, readRange, stemOf } from './files.ts';
import { listFolder, searchFolders, several } from './folders.ts';
import { findSeries } from './layouts/series.ts';
import { AREA, findNamed, isNamed, SORTER_LABEL, SPIKES, TRIALS } from './names.ts';
import { parseNpy } from './npy.ts';
import { qualityOfWord, unknownLabelNotes } from './quality.ts';
import type { Reading } from './reading.ts';
import { sampleOf } from './samples.ts';
import { groupSpikes } from './spike-trains.ts';
import { type Cell, isVectorShape, numbersOf } from './table.ts';
import { chooseTrials } from './trials-file.ts';
import type { Variable } from './variables.ts';

const ID_FILES = ['spike_clusters.npy', 'spike_templates.npy'];
const [OWN_TIMES, SYNCHRONISED] = ['spike_times.npy', 'spike_times_sec_adj.npy'];
const SORTER_FOLDER = /^(kilosort|phy|ks\d|sorter_output|sorting)/i;
const MAX_PARAMS_BYTES = 2 ** 20;
const MAX_BEHAVIOUR_BYTES = 2 ** 28;

export const isPhyFolder = (folder: string): boolean =>
  existsSync(join(folder, OWN_TIMES)) &&
  [...ID_FILES, 'params.py'].some((name) => existsSync(join(folder, name)));

/** params.py is Python, and is only ever searched as text. */
function readSampleRate(folder: string): ClockEvidence['sampleRate'] {
  const path = join(folder, 'params.py');
  const text = existsSync(path) ? readRange(path, 0, MAX_PARAMS_BYTES).toString('utf8') : '';
  const lines = [...text.matchAll(/^\ufeff?sample_rate[ \t]*=([^#;\r\n]*)/gm)];
  const hertz = Number(
    lines
      .at(-1)?.[1]
      .replace(/^\s*(np\.)?float\d*\((.*)\)\s*$/, '$2')
      .replaceAll('_', ''),
  );
  return hertz > 0 && hertz < Infinity ? { hertz, why: 'params.py says so.' } : undefined;
}

function chooseTimes(folder: string, reading: Reading): string {
  if (!existsSync(join(folder, SYNCHRONISED))) return OWN_TIMES;
  return reading.decide('spikes', {
    known: `TPrime writes ${SYNCHRONISED} on the clock of the task's events, and ${OWN_TIMES} is on the probe's own.`,
    options: [SYNCHRONISED, OWN_TIMES],
    best: SYNCHRONISED,
    settled: true,
  });
}

function readVector(path: string): ArrayLike<number> {
  const { data, shape } = parseNpy(readBytes(path), basename(path));
  if (isVectorShape(shape)) return numbersOf(data, basename(path));
  throw new UserError(
    `${basename(path)} has the shape [${shape.join(', ')}], and needs one value a spike. Sort or export again.`,
  );
}

interface LabelColumn {
  file: string;
  name: string;
  byId: Map<number, Cell>;
}

/** The columns of every cluster_*.tsv, with cluster_group first and cluster_info, a mere export, next. */
function readLabels(folder: string): LabelColumn[] {
  const rank = (file: string): number =>
    ['cluster_info', 'cluster_groups', 'cluster_group'].indexOf(stemOf(file));
  const files = listFolder(folder)
    .files.filter((file) =>
      /^cluster_(groups?|info|KSLabel|.*(area|region|location|acronym).*)\.[ct]sv$/i.test(file),
    )
    .filter((file) => fileSize(join(folder, file)) > 0)
    .sort((a, b) => rank(b) - rank(a));
  return files.flatMap((file) => {
    const table = readDelimited(join(folder, file));
    const ids = findNamed([...table], ([name]) => name, /^cluster_?id$/, /^id$/)?.[1];
    if (!ids)
      throw new UserError(
        `${file} has no column cluster_id. Save it again from Phy, or move it out of the folder.`,
      );
    const keys = numbersOf(ids, `cluster_id in ${file}`);
    return [...table].map(([name, column]) => ({
      file,
      name,
      byId: new Map(Array.from(keys, (id, row) => [id, column[row]])),
    }));
  });
}

function describeUnits(folder: string, ids: number[], reading: Reading): Unit[] {
  const columns = readLabels(folder);
  // Kilosort's own cluster_group.tsv is a copy of its labels. Only a column named "group" comes from Phy.
  const sources = [/^group$/, SORTER_LABEL].flatMap((pattern) =>
    columns.filter(({ name }) => isNamed(name, pattern)),
  );
  const origins = ids.map((id) => sources.find(({ byId }) => qualityOfWord(byId.get(id))));
  for (const source of new Set(origins)) {
    const count = origins.filter((origin) => origin === source).length;
    if (!source) reading.notes.push(`Units with no quality label: ${count}.`);
    else
      reading.notes.push(
        `The quality of ${count} units is ${isNamed(source.name, SORTER_LABEL) ? "Kilosort's own label" : 'the label given in Phy'} (${source.name} in ${source.file}).`,
      );
  }
  for (const { file, byId } of sources) reading.notes.push(...unknownLabelNotes(file, [...byId.values()]));
  const areas = findNamed(columns, ({ name }) => name, AREA)?.byId;
  return ids.map((id, unit) => ({
    id: String(id),
    probe: null,
    area: String(areas?.get(id) ?? '') || null,
    quality: qualityOfWord(origins[unit]?.byId.get(id)),
  }));
}

async function readTablesIn(folders: string[], reading: Reading): Promise<Variable[]> {
  const paths = folders
    .flatMap((folder) => listFolder(folder).files.map((name) => join(folder, name)))
    .filter((path) => /\.([ct]sv|pqt|parquet)$/i.test(path) && fileSize(path) < MAX_BEHAVIOUR_BYTES)
    .filter(
      (path) => ![/^cluster|metrics/, TRIALS, SPIKES].some((pattern) => isNamed(stemOf(path), pattern)),
    );
  const variables: Variable[] = [];
  for (const path of paths)
    variables.push(...((await reading.optional(basename(path), () => readLoose(path))) ?? []));
  return variables;
}

/** Reads the one sorting at or under a folder. null where there is none. */
export async function readPhy(top: string, reading: Reading): Promise<Session | null> {
  const found = isPhyFolder(top) ? [top] : searchFolders(top).filter(isPhyFolder);
  if (found.length > 1) throw several(top, 'sortings, each on a clock of its own', found);
  const [folder] = found;
  if (!folder) return null;
  const idFile = ID_FILES.find((name) => existsSync(join(folder, name)));
  if (!idFile)
    throw new UserError(`${folder} lacks ${ID_FILES.join(' and ')}. Copy the sorter's whole output.`);
  if (idFile !== ID_FILES[0])
    reading.notes.push(`There is no ${ID_FILES[0]}, so units are Kilosort's templates, uncurated.`);

  const timeFile = chooseTimes(folder, reading);
  const times = readVector(join(folder, timeFile));
  reading.progress(0.3);
  const clusters = readVector(join(folder, idFile));
  reading.progress(0.5);
  if (times.length !== clusters.length) {
    throw new UserError(
      `${timeFile} has ${times.length} spikes, but ${idFile} has ${clusters.length}. They come from different sortings: copy the folder again.`,
    );
  }
  const { ids, trains, skipped } = groupSpikes(times, clusters, idFile);
  if (skipped > 0) reading.notes.push(`Spikes with no time or no unit were left out: ${skipped}.`);

  // From the sorting up to what was opened, or to the recording that a sorter's folder lies in.
  const around = [folder];
  for (
    let at = folder;
    at !== dirname(at) &&
    (relative(at, top).startsWith('..') || (at === folder && SORTER_FOLDER.test(basename(at))));
  ) {
    around.push((at = dirname(at)));
    if (!at.startsWith(top)) break;
  }
  const inside = (path: string): boolean => !relative(top, path).startsWith('..');
  const table = await chooseTrials(
    reading,
    around,
    undefined,
    (path) => inside(path) || isNamed(stemOf(path), /^(ibl_)?trials?(_table)?$/),
  );
  const tables = await readTablesIn(around.filter(inside), reading);
  return assemble(reading, {
    name: SORTER_FOLDER.test(basename(top)) ? `${basename(dirname(top))} ${basename(top)}` : basename(top),
    units: describeUnits(folder, ids, reading),
    trains,
    spikeUnit:
      timeFile === SYNCHRONISED
        ? { unit: 's', why: `${SYNCHRONISED} holds seconds.` }
        : sampleOf(times).every(Number.isInteger)
          ? { unit: 'samples', why: "Kilosort's times are samples." }
          : undefined,
    sampleRate: readSampleRate(folder),
    table,
    behaviour: (scales, end) => findSeries(tables, scales, end, reading),
  });
}
