// NWB's tables: a group with `id` and a dataset for each column.
import { damaged, type Progress } from '../files.ts';
import { child, contentOf, Dataset, datasetIn, Group, type Hdf5, shapeOf } from '../hdf5.ts';
import { sizeOf } from '../npy.ts';
import { splitRagged } from '../spike-trains.ts';
import { type Cell, type Column, columnsOfArray, isVectorShape, type Table } from '../table.ts';

/** A column of a few values a row, such as a trial's four go cues, becomes that many columns. */
const MAX_SPREAD = 8;

export const childGroups = (group: Group | undefined): Group[] =>
  group
    ?.keys()
    .map((name) => child(group, name))
    .filter((item) => item instanceof Group) ?? [];

export class NwbTable {
  readonly group: Group;
  readonly rows: number;
  /** In the file's own order, where it gives one. */
  readonly names: string[];
  readonly #hdf5: Hdf5;

  constructor(hdf5: Hdf5, group: Group) {
    [this.#hdf5, this.group] = [hdf5, group];
    const keys = group.keys().filter((name) => child(group, name) instanceof Dataset);
    const listed = [group.attrs.colnames?.value].flat().map(String);
    const columns = keys.filter(
      (name) => name !== 'id' && !(name.endsWith('_index') && keys.includes(name.slice(0, -6))),
    );
    this.names = [...new Set([...listed.filter((name) => columns.includes(name)), ...columns])];
    const counted = ['id', 'spike_times_index', 'start_time']
      .map((name) => datasetIn(group, name))
      .find(Boolean);
    this.rows = counted ? (shapeOf(counted)[0] ?? 0) : 0;
  }

  #values(dataset: Dataset): Column {
    return contentOf(dataset) === 'text' ? this.#hdf5.items<string>(dataset) : this.#hdf5.numbers(dataset);
  }

  /** A column with one number or text a row. */
  column(name: string | undefined): Column | undefined {
    const dataset = name === undefined ? undefined : datasetIn(this.group, name);
    if (
      !dataset ||
      !['numbers', 'text'].includes(contentOf(dataset) ?? '') ||
      datasetIn(this.group, `${name}_index`)
    )
      return undefined;
    const shape = shapeOf(dataset);
    return isVectorShape(shape) && sizeOf(shape) === this.rows ? this.#values(dataset) : undefined;
  }

  /** Each row's numbers, `width` an item. The rows share one buffer. */
  ragged(name: string, width = 1, progress?: Progress): Float64Array[] | undefined {
    const [dataset, index] = [name, `${name}_index`].map((key) => datasetIn(this.group, key));
    if (!dataset) return undefined;
    const read = this.#hdf5.numbers(dataset, progress);
    const values = read instanceof Float64Array ? read : new Float64Array(read);
    const ends = index
      ? this.#hdf5.numbers(index)
      : Array.from({ length: this.rows }, (_, row) => ((row + 1) * values.length) / width / this.rows);
    const label = `${dataset.path}_index in ${this.#hdf5.file}`;
    if (ends.length !== this.rows)
      throw damaged(label, `has ${ends.length} rows, and its table ${this.rows}`);
    return splitRagged(values, ends, label, width);
  }

  /** All that can be shown as plain columns. A ragged one counts if no row has more than one value. */
  plain(): { columns: Table; skipped: string[] } {
    const columns: Table = new Map();
    const skipped: string[] = [];
    for (const name of this.names) {
      const before = columns.size;
      const [dataset, index] = [name, `${name}_index`].map((key) => datasetIn(this.group, key));
      const shape = dataset ? shapeOf(dataset) : [];
      if (
        !dataset ||
        !['numbers', 'text'].includes(contentOf(dataset) ?? '') ||
        sizeOf(shape) > MAX_SPREAD * this.rows
      ) {
        skipped.push(name);
        continue;
      }
      const data = this.#values(dataset);
      if (index && isVectorShape(shape)) {
        const ends = this.#hdf5.numbers(index);
        const sizes = Array.from(ends, (end, row) => end - (ends[row - 1] ?? 0));
        if (sizes.length === this.rows && sizes.every((size) => size <= 1)) {
          columns.set(
            name,
            sizes.map((size, row): Cell => (size === 1 ? (data[ends[row] - 1] ?? null) : null)),
          );
        }
      } else if (!index && shape[0] === this.rows) {
        for (const [key, column] of columnsOfArray(name, { data, shape }, MAX_SPREAD))
          columns.set(key, column);
      }
      if (columns.size === before) skipped.push(name);
    }
    return { columns, skipped };
  }
}
