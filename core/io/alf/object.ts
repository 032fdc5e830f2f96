// An ALF object is attributes with the same rows, one file each. Here they are listed in the inventory, and read.
import { relative, sep } from 'node:path';
import type { InventoryItem } from '../../data/source/inventory.ts';
import { joined } from '../../data/values.ts';
import { orElse, UserError } from '../../errors.ts';
import { groupBy } from '../../numerics/lists.ts';
import { readDelimited } from '../containers/delimited.ts';
import { NPY_HEADER_BYTES, type Numbers, parseNpyHeader, readNpy } from '../containers/npy.ts';
import {
  type Cell,
  cellsOf,
  type Column,
  columnsOfArray,
  numbersOf,
  type Table,
} from '../containers/table.ts';
import { fileSize, onLook, readRange } from '../disk/files.ts';
import { type Inventory, type Named, namedByPath } from '../inventory.ts';
import type { Reading } from '../reading.ts';
import type { AlfFile } from './folders.ts';

/** An attribute, or a column of it. */
export function nameOf({ prefix, object, attribute }: AlfFile, column?: string): Named {
  const name = `${prefix}${object}.${attribute}`;
  return column === undefined ? { name, field: attribute } : { name: `${name}.${column}`, field: column };
}

const fileOf = ({ path }: AlfFile, { folder }: Reading): Named =>
  namedByPath(relative(folder, path).replaceAll(sep, '/'));

export function skipFiles(files: AlfFile[], why: string, reading: Reading): void {
  for (const file of files) reading.inventory.skipFile(fileOf(file, reading), why);
}

/** Of one attribute's files, the pieces of its last revision. */
function lastRevision(files: AlfFile[]): AlfFile[] {
  const last = files.reduce((best, file) => (file.revision >= best.revision ? file : best));
  const alike = files.filter((file) =>
    (['revision', 'namespace', 'extension'] as const).every((part) => file[part] === last[part]),
  );
  // Copies that differ only by a UUID are one piece.
  return [...new Map(alike.map((file) => [file.piece, file])).values()];
}

/** Empty for a table, or an array that cannot be read. A look at a header does not count as reading the file. */
function shapeOf({ path, extension }: AlfFile): number[] {
  if (extension !== 'npy') return [];
  const read = (): number[] =>
    parseNpyHeader(readRange(path, 0, NPY_HEADER_BYTES), fileSize(path), path).shape;
  return onLook.exit(() => orElse(read, () => []));
}

/** Lists every attribute, and gives the files to read: those of its last revision, unless the user left it out. */
export function listAttributes(all: AlfFile[], reading: Reading): AlfFile[] {
  const { inventory } = reading;
  const isLeftOut = (file: AlfFile): boolean => inventory.roleOf(fileOf(file, reading)) === 'unused';
  skipFiles(all.filter(isLeftOut), '', reading);
  const files = all.filter((file) => !isLeftOut(file));
  return [...groupBy(files, (file) => nameOf(file).name).values()].flatMap((own) => {
    const pieces = lastRevision(own);
    const older = own.filter(({ revision }) => revision < pieces[0].revision);
    skipFiles(older, `Revision ${pieces[0].revision} takes its place.`, reading);
    const shapes = pieces.map(shapeOf);
    const rows = shapes.reduce((sum, [count = 0]) => sum + count, 0);
    inventory.found(nameOf(pieces[0]), shapes[0].length > 0 ? [rows, ...shapes[0].slice(1)] : []);
    return inventory.roleOf(nameOf(pieces[0])) === 'unused' ? [] : pieces;
  });
}

async function readFile({ path, attribute, extension }: AlfFile, columns?: string[]): Promise<Table> {
  if (/npy/i.test(extension)) return columnsOfArray(attribute, readNpy(path));
  if (/sv$/i.test(extension)) return readDelimited(path);
  const table = await (await import('../containers/parquet.ts')).readParquet(path, columns);
  // An object's rows go by their order, whatever index pandas saved with them.
  for (const name of table.index) if (name !== 'cluster_id') table.delete(name);
  return table;
}

function join(pieces: Column[]): Column {
  if (pieces.length === 1) return pieces[0];
  return pieces.some(Array.isArray)
    ? pieces.flatMap((piece) => Array.from(piece))
    : joined(pieces as Numbers[]);
}

