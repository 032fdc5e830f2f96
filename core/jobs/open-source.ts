import { basename, resolve } from 'node:path';
import type { ImportChoices } from '../data/guesses.ts';
import { pairIn } from '../formats/train-and-test.ts';
import type { Values } from '../project/records.ts';
import type { Run } from './jobs.ts';

/** A source as a project holds it. Of a pair of files, it is the training one, under the folder's name. */
export async function openSource(given: string, choices: ImportChoices, run: Run): Promise<Values['source']> {
  const [path, testPath] = pairIn(given) ?? [given];
  const summary = await run({ kind: 'import', path, choices });
  if (testPath === undefined) return { path, choices, summary };
  return { path, choices, testPath, summary: { ...summary, name: basename(resolve(given)) } };
}
