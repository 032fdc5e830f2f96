// The library's settings: the schemas of the app and the command line, and what a call adds to them.
import { z } from 'zod';
import { importChoices } from '../data/source/guesses.ts';
import { datasetRecipe } from '../data/selection/recipe.ts';
import { decodeSpec } from '../decoding/spec.ts';
import { UserError } from '../errors.ts';
import type { FitOptions } from '../ssm/result.ts';
import { fitSpec } from '../ssm/spec.ts';
import { threading } from '../operations/specs.ts';
import type { Arrays } from './arrays.ts';

type Reporting = Pick<FitOptions, 'onProgress'>;

export type ReadSettings = z.input<typeof importChoices> & Reporting;
export type DatasetSettings = z.input<typeof datasetRecipe> & Reporting;
export type FitSettings = z.input<typeof fitSpec> & FitOptions;
export type DecodeSettings = z.input<typeof decodeSpec> &
  ReadSettings & {
    /** A source with the same units to test on. All of the first is then trained on. */
    test?: string | Arrays;
  };

const onProgress = z
  .custom<Reporting['onProgress']>((value) => typeof value === 'function', 'Expected a function')
  .optional();

export const readSettings = importChoices.extend({ onProgress });
export const datasetSettings = datasetRecipe.extend({ onProgress });
export const fitSettings = fitSpec.extend({ onProgress, ...threading.shape });
export const decodeSettings = decodeSpec.extend({
  ...readSettings.shape,
  test: z.custom<string | Arrays>().optional(),
});

export function parseSettings<Schema extends z.ZodObject>(schema: Schema, given: unknown): z.output<Schema> {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  if (issue.path.length > 0) throw new UserError(`The setting ${issue.path.join('.')}: ${issue.message}.`);
  const problem =
    issue.code === 'unrecognized_keys' ? `There is no setting "${issue.keys[0]}"` : 'Give settings by name';
  throw new UserError(`${problem}. Choose from: ${Object.keys(schema.shape).join(', ')}.`);
}
