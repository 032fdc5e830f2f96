import { basename, resolve } from 'node:path';
import { type ImportChoices, NONE } from '../data/source/guesses.ts';
import { pairIn } from '../io/layouts/train-and-test.ts';
import type { Values } from '../store/records.ts';
import type { OnProgress } from './operation.ts';

/**
 * A source as a project holds it. Of a pair of files, it is the training one, under the folder's name.
 * @param ownTest the file to test on, for a source that is no such pair
 */
export async function openSource(
  given: string,
  answers: ImportChoices,
  onProgress: OnProgress = () => {},
  ownTest?: string,
): Promise<Values['source']> {
  const pair = pairIn(given);
  const [path, testPath] = pair ?? [resolve(given), ownTest];
  const { trials } = answers;
  const choices = trials === undefined || trials === NONE ? answers : { ...answers, trials: resolve(trials) };
  const { fingerprintSource } = await import('./sources.ts');
  const { summary, fingerprint } = await fingerprintSource({ path, choices, testPath }, onProgress);
  const name = pair ? basename(resolve(given)) : summary.name;
  return { path, choices, testPath, fingerprint, summary: { ...summary, name } };
}
