// The columns that describe sorted units. Every lab keeps them in another place.
import { contentOf, identityOf, type Reference, shapeOf } from '../containers/hdf5.ts';
import { AREA, isNamed, PROBE } from '../names.ts';
import type { UnitColumn } from '../units/quality.ts';
import type { Reading } from '../reading.ts';
import { type Cell, cellsOf } from '../containers/table.ts';
import { once } from '../containers/variables.ts';
import { ELECTRODES, type NwbContents, tableAt } from './contents.ts';
import { electrodeRows } from './electrodes.ts';
import { type Described, labelOf } from './labels.ts';
import type { NwbColumn, NwbTable } from './table.ts';

const AREA_ID = /^(brain_|allen_|ccf_|ecephys_)?(area|region|structure|allen|ccf|atlas)_ids?$/;
/** NeuroConv and SpikeInterface keep the sorter's ids under these names, and number the rows in `id`. */
const SORTER_IDS = [/^unit_name$/, /^original_cluster_id$/, /^(unit|cluster|neuron|cell)_?(id|name)$/];

function commonest(cells: Cell[]): Cell {
  const counts = new Map<Cell, number>();
  for (const cell of cells) if (labelOf(cell) !== null) counts.set(cell, (counts.get(cell) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? null;
}

/** Each row's cell. For a reference to an electrode group, it is the group's `part`. */
function cellsIn(
  table: NwbTable,
  column: NwbColumn,
  { hdf5, electrodeGroups }: NwbContents,
  part: 'name' | 'location' = 'name',
): Cell[] | undefined {
  const { dataset } = column;
  if (contentOf(dataset) === 'references') {
    return shapeOf(dataset)[0] === table.rows
      ? hdf5
          .items<Reference>(dataset)
          .map((item) => electrodeGroups.get(identityOf(dataset, item))?.[part] ?? null)
      : undefined;
  }
  const values = table.values(column);
  return values && cellsOf(values);
}

const countsRows = (ids: Cell[]): boolean =>
  [0, 1].some((first) => ids.every((id, row) => id === row + first));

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
  if (electrodes) {
    const { inventory } = reading;
    if (rows.length > 0) inventory.use(electrodes, 'other', "It describes the units' electrodes.");
    else
      for (const item of [electrodes, ...sites])
        inventory.skip(item, 'Nothing says which electrodes the units are on.');
  }
  const group = units.find('electrode_group');
  const places: UnitColumn[] = [];
  if (group) {
    const cells = (): Cell[] | undefined => cellsIn(units, group, contents, 'location');
    places.push({ name: `${group.name}.location`, field: 'location', cells });
    reading.inventory.found(places[0], [units.rows]);
  }

  const named = (columns: UnitColumn[], pattern: RegExp): UnitColumn[] =>
    columns.filter(({ field }) => isNamed(field, pattern));
  // A `location` in microns is no area.
  const mayBeArea = ({ cells }: UnitColumn): boolean =>
    cells()?.every((cell) => typeof cell !== 'number' || Number.isInteger(cell)) ?? false;
  const ids = named(own, /^id$/);
  const sorters = countsRows(ids[0]?.cells() ?? [])
    ? SORTER_IDS.flatMap((pattern) => named(own, pattern))
    : [];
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
