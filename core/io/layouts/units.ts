// Each unit's id, area, quality and probe, from the columns beside the spikes.
import { NONE } from '../../data/source/guesses.ts';
import type { Unit } from '../../data/session/session.ts';
import { UserError } from '../../errors.ts';
import { groupBy } from '../../numerics/lists.ts';
import { AREA, isNamed, PROBE, SITE, TRIALS, UNIT_ID, UNITS } from '../names.ts';
import { sizeOf } from '../containers/npy.ts';
import { mayTellQuality, readQualities, type UnitColumn } from '../units/quality.ts';
import type { Reading } from '../reading.ts';
import { isIndex, plays } from '../roles.ts';
import { type Cell, cellsOf } from '../containers/table.ts';
import { columnOf, isColumn, once, type Variable } from '../containers/variables.ts';
import { isRange, joinRows, keyColumn } from './join.ts';
import type { UnitsFound } from './spikes.ts';

/** Columns of one length in one struct or table. */
type UnitTable = Variable[];

const ID = /^(ids?|names?)$/;

const sizeOfItem = ({ value }: Variable): number => sizeOf(value.shape);
const cellsIn = ({ value }: Variable): Cell[] => cellsOf(columnOf(value));
const text = (cell: Cell | undefined): string | null =>
  cell === null || cell === undefined || cell === '' ? null : String(cell);

/** The spikes' own ids; or else a list of as many ids, nearest the spikes first; or else their places. */
function findIds(
  spikes: UnitsFound,
  count: number,
  tables: UnitTable[],
  reading: Reading,
): Cell[] | undefined {
  if (spikes.ids) return spikes.ids;
  const isOwn = ([{ group }]: UnitTable): boolean => group === spikes.used[0].group;
  for (const table of [...tables.filter(isOwn), ...tables]) {
    if (sizeOfItem(table[0]) !== count) continue;
    // FieldTrip calls a unit's name its label.
    const [column] = reading.inventory.withRole(
      'unit',
      table,
      UNIT_ID,
      ID,
      /^(channel|roi)_?names$/,
      ...(isOwn(table) && count > 3 ? [/^label$/] : []),
    );
    const ids = column && cellsIn(column);
    if (!ids || new Set(ids).size < count) continue;
    // In a file of its own, a table that is sorted by something else need not be in the order of the spikes.
    if (
      column.file !== spikes.used[0].file &&
      !isRange(ids) &&
      isRange(ids.toSorted((a, b) => Number(a) - Number(b)))
    ) {
      const answer = reading.decide('unitRows', {
        known: `The spikes have no ids, and ${column.name} is not in order. With id, the first unit is the one with the least id. With order, it is the first row.`,
        options: ['id', 'order'],
        best: 'id',
        settled: false,
      });
      if (answer === 'id') ids.sort((a, b) => Number(a) - Number(b));
    }
    reading.inventory.use(column, 'unit');
    return ids;
  }
  return undefined;
}

/** [units] Each unit's row in a table, or −1. null where the table cannot be matched. */
function rowsIn(
  table: UnitTable,
  spikes: UnitsFound,
  ids: Cell[],
  hasIds: boolean,
  reading: Reading,
): number[] | null {
  const { inventory } = reading;
  const rows = sizeOfItem(table[0]);
  const key = keyColumn(inventory.withRole('unit', table, UNIT_ID, ID), table, ids);
  const known = new Set(key && cellsIn(key));
  // Units that are known by their place take a table of their number in order, unless it lists their very ids.
  if (!spikes.ids && !(hasIds && ids.every((id) => known.has(id))))
    return rows === ids.length ? [...ids.keys()] : null;
  if (!key && rows !== ids.length && isNamed(table[0].group, /channel|electrode/)) return null;

  // Ids may repeat across probes, and across channels or tetrodes, as in "3-1".
  let [own, keys] = [ids, key && cellsIn(key)];
  const [site] = table.filter((item) => item !== key && plays(item, 'probe', SITE));
  if (keys && site && spikes.sited) keys = cellsIn(site).map((cell, row) => `${cell}-${keys?.[row]}`);
  const [ownProbe, probe] = [spikes.unitColumns ?? [], table].map(
    (columns) => inventory.withRole('probe', columns, PROBE)[0],
  );
  if (keys && ownProbe && probe && [ids, keys].some((some) => new Set(some).size < some.length)) {
    own = cellsIn(ownProbe).map((cell, unit) => `${cell} ${ids[unit]}`);
    keys = cellsIn(probe).map((cell, row) => `${cell} ${keys?.[row]}`);
  }
  const name = table[0].group || table.find((item) => item !== key)?.name || table[0].name;
  const found = joinRows('unitRows', own, { name, rows, keys }, reading);
  if (!found) return null;
  const missing = found.filter((row) => row < 0).length;
  if (missing > 0) reading.notes.push(`Units with no row in ${name}, and so no labels from it: ${missing}.`);
  if (key && keys) {
    inventory.use(key, 'unit');
    requireOneRowEach(table, keys, found, name, reading);
  }
  return found;
}

