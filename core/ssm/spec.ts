import { z } from 'zod';
import { FAMILY_NAMES } from './emissions/families.ts';

export const MODELS = ['irslds', 'rslds', 'slds', 'lds'] as const;
export type ModelName = (typeof MODELS)[number];
export const MODEL_LABELS: Record<ModelName, string> = {
  irslds: 'irSLDS',
  rslds: 'rSLDS',
  slds: 'SLDS',
  lds: 'LDS',
};

/** Each model's transition law, by its name in `TRANSITION_LAWS`. */
export const MODEL_LAWS = { irslds: 'diffusion', rslds: 'matrix', slds: 'matrix', lds: 'matrix' } as const;

/** The most latents that a fit takes unasked. */
export const MAX_DEFAULT_LATENTS = 8;

/** Everything that decides a fit, given its dataset. */
export const fitSpec = z.strictObject({
  model: z.enum(MODELS).default('irslds'),
  /** K. An LDS has one state, whatever this says. */
  states: z.int().min(1).max(32).default(8),
  /** D; null chooses it from the training data, up to `MAX_DEFAULT_LATENTS`, alike for every model. */
  latents: z.int().min(1).max(32).nullable().default(null),
  emissions: z.enum(FAMILY_NAMES).default('gaussian'),
  memory: z.enum(['matrix', 'path']).default('matrix'),
  // An irSLDS's scalars. null learns one, and a number fixes it.
  /** The floor α. */
  alpha: z.number().min(0).nullable().default(null),
  /** The diffusion γ, per second; per bin where the source states no bin width. */
  gamma: z.number().min(0).nullable().default(null),
  /** The reinforcement κ. */
  kappa: z.number().nullable().default(null),
  /** The decay λ, per bin. 0 is the published model. */
  decay: z.number().min(0).max(1).nullable().default(null),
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

/** Any model with one state is an LDS, which has no random starts. */
export const switches = ({ model, states }: FitSpec): boolean => model !== 'lds' && states > 1;

/** The fixed diffusion per bin, if there is one. */
export function betaOf({ gamma }: FitSpec, binSeconds: number | null): number | null {
  return gamma === null ? null : gamma * (binSeconds ?? 1);
}
