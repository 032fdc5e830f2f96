// One probe's units: their spikes, quality and area.
import { basename, dirname } from 'node:path';
import type { Unit, UnitQuality } from '../../data/session.ts';
import { UserError } from '../../errors.ts';
import { allenAreas } from '../allen.ts';
import type { Progress } from '../files.ts';
import { qualityOfIblLabel, qualityOfPhyCode, qualityOfWord } from '../quality.ts';
import { groupSpikes, type SpikeTrains } from '../spike-trains.ts';
import { type Cell, cellsOf, type Column, numbersOf, type Table } from '../table.ts';
import { collectionFiles, type Sorting } from './folders.ts';
import { AlfObject, revisionNotes } from './object.ts';

const REGION_IDS = 'brainLocationIds_ccf_2017';
export const ACRONYMS = 'brainLocationAcronyms_ccf_2017';

type Objects = Record<'spikes' | 'passingSpikes' | 'clusters' | 'channels' | 'electrodeSites', AlfObject>;
type Note = (sentence: string) => void;

function openObjects({ folder, probe }: Sorting): Objects {
  const all = collectionFiles(folder);
  // A namespace on spikes and clusters marks another curation, which is read only where it is alone.
  const curations = all.filter(({ object }) => object === 'spikes').map(({ namespace }) => namespace);
  const curation = curations.includes('') ? '' : (curations[0] ?? '');
  const curated = all.filter(({ namespace }) => namespace === curation);
  const probeFiles = probe === basename(dirname(folder)) ? collectionFiles(dirname(folder)) : all;
  return {
    spikes: new AlfObject(curated, 'spikes'),
    passingSpikes: new AlfObject(all, 'passingSpikes'),
    clusters: new AlfObject(curated, 'clusters'),
    channels: new AlfObject(all, 'channels'),
    electrodeSites: new AlfObject(probeFiles, 'electrodeSites'),
  };
}

async function readSpikes(
  { spikes, passingSpikes }: Objects,
  folder: string,
  progress: Progress,
): Promise<SpikeTrains> {
  const needed = ['times', 'clusters'];
  const absent = needed.filter((attribute) => !spikes.attributes.includes(attribute));
  const passing = absent.length > 0 ? await passingSpikes.table('table', needed) : null;
  const [times, clusters] = await Promise.all(
    needed.map((name) => (passing ? passing.get(name) : spikes.column(name))),
  );
  if (!times || !clusters) {
    const names = absent.map((attribute) => `spikes.${attribute}.npy`).join(' and ');
    throw new UserError(`${folder} lacks ${names}, or has it empty. Download the session's spikes again.`);
  }
  progress(0.5);
  return groupSpikes(
    numbersOf(times, 'spikes.times'),
    numbersOf(clusters, 'spikes.clusters'),
    'spikes.clusters',
  );
}

/** The column's cell at each row. A row that is no whole number, or is negative, is a missing one. */
function pick(column: Column, rows: number[], name: string): Cell[] {
  const beyond = rows.find((row) => row >= column.length);
  if (beyond !== undefined) {
    throw new UserError(
      `${name} has ${column.length} rows, but row ${beyond} is referred to. The files may come from different sortings: download the probe's folder again.`,
    );
  }
  return cellsOf(rows.map((row) => column[row] ?? null));
}

const columnNamed = (table: Table, name: string): Column | undefined =>
  [...table].find(([key]) => key.toLowerCase().replaceAll(' ', '_') === name)?.[1];

