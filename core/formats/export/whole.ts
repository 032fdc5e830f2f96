// Sets of files, written under passing names first, so that a failure leaves no part of one.
import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../../errors.ts';
import { onDisk } from '../files.ts';

type Files = [path: string, content: Uint8Array | string][];

const partialBeside = (path: string): string => join(dirname(path), `.${randomUUID()}.partial`);
const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** Files already at the paths are replaced only once all the new ones are whole. */
export function writeFiles(files: Files): void {
  const blocked = files.find(([path]) => isFolder(path));
  if (blocked) throw new UserError(`${blocked[0]} is a folder. Choose another name.`);
  const partials = files.map(([path]) => partialBeside(path));
  try {
    files.forEach(([path, content], i) => onDisk('write', path, () => writeFileSync(partials[i], content)));
    files.forEach(([path], i) => onDisk('write', path, () => renameSync(partials[i], path)));
  } finally {
    for (const partial of partials.filter(existsSync)) rmSync(partial);
  }
}

/** Makes a folder of these files, whose paths are names in it. Only an empty folder may be there already. */
export function writeFolder(folder: string, files: Files): void {
  const partial = partialBeside(folder);
  try {
    onDisk('write', folder, () => {
      if (existsSync(folder) && !(isFolder(folder) && readdirSync(folder).length === 0))
        throw new UserError(`${folder} already exists, and was left as it is. Give the folder a new name.`);
      mkdirSync(partial);
      for (const [name, content] of files) writeFileSync(join(partial, name), content);
      if (existsSync(folder)) rmdirSync(folder);
      renameSync(partial, folder);
    });
  } finally {
    if (existsSync(partial)) rmSync(partial, { recursive: true });
  }
}
