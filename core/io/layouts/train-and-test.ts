import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { onDisk, stemOf } from '../disk/files.ts';
import { listFolder } from '../disk/folders.ts';
import { isNamed } from '../names.ts';
import { isNamedWhole } from '../containers/sniff.ts';

/** A folder's one file named for training, and its one named for testing. */
export function pairIn(folder: string): [string, string] | null {
  if (!onDisk('read', folder, () => statSync(folder)).isDirectory()) return null;
  const files = listFolder(folder).files.filter(isNamedWhole);
  const [training, test] = [/(^|_)train(ing)?($|_)/, /(^|_)test(ing)?($|_)/].map((role) =>
    files.filter((name) => isNamed(stemOf(name), role)),
  );
  return training.length === 1 && test.length === 1 && training[0] !== test[0]
    ? [resolve(folder, training[0]), resolve(folder, test[0])]
    : null;
}
