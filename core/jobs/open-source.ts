import { statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { ImportChoices } from '../data/guesses.ts';
import { onDisk } from '../formats/files.ts';
import { listFolder } from '../formats/folders.ts';
import type { Values } from '../project/records.ts';
import type { Run } from './jobs.ts';

/** A folder's one recording named for training, and its one named for testing. */
function pairIn(path: string): string[] | null {
  if (!onDisk('read', path, () => statSync(path)).isDirectory()) return null;
  const files = listFolder(path).files.filter((name) => /\.(mat|npz|nwb)$/i.test(name));
  const pair = [/(^|[^a-z])train(ing)?[^a-z]/i, /(^|[^a-z])test(ing)?[^a-z]/i].map((role) =>
    files.filter((name) => role.test(name)),
  );
  const found = new Set(pair.flat()).size === 2 && pair.every(({ length }) => length === 1);
  return found ? pair.map(([name]) => resolve(join(path, name))) : null;
}

/** A source as a project holds it. Of a pair of files, it is the training one, under the folder's name. */
export async function openSource(given: string, choices: ImportChoices, run: Run): Promise<Values['source']> {
  const [path, testPath] = pairIn(given) ?? [given];
  const summary = await run({ kind: 'import', path, choices });
  if (testPath === undefined) return { path, choices, summary };
  return { path, choices, testPath, summary: { ...summary, name: basename(resolve(given)) } };
}
