// Klusters' and NeuroScope's files: for each group of electrodes, BASE.res.N has spike times and BASE.clu.N their clusters.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Session, UnitQuality } from '../../data/session/session.ts';
import { UserError } from '../../errors.ts';
import { groupBy } from '../../numerics/lists.ts';
import { assemble } from '../assemble.ts';
import { textInFile } from '../containers/delimited-rows.ts';
import { readDelimitedOrMatrix } from '../containers/delimited.ts';
import { damaged, fileSize, readRange } from '../disk/files.ts';
import { listFolder } from '../disk/folders.ts';
import { fileNamed } from '../inventory.ts';
import { listNames } from '../names.ts';
import type { Reading } from '../reading.ts';
import { checkUnitCount, groupSpikes, type SpikeTrains } from '../units/spike-trains.ts';
import { readBeside } from './beside.ts';
import { findSortingUnlessFile, rateOf, requireSameSpikes } from './folder.ts';

const SPIKE_FILE = /^(.+)\.(?:res|clu)(?:\.(\d+))?$/;
const OWN_FILE = /\.((res|clu|fet|spk)(\.\d+)?|xml)$/;
/** What clusters 0 and 1 hold by convention: artefacts, and the spikes that could not be isolated. */
const RESERVED: UnitQuality[] = ['noise', 'mua'];
const MAX_XML_BYTES = 2 ** 22;

/** The base name and the group's number of each file of spikes in a folder. A lone group's number may be ''. */
const spikeFiles = (folder: string): { base: string; group: string }[] =>
  listFolder(folder).files.flatMap((name) => {
    const [, base, group = ''] = SPIKE_FILE.exec(name) ?? [];
    return base ? { base, group } : [];
  });

/** Other programs write .res files too. */
const isKlustersFolder = (folder: string): boolean =>
  listFolder(folder).files.some((name) => SPIKE_FILE.test(name) && !name.endsWith('.res'));

export const isKlustersFile = (path: string): boolean =>
  OWN_FILE.test(path) && isKlustersFolder(dirname(path));

function readNumbers(path: string): Float64Array {
  if (fileSize(path) === 0) return new Float64Array(0);
  const content = readDelimitedOrMatrix(textInFile(path));
  if (content instanceof Map || content.shape[1] !== 1)
    throw damaged(basename(path), 'does not hold one number a line');
  return content.data;
}

/** null for a group that was never sorted. */
function readGroup(stem: string, group: string, { inventory, notes }: Reading): SpikeTrains | null {
  const [res, clu] = ['res', 'clu'].map((kind) => [stem, kind, group].filter(Boolean).join('.'));
  const [resName, cluName] = [basename(res), basename(clu)];
  if ([res, clu].some((path) => inventory.roleOf(fileNamed(path)) === 'unused')) return null;
  const absent = [res, clu].find((path) => !existsSync(path));
  if (absent) {
    notes.push(`Group ${group} was left out, since there is no ${basename(absent)}.`);
    return null;
  }
  const times = readNumbers(res);
  // The first line counts the clusters.
  const clusters = readNumbers(clu).subarray(1);
  requireSameSpikes([resName, times.length], [`${cluName}, after its first line,`, clusters.length]);
  const spikes = groupSpikes(times, clusters, cluName);
  if (spikes.skipped > 0)
    notes.push(`Spikes with no time or no unit were left out: ${spikes.skipped} in group ${group}.`);
  return spikes;
}

/** The text of each element of a name, in XML that does not nest them. */
const elements = (xml: string | undefined, name: string): string[] =>
  (xml ?? '')
    .split(`</${name}>`)
    .slice(0, -1)
    .map((part) => (part.split(`<${name}>`)[1] ?? '').trim());

/** The sample rate, and each unit's brain structure by its group and cluster. */
function readParameters(path: string): { hertz: number; areas: Map<string, string> } {
  const xml = existsSync(path) ? readRange(path, 0, MAX_XML_BYTES).toString('utf8') : '';
  const areas = elements(elements(xml, 'units')[0], 'unit').flatMap((unit): [string, string][] => {
    const [group, cluster, area] = ['group', 'cluster', 'structure'].map((name) => elements(unit, name)[0]);
    return area ? [[`${group}_${cluster}`, area]] : [];
  });
  // The video has a samplingRate too.
  const hertz = Number(elements(elements(xml, 'acquisitionSystem')[0], 'samplingRate')[0]);
  return { hertz, areas: new Map(areas) };
}

function chooseBase(options: string[], reading: Reading): string {
  const known = `The folder holds the files of ${listNames(options)}, each on a clock of its own.`;
  return options.length === 1 ? options[0] : reading.decide('sorting', { known, options, settled: false });
}

/** Reads the one sorting at or under a folder. null where there is none. */
export async function readKlusters(top: string, reading: Reading): Promise<Session | null> {
  const folder = findSortingUnlessFile(top, isKlustersFolder);
  if (!folder) return null;
  const bases = groupBy(spikeFiles(folder), ({ base }) => base);
  const base = chooseBase([...bases.keys()], reading);
  const groups = [...new Set(bases.get(base)?.map(({ group }) => group))].sort(
    (a, b) => Number(a) - Number(b),
  );
  const units = groups.flatMap((group, index) => {
    const spikes = readGroup(join(folder, base), group, reading);
    reading.progress((0.8 * (index + 1)) / groups.length);
    return spikes?.ids.map((cluster, unit) => ({ group, cluster, train: spikes.trains[unit] })) ?? [];
  });
  if (units.length === 0) {
    throw new UserError(
      `${folder} has no spikes in a pair of files such as ${base}.res.1 and ${base}.clu.1. Copy both.`,
    );
  }
  checkUnitCount(units.length, base);

  const { hertz, areas } = readParameters(join(folder, `${base}.xml`));
  const keys = units.map(({ group, cluster }) => `${group}_${cluster}`);
  const columns = Object.entries({
    quality: units.map(({ cluster }) => RESERVED[cluster] ?? 'good'),
    structure: keys.map((key) => areas.get(key) ?? null),
  }).flatMap(([field, cells]) =>
    cells.some(Boolean) ? { name: `clusters.${field}`, field, cells: () => cells } : [],
  );
  for (const own of columns) reading.inventory.found(own, [units.length]);
  reading.notes.push('In Klusters, cluster 0 is noise and cluster 1 is multi-unit activity.');
  const ids = groups.length > 1 ? keys : units.map(({ cluster }) => String(cluster));
  const parts = { ...(await readBeside({ top, folder, ids, columns }, reading)), name: base };
  const trains = units.map(({ train }) => train);
  const spikeUnit = { unit: 'samples', why: "Klusters' times are samples." } as const;
  return assemble(parts, { trains, spikeUnit, sampleRate: rateOf(hertz, `${base}.xml`) }, reading);
}
