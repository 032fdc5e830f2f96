// The brain region of each cluster, by way of its peak channel.
import type { Cell, Column } from '../containers/table.ts';
import { type AlfObject, columnNamed, pick } from './object.ts';

const REGION_IDS = 'brainLocationIds_ccf_2017';
export const ACRONYMS = 'brainLocationAcronyms_ccf_2017';
const ONTOLOGY = 'allen_ontology';

/** The region of each row, as acronyms or as Allen ids. Calling the result marks them as used. */
async function regionsOf(object: AlfObject): Promise<(() => Column) | undefined> {
  // Read for its rows alone: a table of regions with a row too many would shift every area.
  await object.column('localCoordinates', 'sitePositions');
  const attribute = [ACRONYMS, 'acronym', 'acronyms', REGION_IDS].find((name) =>
    object.attributes.includes(name),
  );
  const regions = attribute
    ? await object.column(attribute)
    : columnNamed(await object.listed('brainLocation'), ONTOLOGY);
  if (!regions) return undefined;
  return () => {
    object.use(attribute ?? 'brainLocation', 'area', '', attribute ? undefined : ONTOLOGY);
    return regions;
  };
}

export async function readRegions(
  [clusters, channels, electrodeSites]: AlfObject[],
  ids: number[],
): Promise<Cell[]> {
  // peakChannel, in Steinmetz et al.'s layout, counts from 1.
  const [attribute, first] = clusters.attributes.includes('channels') ? ['channels', 0] : ['peakChannel', 1];
  const peaks = await clusters.numbers(attribute);
  const sites = await regionsOf(electrodeSites);
  const regions = sites ?? (await regionsOf(channels));
  if (!peaks || !regions) {
    const own = await regionsOf(clusters);
    return own ? pick(own(), ids, "The clusters' table of regions") : ids.map(() => null);
  }
  const follow = (column: Column, rows: number[], name: string): number[] =>
    pick(column, rows, name).map((row) => Number(row ?? NaN));
  let rows = follow(peaks, ids, `clusters.${attribute}`).map((row) => row - first);
  clusters.use(attribute, 'other', "It leads to each unit's area.");
  // A sorter may have dropped some channels, and then their rows are not the sites' rows.
  const siteOfChannel = sites && (await channels.numbers('rawInd'));
  if (siteOfChannel && siteOfChannel.length !== regions().length) {
    rows = follow(siteOfChannel, rows, 'channels.rawInd');
    channels.use('rawInd', 'other', "It leads to each channel's site.");
  }
  return pick(regions(), rows, "The channels' table of regions");
}
