import { addScaled } from '../numerics/dense.ts';
import type { DynamicsTable } from './dynamics-term.ts';

import type { Layout } from './moments.ts';
import type { LawStatistics } from './transition-term.ts';

/** All that an E-step hands to the M-step. Every field is a sum over trials. */
export interface Statistics extends DynamicsTable, LawStatistics {
  bound: Float64Array; // [1] the evidence lower bound, without the priors

  /** Laid out as the emission family needs. */
  emissions: Float64Array;
  occupancy: Float64Array; // [K] steps into each state
}

/** The second layout is of the latents with the inputs beside them */
export function emptyStatistics(
  K: number,
  layout: Layout,
  { D, own, window }: Layout,
  emissionSums: number,
): Statistics {
  const zeros = (length: number): Float64Array => new Float64Array(length);
  return {
    bound: zeros(1),
    firstCounts: zeros(K),
    firstExpected: zeros(K),
    occupancy: zeros(K),
    steps: zeros(K * window),
    first: zeros(layout.own),
    emissions: zeros(emissionSums),
    counts: zeros(K * K),
    expected: zeros(K * K),
    driveGradient: zeros(K * (D + 1)),
    curvature: zeros(K * K * own),
    pathGradient: zeros(1),
    pathSums: zeros(K * K),
    pathSquares: zeros(K * K),
  };
}

/** Adds the parts up in order, into the first, so that the sum does not depend on who computed them. */
export function addUp([total, ...parts]: Statistics[]): Statistics {
  for (const name of Object.keys(total) as (keyof Statistics)[]) {
    for (const part of parts) addScaled(total[name], 0, 1, part[name], 0, total[name].length);
  }
  return total;
}