async function readQualities(
  clusters: AlfObject,
  ids: number[],
  note: Note,
): Promise<(UnitQuality | null)[]> {
  const metrics = await clusters.table('metrics');
  const metricIds = columnNamed(metrics, 'cluster_id');
  const rowOfId = new Map(
    Array.from(numbersOf(metricIds ?? [], 'cluster_id in clusters.metrics'), (id, row) => [id, row]),
  );
  const rows = metricIds ? ids.map((id) => rowOfId.get(id) ?? NaN) : ids;
  const [label, kilosort] = ['label', 'ks2_label'].map((name) => columnNamed(metrics, name));
  if (label) {
    note('Quality is the IBL label: good passes all three tests, mua one or two, and noise none.');
    const labels = pick(numbersOf(label, 'The label in clusters.metrics'), rows, 'clusters.metrics');
    return labels.map(qualityOfIblLabel);
  }
  const phy = await clusters.numbers('_phy_annotation');
  if (phy) {
    note('Quality is the label given in Phy (clusters._phy_annotation).');
    return pick(phy, ids, 'clusters._phy_annotation').map(qualityOfPhyCode);
  }
  if (!kilosort) return ids.map(() => null);
  note("Quality is Kilosort's own label (ks2_label).");
  return pick(kilosort, rows, 'clusters.metrics').map(qualityOfWord);
}

/** The region of each row, as acronyms or as Allen ids. */
async function regionsOf(object: AlfObject): Promise<Column | undefined> {
  // Read for its rows alone: a table of regions with a row too many would shift every area.
  await object.column('localCoordinates', 'sitePositions');
  return (
    (await object.column(ACRONYMS, 'acronym', 'acronyms', REGION_IDS)) ??
    columnNamed(await object.table('brainLocation'), 'allen_ontology')
  );
}

async function readRegions({ clusters, channels, electrodeSites }: Objects, ids: number[]): Promise<Cell[]> {
  // peakChannel, in Steinmetz et al.'s layout, counts from 1.
  const [attribute, first] = clusters.attributes.includes('channels') ? ['channels', 0] : ['peakChannel', 1];
  const peaks = await clusters.numbers(attribute);
  const sites = await regionsOf(electrodeSites);
  const regions = sites ?? (await regionsOf(channels));
  if (!peaks || !regions) {
    const own = await regionsOf(clusters);
    return own ? pick(own, ids, "The clusters' table of regions") : ids.map(() => null);
  }
  const follow = (column: Column, rows: number[], name: string): number[] =>
    pick(column, rows, name).map((row) => Number(row ?? NaN));
  let rows = follow(peaks, ids, `clusters.${attribute}`).map((row) => row - first);
  // A sorter may have dropped some channels, and then their rows are not the sites' rows.
  const siteOfChannel = sites && (await channels.numbers('rawInd'));
  if (siteOfChannel && siteOfChannel.length !== sites.length)
    rows = follow(siteOfChannel, rows, 'channels.rawInd');
  return pick(regions, rows, "The channels' table of regions");
}

export async function readUnits(
  sorting: Sorting,
  notes: string[],
  progress: Progress,
): Promise<{ units: Unit[]; spikes: Float64Array[] }> {
  const { folder, probe, others } = sorting;
  const prefix = probe === null ? '' : `${probe}: `;
  const note: Note = (sentence) => notes.push(prefix + sentence);
  if (others.length > 0) {
    note(
      `The sorting in ${basename(folder)} was read, not that in ${others.map((other) => basename(other)).join(' or ')}.`,
    );
  }
  const objects = openObjects(sorting);
  const { ids, trains, skipped } = await readSpikes(objects, folder, progress);
  progress(1);
  if (skipped > 0) note(`Spikes with no time or no unit were left out: ${skipped}.`);
  const goodOnly = objects.passingSpikes.used.length > 0;
  if (goodOnly) note("Only good units' spikes were downloaded (passingSpikes).");
  const qualities = await readQualities(objects.clusters, ids, note);
  const areas = allenAreas(await readRegions(objects, ids), folder, note);
  // Steinmetz et al.'s layout has all probes in one folder.
  const probeColumn = probe === null ? await objects.clusters.column('probes') : undefined;
  const probes = probeColumn && pick(probeColumn, ids, 'clusters.probes');
  notes.push(...revisionNotes(Object.values(objects), prefix));
  const units = ids.map((id, unit) => ({
    id: String(id),
    probe: probes ? `probe${String(probes[unit]).padStart(2, '0')}` : probe,
    area: areas[unit],
    quality: qualities[unit] ?? (goodOnly ? 'good' : null),
  }));
  return { units, spikes: trains };
}
