// The settings of what can be done with a saved fit.
import { z } from 'zod';
import { datasetRecipe } from '../data/selection/recipe.ts';
import { fitSpec } from '../ssm/spec.ts';

const { conditions, align, until, window } = datasetRecipe.shape;
const { seed } = fitSpec.shape;

/** Which trials of a session to take. With no conditions, all; the rest, where null, is as in the fit. */
export const applySpec = z.strictObject({ conditions, align, until, window });
export type ApplySpec = z.infer<typeof applySpec>;

/** null keeps the number, or the lengths, of the fitted trials. */
export const sampleSpec = z.strictObject({
  trials: z.int().min(1).max(100_000).nullable().default(null),
  bins: z.int().min(2).max(5_000_000).nullable().default(null),
  seed,
});
export type SampleSpec = z.infer<typeof sampleSpec>;

export const forecastSpec = z.strictObject({
  /** Its row in the source, from 1; null is the first trial that the fit did not learn from in full. */
  trial: z.int().min(1).nullable().default(null),
  /** How many of its bins are known; null is all of them. */
  after: z.int().min(1).nullable().default(null),
  /** Bins to look ahead; null is the rest of the trial, or 50 after its end. */
  steps: z.int().min(1).max(2000).nullable().default(null),
  draws: z.int().min(10).max(10_000).default(200),
  seed,
});
export type ForecastSpec = z.infer<typeof forecastSpec>;
