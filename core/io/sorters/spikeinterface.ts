// A sorting as SpikeInterface saves it: a folder of spikes.npy or of sorting_cached.npz, with its units' properties.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import type { Session } from '../../data/session/session.ts';
import { UserError } from '../../errors.ts';
import { assemble } from '../assemble.ts';
import { parseNpyRecords } from '../containers/npy-records.ts';
import type { Numbers } from '../containers/npy.ts';
import { namedArrays } from '../containers/npz.ts';
import { withVariables } from '../containers/open.ts';
import { damaged, readBytes, readRange } from '../disk/files.ts';
import { readVector, requireArray } from '../layouts/arrays.ts';
import type { Reading } from '../reading.ts';
import { checkUnitCount, groupSpikes } from '../units/spike-trains.ts';
import { readBeside } from './beside.ts';
import { findSortingUnlessFile, npyFiles, rateOf, requireSameSpikes } from './folder.ts';
import { arrayColumns } from './units.ts';

const [INFO, RECORDS, NPZ, PROPERTIES] = [
  'numpysorting_info.json',
  'spikes.npy',
  'sorting_cached.npz',
  'properties',
];
const OWN_FILE = /\.json$|^(spikes\.npy|sorting_cached\.npz|provenance\.(pkl|pickle))$/;
const MAX_INFO_BYTES = 2 ** 24;
const MAX_SEGMENTS = 10_000;

const sortingInfo = z.object({
  sampling_frequency: z.number().positive(),
  unit_ids: z.array(z.union([z.string(), z.number()])),
  num_segments: z.int().min(1).max(MAX_SEGMENTS),
});

/** One segment's spikes. */
interface Spikes {
  hertz: number;
  ids: string[];
  samples: ArrayLike<number>; // [spikes]
  /** [spikes] A place in `ids`; -1 for a spike of another segment. */
  units: ArrayLike<number>;
}

const isSavedSorting = (folder: string): boolean =>
  [INFO, NPZ].some((name) => existsSync(join(folder, name)));

/** The folder to search: for the folder of properties, the sorting's. */
const above = (folder: string): string =>
  basename(folder) === PROPERTIES && isSavedSorting(dirname(folder)) ? dirname(folder) : folder;

export function isSpikeInterfaceFile(path: string): boolean {
  const [folder, name] = [dirname(path), basename(path)];
  if (name === 'spikeinterface_info.json' && isSavedSorting(join(folder, 'sorting'))) return true;
  return above(folder) !== folder || (OWN_FILE.test(name) && isSavedSorting(folder));
}

/** Every segment's samples count from 0, so only one can be read. */
function chooseSegment(count: number, reading: Reading): number {
  if (count === 1) return 0;
  const options = Array.from({ length: count }, (_, segment) => `segment${segment}`);
  const known = `The sorting has ${count} segments, each on a clock of its own.`;
  return options.indexOf(reading.decide('sorting', { known, options, settled: false }));
}

function readInfo(path: string): z.infer<typeof sortingInfo> {
  const text = readRange(path, 0, MAX_INFO_BYTES).toString('utf8');
  try {
    return sortingInfo.parse(JSON.parse(text));
  } catch {
    throw damaged(INFO, 'does not give sampling_frequency, unit_ids and num_segments');
  }
}

function readRecords(folder: string, reading: Reading): Spikes {
  const info = readInfo(join(folder, INFO));
  const fields = parseNpyRecords(readBytes(join(folder, RECORDS)), RECORDS);
  for (const [field, { length }] of fields)
    reading.inventory.found({ name: `spikes.${field}`, field }, [length]);
  const read = (field: string, role: 'spikes' | 'unit' | 'other', detail?: string): Numbers => {
    const values = fields.get(field);
    if (!values) throw damaged(RECORDS, `has no field ${field}`);
    reading.inventory.use({ name: `spikes.${field}`, field }, role, detail);
    return values;
  };
  const [samples, all] = [read('sample_index', 'spikes'), read('unit_index', 'unit')];
  const segments = read('segment_index', 'other', "Each spike's segment.");
  if (segments.some((own) => !(own >= 0 && own < info.num_segments)))
    throw damaged(RECORDS, `has more segments than the ${info.num_segments} of ${INFO}`);
  const segment = chooseSegment(info.num_segments, reading);
  const units =
    info.num_segments === 1
      ? all
      : new Int32Array(all).map((unit, i) => (segments[i] === segment ? unit : -1));
  return { hertz: info.sampling_frequency, ids: info.unit_ids.map(String), samples, units };
}

function readNpz(folder: string, reading: Reading): Promise<Spikes> {
  return withVariables(join(folder, NPZ), (variables) => {
    const npz = namedArrays(variables, NPZ);
    for (const item of variables) reading.inventory.found(item, item.value.shape);
    const use = (name: string, role: 'spikes' | 'unit' | 'other', detail?: string): string => {
      requireArray(npz, name, 'the sorting again');
      reading.inventory.use({ name, field: name }, role, detail);
      return name;
    };
    const segments = npz.names.filter((name) => /^spike_indexes_seg\d+$/.test(name)).length;
    const segment = chooseSegment(Math.max(segments, 1), reading);
    const ids = Array.from<number | string, string>(npz.read(use('unit_ids', 'unit')).data, String);
    const places = new Map(ids.map((id, place) => [id, place]));
    const times = use(`spike_indexes_seg${segment}`, 'spikes');
    const labels = use(`spike_labels_seg${segment}`, 'unit');
    const samples = readVector(npz, times);
    const units = Int32Array.from<number | string>(
      npz.read(labels).data,
      (id) => places.get(String(id)) ?? ids.length,
    );
    requireSameSpikes([times, samples.length], [labels, units.length]);
    const [hertz] = readVector(npz, use('sampling_frequency', 'other', 'The sample rate.'));
    return { hertz, ids, samples, units };
  });
}

/** Reads the one sorting at or under a folder, such as a sorting analyzer's. null where there is none. */
export async function readSpikeInterface(opened: string, reading: Reading): Promise<Session | null> {
  const top = above(opened);
  const folder = findSortingUnlessFile(top, isSavedSorting);
  if (!folder) return null;
  const { hertz, ids, samples, units } = existsSync(join(folder, INFO))
    ? readRecords(folder, reading)
    : await readNpz(folder, reading);
  checkUnitCount(ids.length, basename(folder));
  const grouped = groupSpikes(samples, units, basename(folder));
  if ((grouped.ids.at(-1) ?? -1) >= ids.length) {
    throw new UserError(
      `${folder} has spikes of a unit that is not among its ${ids.length} unit_ids. Save the sorting again.`,
    );
  }
  const trains: Float64Array[] = ids.map(() => new Float64Array(0));
  grouped.ids.forEach((place, unit) => (trains[place] = grouped.trains[unit]));
  const properties = existsSync(join(folder, PROPERTIES)) ? npyFiles(join(folder, PROPERTIES)) : [];
  const columns = await arrayColumns(properties, PROPERTIES, ids.length, reading);
  const parts = await readBeside({ top, folder, ids, columns }, reading);
  const spikeUnit = { unit: 'samples', why: "SpikeInterface's times are samples." } as const;
  return assemble(parts, { trains, spikeUnit, sampleRate: rateOf(hertz, 'The sorting') }, reading);
}
