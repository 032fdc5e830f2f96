// Which electrodes each sorted unit lies on.
import { NONE } from '../../data/source/guesses.ts';
import { groupBy } from '../../numerics/lists.ts';
import { attribute, targetOf } from '../containers/hdf5.ts';
import { isNamed } from '../names.ts';
import type { Reading } from '../reading.ts';
import { type Cell, cellsOf } from '../containers/table.ts';
import type { NwbContents } from './contents.ts';
import type { NwbColumn, NwbTable } from './table.ts';

const PEAK = /^(peak|max|main|best|primary|extremum)_/;
const ELECTRODE_ID = /^((peak|max|main|best|primary|extremum)_(channel|electrode)|electrode)_id$/;
const ELECTRODE_NUMBER = /^((peak|max)_)?electrodes?$/;

/** [units] rows of the electrodes' table. */
type Rows = number[][];

/** Finds the units' electrodes from the columns that the user gave no role. */
class Linker {
  readonly #units: NwbTable;
  readonly #electrodes: NwbTable;
  readonly #reading: Reading;
  readonly #rowOfId: Map<Cell, number>;

  constructor(units: NwbTable, electrodes: NwbTable, reading: Reading) {
    [this.#units, this.#electrodes, this.#reading] = [units, electrodes, reading];
    this.#rowOfId = new Map(this.#cells('id').map((id, row) => [id, row]));
  }

  #cells(field: string): Cell[] {
    return cellsOf(this.#electrodes.values(this.#electrodes.find(field)) ?? []);
  }

  #numbers(column: NwbColumn): Rows {
    return (
      this.#units
        .lists(column)
        ?.map((cells) => cells.flatMap((cell) => (cell === null ? [] : Number(cell)))) ?? []
    );
  }

  #taken(column: NwbColumn, rows: Rows): Rows {
    this.#reading.inventory.use(column, 'other', "It gives each unit's electrodes.");
    return rows;
  }

  byId(column: NwbColumn): Rows {
    return this.#taken(
      column,
      this.#numbers(column).map((ids) => ids.map((id) => this.#rowOfId.get(id) ?? -1)),
    );
  }

  /** Nothing says what a plain `peak` counts from, so it is used only where it is among every unit's own electrodes. */
  byRegion(region: NwbColumn, peak: NwbColumn | undefined): Rows {
    const own = this.#taken(region, this.#numbers(region));
    const channels = peak ? this.#numbers(peak) : [];
    const fits = (test: (rows: number[], row: number) => boolean): number | undefined =>
      [0, 1].find((first) => own.every((rows, unit) => test(rows, channels[unit]?.[0] - first)));
    const first = fits((rows, row) => rows[0] === row) ?? fits((rows, row) => rows.includes(row));
    if (!peak || first === undefined) return own;
    return this.#taken(
      peak,
      channels.map(([channel]) => [channel - first]),
    );
  }

  /** A plain number may be an id, or count from 0 or 1. It is used only if all that fit put each unit in the same place. */
  byNumber(column: NwbColumn): Rows {
    const numbers = this.#numbers(column);
    const ways: [string, (number: number) => number | undefined][] = [
      ['ids', (number) => this.#rowOfId.get(number)],
      ['from-0', (number) => number],
      ['from-1', (number) => number - 1],
    ];
    const [locations, groups] = ['location', 'group_name'].map((field) => this.#cells(field));
    const fitting = ways
      .map(([name, rowOf]) => ({
        name,
        rows: numbers.map((own) => own.map((number) => rowOf(number) ?? -1)),
      }))
      .filter(({ rows }) =>
        rows.flat().every((row) => Number.isInteger(row) && row >= 0 && row < this.#electrodes.rows),
      );
    const places = fitting.map(({ rows }) =>
      JSON.stringify(rows.map((own) => own.map((row) => [locations[row], groups[row]]))),
    );
    const sizes = [...groupBy(groups, String).values()].map(({ length }) => length);
    const mayCountInGroup =
      sizes.length > 1 && numbers.flat().every((number) => sizes.some((size) => number <= size));
    const isSure = new Set(places).size === 1 && !mayCountInGroup;
    const doubt = `${column.name} is no DynamicTableRegion, and its values do not show which electrodes they mean.`;
    this.#reading.inventory.skip(column, doubt);
    if (fitting.length === 0 || numbers.length === 0) return [];
    const answer = this.#reading.decide('unitRows', {
      known: isSure
        ? `The numbers in ${column.name} fit the electrodes' table in only one way that matters.`
        : doubt,
      options: [...fitting.map(({ name }) => name), NONE],
      best: isSure ? fitting[0].name : NONE,
      settled: true,
    });
    const rows = fitting.find(({ name }) => name === answer)?.rows;
    if (!rows)
      this.#reading.notes.push(
        `The units were not matched to electrodes by ${column.name}. --unit-rows changes that.`,
      );
    return rows ? this.#taken(column, rows) : [];
  }
}

/** Each unit's rows of the electrodes' table: its peak channel's, or else all its own. Empty where the file does not say. */
export function electrodeRows(
  units: NwbTable,
  electrodes: NwbTable,
  { tables }: NwbContents,
  reading: Reading,
): Rows {
  const linker = new Linker(units, electrodes, reading);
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
  if (ids && (!region || ids.field === 'peak_channel_id')) return linker.byId(ids);
  if (region) return linker.byRegion(region, plain(/^(peak|max)_(channel|electrode)$/));
  return numbers ? linker.byNumber(numbers) : [];
}
