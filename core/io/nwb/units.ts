// The columns that describe sorted units, their own and their electrodes'. Every lab keeps them in another place.
import { NONE } from '../../data/source/guesses.ts';
import { isCount } from '../../data/values.ts';
import { groupBy } from '../../numerics/lists.ts';
import {
  attribute,
  contentOf,
  identityOf,
  readItems,
  type Reference,
  shapeOf,
  targetOf,
} from '../containers/hdf5.ts';
import { type Cell, cellsOf } from '../containers/table.ts';
import { once } from '../containers/variables.ts';
import { isRange, rowFinder } from '../layouts/join.ts';
import { AREA, isNamed, PROBE } from '../names.ts';
import type { Reading } from '../reading.ts';
import type { UnitColumn } from '../units/quality.ts';
import { ELECTRODES, type NwbContents, tableAt } from './contents.ts';
import { type Described, labelOf } from './labels.ts';
import type { NwbColumn, NwbTable } from './table.ts';

const AREA_ID = /^(brain_|allen_|ccf_|ecephys_)?(area|region|structure|allen|ccf|atlas)_ids?$/;
/** NeuroConv and SpikeInterface keep the sorter's ids under these names, and number the rows in `id`. */
const SORTER_IDS = [/^unit_name$/, /^original_cluster_id$/, /^(unit|cluster|neuron|cell)_?(id|name)$/];

const PEAK = /^(peak|max|main|best|primary|extremum)_/;
const ELECTRODE_ID = /^((peak|max|main|best|primary|extremum)_(channel|electrode)|electrode)_id$/;
const ELECTRODE_NUMBER = /^((peak|max)_)?electrodes?$/;

/** [units] rows of the electrodes' table. */
type Rows = number[][];

const numbersIn = (units: NwbTable, column: NwbColumn): number[][] =>
  units.lists(column)?.map((cells) => cells.flatMap((cell) => (cell === null ? [] : Number(cell)))) ?? [];

const cellsNamed = (table: NwbTable, field: string): Cell[] => cellsOf(table.values(table.find(field)) ?? []);

/** Nothing says what a plain peak channel counts from, so it is used only where it is among every unit's `own` electrodes. */
function peakRows(own: Rows, channels: number[][]): Rows | undefined {
  const fits = (test: (rows: number[], row: number) => boolean): number | undefined =>
    [0, 1].find((first) => own.every((rows, unit) => test(rows, channels[unit]?.[0] - first)));
  const first = fits((rows, row) => rows[0] === row) ?? fits((rows, row) => rows.includes(row));
  return first === undefined ? undefined : channels.map(([channel]) => [channel - first]);
}

/** A plain number may be an id, or count from 0 or 1. It is used only if all that fit put each unit in the same place. */
function numberedRows(column: NwbColumn, numbers: number[][], electrodes: NwbTable, reading: Reading): Rows {
  const ways: [string, (number: number) => number][] = [
    ['ids', rowFinder(cellsNamed(electrodes, 'id'))],
    ['from-0', (number) => number],
    ['from-1', (number) => number - 1],
  ];
  const [locations, groups] = ['location', 'group_name'].map((field) => cellsNamed(electrodes, field));
  const fitting = ways
    .map(([name, rowOf]) => ({ name, rows: numbers.map((own) => own.map(rowOf)) }))
    .filter(({ rows }) => rows.flat().every((row) => isCount(row) && row < electrodes.rows));
  const places = fitting.map(({ rows }) =>
    JSON.stringify(rows.map((own) => own.map((row) => [locations[row], groups[row]]))),
  );
  const sizes = [...groupBy(groups, String).values()].map(({ length }) => length);
  const mayCountInGroup =
    sizes.length > 1 && numbers.flat().every((number) => sizes.some((size) => number <= size));
  const isSure = new Set(places).size === 1 && !mayCountInGroup;
  const doubt = `${column.name} is no DynamicTableRegion, and its values do not show which electrodes they mean.`;
  reading.inventory.skip(column, doubt);
  if (fitting.length === 0 || numbers.length === 0) return [];
  const answer = reading.decide('unitRows', {
    known: isSure
      ? `The numbers in ${column.name} fit the electrodes' table in only one way that matters.`
      : doubt,
    options: [...fitting.map(({ name }) => name), NONE],
    best: isSure ? fitting[0].name : NONE,
  });
  const rows = fitting.find(({ name }) => name === answer)?.rows;
  if (!rows)
    reading.notes.push(
      `The units were not matched to electrodes by ${column.name}. --unit-rows changes that.`,
    );
  return rows ?? [];
}

