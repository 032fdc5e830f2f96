// An ALF object: attributes with the same rows, one file each.
import { basename } from 'node:path';
import { UserError } from '../../errors.ts';
import { readDelimited } from '../delimited.ts';
import { readBytes } from '../files.ts';
import { parseNpy } from '../npy.ts';
import { type Column, columnsOfArray, numbersOf, type Table } from '../table.ts';
import type { AlfFile } from './folders.ts';

async function readFile({ path, attribute, extension }: AlfFile, columns?: string[]): Promise<Table> {
  if (/sv$/i.test(extension)) return readDelimited(path);
  if (!/npy/i.test(extension)) return (await import('../parquet.ts')).readParquet(path, columns);
  return columnsOfArray(attribute, parseNpy(readBytes(path), basename(path)));
}

function join(pieces: Column[]): Column {
  if (pieces.length === 1) return pieces[0];
  if (pieces.some(Array.isArray)) return pieces.flatMap((piece) => Array.from(piece));
  const whole = new Float64Array(pieces.reduce((rows, piece) => rows + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece as ArrayLike<number>, at);
    at += piece.length;
  }
  return whole;
}

/** Reads attributes when they are asked for, each from its last revision, and checks that their rows agree. */
export class AlfObject {
  /** The files read so far. */
  readonly used: AlfFile[] = [];
  readonly #files: AlfFile[];
  #rows: { count: number; path: string } | null = null;

  constructor(files: AlfFile[], object: string) {
    this.#files = files.filter((file) => file.object === object);
  }

  get attributes(): string[] {
    return [...new Set(this.#files.map((file) => file.attribute))];
  }

  /** Empty where the attribute is absent. `columns` spares reading the rest of a large table. */
  async table(attribute: string, columns?: string[]): Promise<Table> {
    const files = this.#files.filter((file) => file.attribute === attribute);
    if (files.length === 0) return new Map();
    const last = files.reduce((best, file) => (file.revision >= best.revision ? file : best));
    const alike = files.filter((file) =>
      (['revision', 'namespace', 'extension'] as const).every((part) => file[part] === last[part]),
    );
    // Copies that differ only by a UUID are one piece.
    const pieces = [...new Map(alike.map((file) => [file.piece, file])).values()];
    const tables = await Promise.all(pieces.map((file) => readFile(file, columns)));
    this.used.push(...pieces);
    const table: Table = new Map();
    for (const name of tables[0].keys()) {
      const column = join(tables.map((piece) => piece.get(name) ?? []));
      this.#checkRows(column.length, last.path);
      table.set(name, column);
    }
    return table;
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

  #checkRows(count: number, path: string): void {
    this.#rows ??= { count, path };
    if (count === this.#rows.count) return;
    throw new UserError(
      `${path} has ${count} rows, but ${this.#rows.path} has ${this.#rows.count}. They may come from different revisions: download both again, or move the stale one out of the folder.`,
    );
  }
}

/** Says which files came from a revision. */
export function revisionNotes(objects: AlfObject[], prefix = ''): string[] {
  const files = objects.flatMap((object) => object.used);
  return [...new Set(files.map((file) => file.revision))].filter(Boolean).map((revision) => {
    const own = files.filter((file) => file.revision === revision);
    const names = new Set(own.map(({ object, attribute }) => `${object}.${attribute}`));
    return `${prefix}Revision ${revision}, the last, was read for ${[...names].join(', ')}.`;
  });
}
