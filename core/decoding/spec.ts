import { z } from 'zod';
import { datasetRecipe } from '../data/selection/recipe.ts';

export const VARIANTS = ['default', 'classic'] as const;
export type Variant = (typeof VARIANTS)[number];

/** A session's bin, or the nearest that a binned source allows. */
export const DECODING_BIN_SECONDS = 0.05;

/** The settings that only a session has a use for. With no `align`, it is decoded as one continuous recording. */
export const sessionSettings = datasetRecipe.pick({
  areas: true,
  qualities: true,
  excludeUnits: true,
  minRate: true,
  conditions: true,
  align: true,
  until: true,
  window: true,
  binSeconds: true,
});

/** What to decode, and how. The array of spikes is named among the import choices. */
export const decodeSpec = z.strictObject({
  variant: z.enum(VARIANTS).default('default'),
  /** Behaviour series or arrays, whose columns are put side by side. null takes what the source settles. */
  kinematics: z.array(z.string().min(1)).min(1).nullable().default(null),
  /** `block` tests on the end of the recording, and `trials` on whole trials from all through it. */
  split: z.enum(['block', 'trials']).default('block'),
  /** The share that is tested on, unless there is a test source. */
  holdout: z.number().gt(0).max(0.9).default(0.2),
  ...sessionSettings.shape,
});

export type DecodeSpec = z.infer<typeof decodeSpec>;
