// One folder's ALF files, as the inventory lists them and as the user's roles leave them.
import { basename, relative, sep } from 'node:path';
import { UserError } from '../../errors.ts';
import { fileSize, onLook, readRange } from '../disk/files.ts';
import type { Inventory, Named } from '../inventory.ts';
import { NPY_HEADER_BYTES, parseNpyHeader } from '../containers/npy.ts';
import type { AlfFile } from './folders.ts';

/** The inventory, and the folder that was opened, from which it names files. */
export interface Account {
  inventory: Inventory;
  top: string;
}

/** An attribute, or a column of it. */
export function nameOf({ prefix, object, attribute }: AlfFile, column?: string): Named {
  const name = `${prefix}${object}.${attribute}`;
  return column === undefined ? { name, field: attribute } : { name: `${name}.${column}`, field: column };
}

const fileOf = ({ path }: AlfFile, { top }: Account): Named => ({
  name: relative(top, path).replaceAll(sep, '/'),
  field: basename(path),
});

export function skipFiles(files: AlfFile[], why: string, account: Account): void {
  for (const file of files) {
    account.inventory.found(fileOf(file, account), [], 'file');
    account.inventory.skip(fileOf(file, account), why);
  }
}

/** Of one attribute's files, the pieces of its last revision. */
export function lastRevision(files: AlfFile[]): AlfFile[] {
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
  try {
    return onLook.exit(() => parseNpyHeader(readRange(path, 0, NPY_HEADER_BYTES), fileSize(path), path))
      .shape;
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}

/** Lists every attribute, and gives the files to read: those of its last revision, unless the user left it out. */
export function listAttributes(all: AlfFile[], account: Account): AlfFile[] {
  const { inventory } = account;
  const isLeftOut = (file: AlfFile): boolean => inventory.roleOf(fileOf(file, account)) === 'unused';
  skipFiles(all.filter(isLeftOut), '', account);
  const files = all.filter((file) => !isLeftOut(file));
  return [...new Set(files.map((file) => nameOf(file).name))].flatMap((name) => {
    const own = files.filter((file) => nameOf(file).name === name);
    const pieces = lastRevision(own);
    const older = own.filter(({ revision }) => revision < pieces[0].revision);
    skipFiles(older, `Revision ${pieces[0].revision} takes its place.`, account);
    const shapes = pieces.map(shapeOf);
    const rows = shapes.reduce((sum, [count = 0]) => sum + count, 0);
    inventory.found(nameOf(pieces[0]), shapes[0].length > 0 ? [rows, ...shapes[0].slice(1)] : []);
    return inventory.roleOf(nameOf(pieces[0])) === 'unused' ? [] : pieces;
  });
}
