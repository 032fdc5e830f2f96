// Files and folders are written under passing names first, so that a failure leaves no part of one.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../../errors.ts';
import { isFolder, onDisk } from '../disk/files.ts';

export type Write = (partial: string) => void;
type Files = [path: string, content: Uint8Array | string][];

/** What is at the paths is replaced only once all that is new is whole. */
function replaceAll(writes: [path: string, write: Write][]): void {
  const partials = writes.map(([path]) => join(dirname(path), `.${randomUUID()}.partial`));
  try {
    writes.forEach(([path, write], i) => onDisk('write', path, () => write(partials[i])));
    writes.forEach(([path], i) => onDisk('write', path, () => renameSync(partials[i], path)));
  } finally {
    for (const partial of partials.filter(existsSync)) rmSync(partial, { recursive: true });
  }
}

export const writeWhole = (path: string, write: Write): void => replaceAll([[path, write]]);

/** As a JSON file holds it. */
export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export function writeFiles(files: Files): void {
  const blocked = files.find(([path]) => isFolder(path));
  if (blocked) throw new UserError(`${blocked[0]} is a folder. Choose another name.`);
  replaceAll(files.map(([path, content]) => [path, (partial) => writeFileSync(partial, content)]));
}

/** Makes a folder of these files, whose paths are names in it. Only an empty folder may be there already. */
export function writeFolder(folder: string, files: Files): void {
  writeWhole(folder, (partial) => {
    if (existsSync(folder) && !(isFolder(folder) && readdirSync(folder).length === 0))
      throw new UserError(`${folder} already exists, and was left as it is. Give the folder a new name.`);
    mkdirSync(partial);
    for (const [name, content] of files) writeFileSync(join(partial, name), content);
    if (existsSync(folder)) rmdirSync(folder);
  });
}
