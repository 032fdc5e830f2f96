import { z } from 'zod';
import { setting, wordingsOf } from '../../settings/setting.ts';
import { fitSpec } from '../../ssm/spec.ts';

/** Above this diffusion a bin, the field's update is unstable. */
export const MOST_BETA = 0.25;
export const DEFAULT_BETA = 0.05;

const { alpha, gamma, kappa, decay } = wordingsOf(fitSpec);

export const priorSpec = z.strictObject({
  states: setting(z.int().min(2).max(32).default(8), { label: 'States (K)', help: 'States on the line.' }),
  alpha: setting(z.number().min(0).default(0.001), alpha),
  /** Per second, or per bin where there is no bin width. */
  gamma: setting(z.number().min(0).nullable().default(null), {
    ...gamma,
    help: `${gamma.help} By default, ${DEFAULT_BETA} a bin.`,
  }),
  kappa: setting(z.number().default(1), kappa),
  sigma: setting(z.number().default(2), {
    label: 'Staying σ',
    help: 'Added to the logit of staying. A fit always learns it.',
  }),
  decay: setting(z.number().min(0).max(1).default(0.2), decay),
  binSeconds: setting(z.number().positive().nullable().default(null), {
    label: 'Bin',
    help: 'With it, the diffusion is per second. By default, time is in bins.',
    flag: 'bin',
    argument: 'seconds',
  }),
  trials: setting(z.int().min(1).max(1000).default(20), { label: 'Trials', help: 'Sequences to sample.' }),
  bins: setting(z.int().min(2).max(10_000).default(100), { label: 'Bins', help: 'The length of each.' }),
  seed: fitSpec.shape.seed,
});
export type PriorSpec = z.infer<typeof priorSpec>;
