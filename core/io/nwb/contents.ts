// What an NWB file holds, as tables and series, each listed in the inventory. No values are read here.
import { groupBy } from '../../numerics/lists.ts';
import { type Entry, walk } from '../containers/hdf5-walk.ts';
import { child, Group, groupIn, type Hdf5, identityOf, shapeOf, wordOf } from '../containers/hdf5.ts';
import { namedByPath } from '../inventory.ts';
import { listNames } from '../names.ts';
import type { Reading } from '../reading.ts';
import { NwbSeries } from './series.ts';
import { NwbTable } from './table.ts';

export const ELECTRODES = 'general/extracellular_ephys/electrodes';

export interface NwbContents extends Hdf5 {
  /** By their identity, to which a DynamicTableRegion refers. */
  tables: Map<string, NwbTable>;
  series: NwbSeries[];
  /** The electrode groups, by their identity. */
  electrodeGroups: Map<string, { name: string; location: string }>;
  /** The links that lead nowhere, by their paths, each with a sentence that says why. */
  broken: Map<string, string>;
}

function kindOf(group: Group, way: string[]): 'table' | 'series' | undefined {
  const keys = way.length > 0 ? group.keys() : [];
  const has = (...names: string[]): boolean => names.some((name) => keys.includes(name));
  const isDataset = (name: string): boolean => has(name) && !(child(group, name) instanceof Group);
  if ('colnames' in group.attrs || ['id', 'spike_times_index', 'start_time'].some(isDataset)) return 'table';
  return ['timestamps', 'starting_time'].some(isDataset) ? 'series' : undefined;
}

/** The paths that NWB gives a meaning, by the identity of what they lead to. They may be links. */
function standardPaths({ root }: Hdf5): Map<string, string> {
  const intervals = groupIn(root, 'intervals')?.keys() ?? [];
  const paths = [...intervals.map((name) => `intervals/${name}`), 'intervals/trials', 'units', ELECTRODES];
  return new Map(
    paths.flatMap((path) => {
      const group = groupIn(root, path);
      return group ? [[identityOf(group), path]] : [];
    }),
  );
}

/** Lists what is neither a table nor a series. The file's description of itself is no variable. */
function listOther(entry: Entry, { inventory }: Reading): void {
  const item = namedByPath(entry.way.join('/'));
  const isData = entry.way.length > 1 && entry.way[0] !== 'general';
  if (entry.kind === 'dataset' && isData && shapeOf(entry.dataset).length > 0) {
    inventory.found(item, shapeOf(entry.dataset));
    inventory.skip(item, 'It is in no table, and has no times.');
  } else if (entry.kind === 'broken' || (entry.kind === 'passed' && isData)) {
    inventory.skip(item, entry.reason);
  }
}

export function listContents(hdf5: Hdf5, reading: Reading): NwbContents {
  const { inventory } = reading;
  const contents: NwbContents = {
    ...hdf5,
    tables: new Map(),
    series: [],
    electrodeGroups: new Map(),
    broken: new Map(),
  };
  const standard = standardPaths(hdf5);
  const entries = walk(hdf5, (group, way) => way[0] !== 'specifications' && !kindOf(group, way));
  const types = new Map<string, string>();
  const tables: { group: Group; path: string }[] = [];
  for (const entry of entries) {
    const path = entry.way.join('/');
    if (entry.kind === 'broken') contents.broken.set(path, entry.reason);
    if (entry.kind !== 'group') continue;
    const { group, way } = entry;
    const [kind, parent] = [kindOf(group, way), way.slice(0, -1).join('/')];
    types.set(path, wordOf(group, 'neurodata_type'));
    if (kind === 'table') tables.push({ group, path: standard.get(identityOf(group)) ?? path });
    else if (kind === 'series') contents.series.push(new NwbSeries(group, path, types.get(parent)));
    else if (parent === 'general/extracellular_ephys') {
      const location = wordOf(group, 'location');
      contents.electrodeGroups.set(identityOf(group), { name: namedByPath(path).field, location });
    }
  }

  const standardOnes = new Set(standard.values());
  const sharers = groupBy(
    [...tables.map(({ path }) => path), ...contents.series.map(({ name }) => name)],
    (path) => namedByPath(path).field,
  );
  for (const { group, path } of tables) {
    const { field } = namedByPath(path);
    const isAlone = standardOnes.has(path) || sharers.get(field)?.length === 1;
    const table = new NwbTable(group, path, isAlone ? field : path);
    contents.tables.set(identityOf(group), table);
    inventory.found(table, [table.rows]);
    for (const column of table.columns) inventory.found(column, shapeOf(column.dataset));
    for (const other of table.others) {
      inventory.skip(other, other.reason);
      if (other.broken) contents.broken.set(`${path}/${other.field}`, other.reason);
    }
  }
  for (const series of contents.series) inventory.found(series, series.data ? shapeOf(series.data) : []);
  for (const entry of entries)
    if (entry.kind !== 'passed' || !standardOnes.has(entry.way.join('/'))) listOther(entry, reading);

  // The raw recording is often left behind, and is not missed.
  const missed = [...contents.broken].filter(([path]) => !/^(acquisition|general\/devices)/.test(path));
  for (const [reason, links] of groupBy(missed, (link) => link[1]))
    reading.notes.push(`${listNames(links.map(([path]) => path))} could not be read. ${reason}`);
  return contents;
}

export const tableAt = ({ tables }: NwbContents, path: string): NwbTable | undefined =>
  [...tables.values()].find((table) => table.path === path);
