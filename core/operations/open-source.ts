import { basename, resolve } from 'node:path';
import { type ImportChoices, NONE } from '../data/source/guesses.ts';
import { pairIn } from '../io/layouts/train-and-test.ts';
import type { Values } from '../store/records.ts';
import type { Run } from './jobs.ts';

/**
 * A source as a project holds it. Of a pair of files, it is the training one, under the folder's name.
 * @param ownTest the file to test on, for a source that is no such pair
 */
export async function openSource(
  given: string,
  answers: ImportChoices,
  run: Run,
  ownTest?: string,
): Promise<Values['source']> {
  const pair = pairIn(given);
  const [path, testPath] = pair ?? [resolve(given), ownTest];
  const { trials } = answers;
  const choices = trials === undefined || trials === NONE ? answers : { ...answers, trials: resolve(trials) };
  const { summary, fingerprint } = await run({ kind: 'fingerprint', path, choices, testPath });
  const name = pair ? basename(resolve(given)) : summary.name;
  return { path, choices, testPath, fingerprint, summary: { ...summary, name } };
}