/** Each unit's rows of the electrodes' table: its peak channel's, or else all its own. Empty where the file does not say. */
function electrodeRows(
  units: NwbTable,
  electrodes: NwbTable,
  { tables }: NwbContents,
  reading: Reading,
): Rows {
  const free = units.columns.filter((column) => !reading.inventory.roleOf(column));
  // NWB makes `electrodes` a region, so it is one in a file that gives no types.
  const isRegion = ({ field, dataset }: NwbColumn): boolean =>
    tables.get(targetOf(dataset, 'table') ?? '') === electrodes ||
    (field === 'electrodes' &&
      (attribute(dataset, 'neurodata_type') ?? 'DynamicTableRegion') === 'DynamicTableRegion');
  const regions = free.filter(isRegion);
  const plain = (pattern: RegExp): NwbColumn | undefined =>
    free.find((column) => !regions.includes(column) && isNamed(column.field, pattern));
  const region = regions.find(({ field }) => isNamed(field, PEAK)) ?? regions[0];
  const [ids, numbers] = [plain(ELECTRODE_ID), plain(ELECTRODE_NUMBER)];
  const taken = (column: NwbColumn, rows: Rows): Rows => {
    reading.inventory.use(column, 'other', "It gives each unit's electrodes.");
    return rows;
  };
  if (ids && (!region || ids.field === 'peak_channel_id')) {
    const rowOf = rowFinder(cellsNamed(electrodes, 'id'));
    return taken(
      ids,
      numbersIn(units, ids).map((own) => own.map(rowOf)),
    );
  }
  if (region) {
    const [own, peak] = [taken(region, numbersIn(units, region)), plain(/^(peak|max)_(channel|electrode)$/)];
    const peaks = peak && peakRows(own, numbersIn(units, peak));
    return peaks ? taken(peak, peaks) : own;
  }
  const rows = numbers ? numberedRows(numbers, numbersIn(units, numbers), electrodes, reading) : [];
  return numbers && rows.length > 0 ? taken(numbers, rows) : [];
}

function commonest(cells: Cell[]): Cell {
  const piles = groupBy(cells.filter(labelOf), (cell) => cell);
  return [...piles].sort((a, b) => b[1].length - a[1].length)[0]?.[0] ?? null;
}

/** Each row's cell. For a reference to an electrode group, it is the group's `part`. */
function cellsIn(
  table: NwbTable,
  column: NwbColumn,
  { electrodeGroups }: NwbContents,
  part: 'name' | 'location' = 'name',
): Cell[] | undefined {
  const { dataset } = column;
  if (contentOf(dataset) === 'references') {
    if (shapeOf(dataset)[0] !== table.rows) return undefined;
    return readItems<Reference>(dataset).map(
      (item) => electrodeGroups.get(identityOf(dataset, item))?.[part] ?? null,
    );
  }
  const values = table.values(column);
  return values && cellsOf(values);
}

export function describeUnits(units: NwbTable, contents: NwbContents, reading: Reading): Described {
  const own = units.columns.map((column): UnitColumn => ({
    ...column,
    cells: once(() => cellsIn(units, column, contents)),
  }));
  const electrodes = tableAt(contents, ELECTRODES);
  const rows = electrodes ? electrodeRows(units, electrodes, contents, reading) : [];
  const sites = (electrodes?.columns ?? []).map((column): UnitColumn => ({
    ...column,
    cells: () => {
      const cells = electrodes && rows.length > 0 ? cellsIn(electrodes, column, contents) : undefined;
      return cells && rows.map((some) => commonest(some.map((row) => cells[row] ?? null)));
    },
  }));
  const { inventory } = reading;
  if (electrodes && rows.length > 0)
    inventory.use(electrodes, 'other', "It describes the units' electrodes.");
  else if (electrodes)
    inventory.skip([electrodes, ...sites], 'Nothing says which electrodes the units are on.');
  const group = units.find('electrode_group');
  const places: UnitColumn[] = [];
  if (group) {
    const cells = (): Cell[] | undefined => cellsIn(units, group, contents, 'location');
    places.push({ name: `${group.name}.location`, field: 'location', cells });
    inventory.found(places[0], [units.rows]);
  }

  const named = (columns: UnitColumn[], pattern: RegExp): UnitColumn[] =>
    columns.filter(({ field }) => isNamed(field, pattern));
  // A `location` in microns is no area.
  const mayBeArea = ({ cells }: UnitColumn): boolean =>
    cells()?.every((cell) => typeof cell !== 'number' || Number.isInteger(cell)) ?? false;
  const ids = named(own, /^id$/);
  const sorters = isRange(ids[0]?.cells() ?? [0]) ? SORTER_IDS.flatMap((pattern) => named(own, pattern)) : [];
  return {
    count: units.rows,
    all: [...own, ...sites, ...places],
    own,
    area: [
      ...named(own, AREA).filter(mayBeArea).slice(0, 1),
      ...named(sites, /^location$/),
      ...places,
      ...named([...own, ...sites], AREA_ID),
    ],
    probe: [
      ...named(own, PROBE).slice(0, 1),
      ...named(sites, /^group_name$/),
      ...named(own, /^electrode_group$/),
    ],
    unit: [...sorters, ...ids],
  };
}
