// The expected sufficient statistics.
import { addScaled } from '../../numerics/dense.ts';
import { workspace } from '../../numerics/kernels.ts';
import type { DynamicsTable } from '../dynamics.ts';

import type { Layout } from '../messages/moments.ts';
import type { TransitionStatistics } from '../transitions/transition-term.ts';

/** All that an E-step hands to the M-step. Every field is a sum over trials. */
export interface Statistics extends DynamicsTable, TransitionStatistics {
  elbo: Float64Array; // [1] the evidence lower bound, without the priors

  /** Laid out as the emission family needs. */
  emissions: Float64Array;
  occupancy: Float64Array; // [K] steps into each state
}

/** In the workspace. The second layout is of the latents with the inputs beside them. */
export function emptyStatistics(
  K: number,
  layout: Layout,
  { D, momentSize, window }: Layout,
  emissionSums: number,
): Statistics {
  return {
    elbo: workspace(1),
    firstCounts: workspace(K),
    firstExpected: workspace(K),
    occupancy: workspace(K),
    steps: workspace(K * window),
    first: workspace(layout.momentSize),
    emissions: workspace(emissionSums),
    counts: workspace(K * K),
    expected: workspace(K * K),
    recurrentGradient: workspace(K * (D + 1)),
    curvature: workspace(K * K * momentSize),
    pathGradient: workspace(1),
    pathSums: workspace(K * K),
    pathSquares: workspace(K * K),
  };
}

/** A copy that outlasts the workspace. */
export function kept(statistics: Statistics): Statistics {
  const copy = { ...statistics };
  for (const name of Object.keys(copy) as (keyof Statistics)[]) copy[name] = copy[name].slice();
  return copy;
}

/** Adds the parts up in order, into the first, so that the sum does not depend on who computed them. */
export function addUp([total, ...parts]: Statistics[]): Statistics {
  for (const name of Object.keys(total) as (keyof Statistics)[]) {
    for (const part of parts) addScaled(total[name], 0, 1, part[name], 0, total[name].length);
  }
  return total;
}
