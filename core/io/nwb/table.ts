// NWB's tables: a group with `id` and a dataset for each column.
import { BrokenLink, fileOf, follow } from '../containers/hdf5-links.ts';
import {
  attribute,
  contentOf,
  Dataset,
  type Group,
  identityOf,
  readColumn,
  readNumbers,
  shapeOf,
  targetOf,
} from '../containers/hdf5.ts';
import { sizeOf } from '../containers/npy.ts';
import {
  type Cell,
  cellsOf,
  type Column,
  columnsOfArray,
  isVectorShape,
  type Table,
} from '../containers/table.ts';
import { damaged, type Progress } from '../disk/files.ts';
import { type Named, namedByPath } from '../inventory.ts';
import { splitRagged } from '../units/spike-trains.ts';

/** A column of a few values a row, such as a trial's four go cues, becomes that many columns. */
const MAX_SPREAD = 8;

export interface NwbColumn extends Named {
  dataset: Dataset;
  /** Where each row ends, if rows differ in length. */
  index?: Dataset;
}

const lengthOf = (dataset: Dataset): number => shapeOf(dataset)[0] ?? 0;

const holdsCells = ({ dataset }: NwbColumn): boolean =>
  ['numbers', 'text'].includes(contentOf(dataset) ?? '');

/** `name` is what the inventory and --trial-table call it, and `field` is the last name of its path. */
export class NwbTable implements Named {
  readonly name: string;
  readonly field: string;
  readonly path: string;
  readonly group: Group;
  readonly rows: number;
  /** With `id` first, and then in the file's own order, where it gives one. */
  readonly columns: NwbColumn[];
  /** Its members that are no datasets, each with a sentence on what it is. */
  readonly others: (Named & { reason: string; broken: boolean })[] = [];

  constructor(group: Group, path: string, name: string) {
    [this.group, this.path, this.name, this.field] = [group, path, name, namedByPath(path).field];
    const datasets = new Map<string, Dataset>();
    for (const key of group.keys()) {
      const found = follow(group, key);
      const broken = found instanceof BrokenLink;
      if (found instanceof Dataset) datasets.set(key, found);
      else
        this.others.push({ ...this.named(key), broken, reason: broken ? found.reason : 'It is no column.' });
    }
    const counted = ['id', 'spike_times_index', 'start_time'].map((key) => datasets.get(key)).find(Boolean);
    this.rows = counted ? lengthOf(counted) : 0;
    const listed = [group.attrs.colnames?.value].flat().map(String);
    const indexes = this.#findIndexes(datasets, listed);
    const taken = new Set(indexes.values());
    this.columns = [...new Set(['id', ...listed, ...datasets.keys()])].flatMap((key) => {
      const dataset = datasets.get(key);
      return dataset && !taken.has(dataset) ? [{ ...this.named(key), dataset, index: indexes.get(key) }] : [];
    });
  }

  /** By the name of what each indexes. The type marks an index; the name only where the file gives no types, or the rows need one. */
  #findIndexes(datasets: Map<string, Dataset>, listed: string[]): Map<string, Dataset> {
    const keys = new Map([...datasets].map(([key, dataset]) => [identityOf(dataset), key]));
    const indexes = new Map<string, Dataset>();
    for (const [key, dataset] of datasets) {
      const type = attribute(dataset, 'neurodata_type');
      const stem = key.replace(/_index$/, '');
      const namesake = stem === key ? undefined : datasets.get(stem);
      const isIndex =
        type === 'VectorIndex' ||
        (namesake && (lengthOf(namesake) !== this.rows || (type === undefined && !listed.includes(key))));
      const target = isIndex && (keys.get(targetOf(dataset, 'target') ?? '') ?? (namesake && stem));
      if (target) indexes.set(target, dataset);
    }
    return indexes;
  }

  /** How the inventory calls one of its members. */
  named(field: string): Named {
    return { name: `${this.name}.${field}`, field };
  }

  find(field: string): NwbColumn | undefined {
    return this.columns.find((column) => column.field === field);
  }

  /** The values of a column with one number or text a row. A ragged one counts if no row has more. */
  values(column: NwbColumn | undefined): Column | undefined {
    if (!column || !holdsCells(column)) return undefined;
    const shape = shapeOf(column.dataset);
    if (!isVectorShape(shape) || sizeOf(shape) > this.rows) return undefined;
    if (!column.index) return sizeOf(shape) === this.rows ? readColumn(column.dataset) : undefined;
    const lists = this.lists(column);
    return lists?.every(({ length }) => length <= 1) ? lists.map(([cell]) => cell ?? null) : undefined;
  }

  /** Each row's numbers or texts. undefined for a column of another type, or whose rows do not add up. */
  lists(column: NwbColumn): Cell[][] | undefined {
    const { dataset, index } = column;
    if (!holdsCells(column) || lengthOf(index ?? dataset) !== this.rows) return undefined;
    const cells = cellsOf(readColumn(dataset));
    const width = sizeOf(shapeOf(dataset).slice(1));
    const ends = index ? readNumbers(index) : Array.from({ length: this.rows }, (_, row) => row + 1);
    if (ends.some((end, row) => end < (ends[row - 1] ?? 0))) return undefined;
    return Array.from(ends, (end, row) => cells.slice((ends[row - 1] ?? 0) * width, end * width));
  }

  /** Each row's numbers, `width` an item. The rows share one buffer. */
  ragged({ dataset, index }: NwbColumn, width = 1, progress?: Progress): Float64Array[] {
    const read = readNumbers(dataset, progress);
    const values = read instanceof Float64Array ? read : new Float64Array(read);
    const ends = index
      ? readNumbers(index)
      : Array.from({ length: this.rows }, (_, row) => ((row + 1) * values.length) / width / this.rows);
    const label = `${dataset.path}_index in ${fileOf(dataset).opened}`;
    if (ends.length !== this.rows)
      throw damaged(label, `has ${ends.length} rows, and its table ${this.rows}`);
    return splitRagged(values, ends, label, width);
  }

  /** The plain columns that a column makes: itself, one for each of a few values a row, or none. */
  spread(column: NwbColumn): Table {
    const values = this.values(column);
    if (values) return new Map([[column.field, values]]);
    const shape = shapeOf(column.dataset);
    const fits = !column.index && shape[0] === this.rows && sizeOf(shape) <= MAX_SPREAD * this.rows;
    return fits && holdsCells(column)
      ? columnsOfArray(column.field, { data: readColumn(column.dataset), shape }, MAX_SPREAD)
      : new Map();
  }
}