/** Refuses a table that lists a unit twice, with labels that differ. */
function requireOneRowEach(
  table: UnitTable,
  keys: Cell[],
  rows: number[],
  name: string,
  reading: Reading,
): void {
  const rowOfKey = new Map(rows.filter((row) => row >= 0).map((row) => [keys[row], row]));
  const labels = table
    .filter((item) => plays(item, 'area', AREA) || mayTellQuality(item, reading))
    .map(cellsIn);
  const twice = keys.find((key, row) =>
    labels.some((cells) => cells[row] !== cells[rowOfKey.get(key) ?? row]),
  );
  if (twice === undefined) return;
  throw new UserError(
    `${name} lists the unit ${twice} more than once, with other labels. Keep one row for each unit of this session.`,
  );
}

/** Blackrock's and Plexon's files give each channel's unsorted spikes the unit 0, and what was marked as noise 255. */
function unsortedUnits(ids: Cell[], reading: Reading): boolean[] {
  const codes = ids.map((id) => Number(/\d+$/.exec(String(id))?.[0]));
  const isBlackrock = codes.includes(255) && codes.every((code) => code <= 16 || code === 255);
  if (!isBlackrock || reading.guesses.some(({ id }) => id === 'qualityFrom')) return [];
  const answer = reading.decide('qualityFrom', {
    known:
      "The ids are Blackrock's, where 0 is a channel's unsorted spikes and 255 is noise. Both count as noise.",
    options: ['ids', NONE],
    best: 'ids',
    settled: true,
  });
  return answer === NONE ? [] : codes.map((code) => code === 0 || code === 255);
}

/** @param firstIndex what units are numbered from, where they have no ids */
export function describeUnits(
  spikes: UnitsFound,
  count: number,
  variables: Variable[],
  firstIndex: number,
  reading: Reading,
): Unit[] {
  const { inventory } = reading;
  const columns = variables.filter(
    (item) =>
      isColumn(item.value) && (item.role || !isNamed(item.group, TRIALS) || isNamed(item.group, UNITS)),
  );
  const tables = [...groupBy(columns, (item) => `${sizeOfItem(item)} ${item.group}`).values()];
  const listed = findIds(spikes, count, tables, reading);
  const ids = listed ?? Array.from({ length: count }, (_, unit) => unit + firstIndex);

  const singles = groupBy(
    columns.filter((item) => sizeOfItem(item) === 1),
    ({ field }) => field,
  );
  /** A single value holds for all units only if no other of its name says otherwise. */
  const disputed = new Set(
    [...singles]
      .filter(([, items]) => new Set(items.map((item) => cellsIn(item)[0])).size > 1)
      .map(([field]) => field),
  );
  const ofTable = (table: UnitTable): UnitColumn[] => {
    const rows = sizeOfItem(table[0]);
    const isShared = rows === 1 && count > 1 && !table.some((item) => plays(item, 'unit', UNIT_ID));
    const matched = once(() => ({
      rows: isShared ? ids.map(() => 0) : rowsIn(table, spikes, ids, listed !== undefined, reading),
    }));
    // A lone value deep in a session's metadata is about something else, as the room is its location.
    const isRemote =
      isShared && !['', spikes.used[0].group].includes(table[0].group) && !isNamed(table[0].group, UNITS);
    return table
      .filter(
        (item) =>
          !isIndex(item) &&
          !inventory.isUsed(item) &&
          !(isShared && disputed.has(item.field) && !item.role) &&
          (item.role || !isRemote || isNamed(item.field, /area|region|probe/)),
      )
      .map((item) => ({
        ...item,
        cells() {
          const own = matched().rows;
          const cells = own && cellsIn(item);
          if (cells) return own.map((row) => cells[row] ?? null);
          const why = `Its ${rows} rows do not match the ${count} units.`;
          inventory.skip(item, why);
          if (!/label|group/i.test(item.field)) reading.notes.push(`${item.name} was not used. ${why}`);
          return undefined;
        },
      }));
  };
  const all: UnitColumn[] = [
    ...(spikes.unitColumns ?? []).map((item) => ({ ...item, cells: () => cellsIn(item) })),
    ...tables.flatMap(ofTable),
  ];
  const lone = new Set(columns.filter((item) => count > 1 && sizeOfItem(item) === 1).map(({ name }) => name));
  const labelsOf = (role: 'area' | 'probe', pattern: RegExp): Cell[] => {
    const named = inventory
      .withRole(role, all, pattern)
      .toSorted((a, b) => Number(lone.has(a.name)) - Number(lone.has(b.name)));
    for (const column of named) {
      const cells = column.cells();
      if (!cells) continue;
      inventory.use(column, role);
      for (const other of named) inventory.skip(other, `The ${role} is from ${column.name}.`);
      return cells;
    }
    return [];
  };
  const [areas, probes] = [labelsOf('area', AREA), labelsOf('probe', PROBE)];
  const qualities = readQualities(all, count, reading);
  const unsorted = qualities.some(Boolean) ? [] : unsortedUnits(ids, reading);
  return ids.map((id, unit) => ({
    id: String(id),
    probe: text(probes[unit]),
    area: text(areas[unit]),
    quality: unsorted[unit] ? 'noise' : qualities[unit],
  }));
}