/** Reads attributes when they are asked for, each from its last revision, and checks that their rows agree. */
export class AlfObject {
  /** The files read so far. */
  readonly used: AlfFile[] = [];
  readonly #files: AlfFile[];
  readonly #inventory: Inventory;
  #rows: { count: number; path: string } | null = null;

  constructor(files: AlfFile[], object: string, inventory: Inventory) {
    this.#inventory = inventory;
    this.#files = files.filter((file) => file.object === object);
  }

  get attributes(): string[] {
    return [...new Set(this.#files.map((file) => file.attribute))];
  }

  /** Empty where the attribute is absent. `columns` spares reading the rest of a large table. */
  async table(attribute: string, columns?: string[]): Promise<Table> {
    const files = this.#files.filter((file) => file.attribute === attribute);
    if (files.length === 0) return new Map();
    const pieces = lastRevision(files);
    const tables = await Promise.all(pieces.map((file) => readFile(file, columns)));
    this.used.push(...pieces);
    const table: Table = new Map();
    for (const name of tables[0].keys()) {
      const column = join(tables.map((piece) => piece.get(name) ?? []));
      this.#checkRows(column.length, pieces[0].path);
      table.set(name, column);
    }
    return table;
  }

  /** A table whose columns the inventory lists one by one. */
  async listed(attribute: string, columns?: string[]): Promise<Table> {
    const table = await this.table(attribute, columns);
    const file = this.#file(attribute);
    if (!file) return table;
    this.use(attribute, 'other', 'Its columns are listed one by one.');
    for (const [name, { length }] of table) this.#inventory.found(nameOf(file, name), [length]);
    return table;
  }

  /** Tells the inventory what an attribute, or a column of it, was used for. */
  use(attribute: string, role: InventoryItem['role'], detail = '', column?: string): void {
    const file = this.#file(attribute);
    if (file) this.#inventory.use(nameOf(file, column), role, detail);
  }

  /** undefined where it has no attribute with one value a row. */
  async rows(): Promise<number | undefined> {
    for (const attribute of this.attributes) if (!this.#rows) await this.table(attribute);
    return this.#rows?.count;
  }

  /** The first of these attributes that is there. */
  async column(...attributes: string[]): Promise<Column | undefined> {
    const attribute = attributes.find((name) => this.attributes.includes(name));
    return attribute === undefined ? undefined : [...(await this.table(attribute)).values()][0];
  }

  async numbers(attribute: string): Promise<ArrayLike<number> | undefined> {
    const column = await this.column(attribute);
    return column && numbersOf(column, `${this.#files[0].object}.${attribute}`);
  }

  #file(attribute: string): AlfFile | undefined {
    return this.#files.find((file) => file.attribute === attribute);
  }

  #checkRows(count: number, path: string): void {
    this.#rows ??= { count, path };
    if (count === this.#rows.count) return;
    throw new UserError(
      `${path} has ${count} rows, but ${this.#rows.path} has ${this.#rows.count}. They may come from different revisions: download both again, or move the stale one out of the folder.`,
    );
  }
}

/** The column's cell at each row. A row that is no whole number, or is negative, is a missing one. */
export function pick(column: Column, rows: number[], name: string): Cell[] {
  const beyond = rows.find((row) => row >= column.length);
  if (beyond !== undefined) {
    throw new UserError(
      `${name} has ${column.length} rows, but row ${beyond} is referred to. The files may come from different sortings: download the probe's folder again.`,
    );
  }
  return cellsOf(rows.map((row) => column[row] ?? null));
}

export const columnNamed = (table: Table, name: string): Column | undefined =>
  [...table].find(([key]) => key.toLowerCase().replaceAll(' ', '_') === name)?.[1];

/** Says which files came from a revision. */
export function revisionNotes(objects: AlfObject[], prefix = ''): string[] {
  const files = objects.flatMap((object) => object.used);
  const revised = files.filter(({ revision }) => revision);
  return [...groupBy(revised, ({ revision }) => revision)].map(([revision, own]) => {
    const names = new Set(own.map(({ object, attribute }) => `${object}.${attribute}`));
    return `${prefix}Revision ${revision} was read for ${[...names].join(', ')}.`;
  });
}
