import { z } from 'zod';

export const MODELS = ['irslds', 'rslds', 'slds', 'lds'] as const;
export type ModelName = (typeof MODELS)[number];
export const MODEL_LABELS: Record<ModelName, string> = {
  irslds: 'irSLDS',
  rslds: 'rSLDS',
  slds: 'SLDS',
  lds: 'LDS',
};

/** Everything that decides a fit, given its dataset. */
export const fitSpec = z.strictObject({
  model: z.enum(MODELS).default('irslds'),
  /** K. An LDS has one state, whatever this says. */
  states: z.int().min(1).max(32).default(8),
  /** D; null chooses it from the training data, alike for every model. */
  latents: z.int().min(1).max(32).nullable().default(null),
  emissions: z.enum(['gaussian']).default('gaussian'),
  memory: z.enum(['matrix']).default('matrix'),
  /** Stops an irSLDS from merging away the states that do not pay for themselves. */
  keepStates: z.boolean().default(false),
  seed: z
    .int()
    .min(0)
    .max(2 ** 31 - 1)
    .default(0),
  starts: z.int().min(1).max(256).default(4),
  /** Exactly this many iterations after the start; null stops at convergence. */
  iterations: z.int().min(1).max(100_000).nullable().default(null),
});

export type FitSpec = z.infer<typeof fitSpec>;
