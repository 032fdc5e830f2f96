import { z } from 'zod';
import { fitSpec } from '../../ssm/spec.ts';

/** Above this diffusion a bin, the field's update is unstable. */
export const MOST_BETA = 0.25;
export const DEFAULT_BETA = 0.05;

export const priorSpec = z.strictObject({
  states: z.int().min(2).max(32).default(8),
  alpha: z.number().min(0).default(0.001),
  /** Per second, or per bin where there is no bin width. null is `DEFAULT_BETA` a bin. */
  gamma: z.number().min(0).nullable().default(null),
  kappa: z.number().default(1),
  sigma: z.number().default(2),
  decay: z.number().min(0).max(1).default(0.2),
  binSeconds: z.number().positive().nullable().default(null),
  trials: z.int().min(1).max(1000).default(20),
  bins: z.int().min(2).max(10_000).default(100),
  seed: fitSpec.shape.seed,
});
export type PriorSpec = z.infer<typeof priorSpec>;
