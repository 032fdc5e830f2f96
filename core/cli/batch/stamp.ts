import { statSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ImportChoices } from '../../data/guesses.ts';
import { listFolder, searchFolders } from '../../formats/folders.ts';
import { digestOf, encode } from '../../project/encoding.ts';

export function stampOf(path: string, { trials }: ImportChoices): string {
  const files = [path, trials ?? path]
    .filter(existsSync)
    .flatMap((own) =>
      statSync(own).isFile()
        ? own
        : searchFolders(own).flatMap((folder) => listFolder(folder).files.map((name) => join(folder, name))),
    );
  return digestOf(encode(files.map((file) => [file, statSync(file).size, statSync(file).mtimeMs])));
}
