import { addScaled } from '../numerics/dense.ts';
import type { DynamicsTable } from './dynamics-term.ts';
import type { EmissionStatistics } from './gaussian-term.ts';
import type { Layout } from './moments.ts';
import type { LawStatistics } from './transition-term.ts';

/** All that an E-step hands to the M-step. Every field is a sum over trials. */
export interface Statistics extends DynamicsTable, EmissionStatistics, LawStatistics {
  bound: Float64Array; // [1] the evidence lower bound, without the priors

  occupancy: Float64Array; // [K] steps into each state
}

export function emptyStatistics(K: number, N: number, { D, own, window }: Layout): Statistics {
  const zeros = (length: number): Float64Array => new Float64Array(length);
  return {
    bound: zeros(1),
    firstCounts: zeros(K),
    firstExpected: zeros(K),
    occupancy: zeros(K),
    steps: zeros(K * window),
    first: zeros(own),
    vv: zeros(own),
    missed: zeros(N * own),
    rv: zeros(N * (D + 1)),
    rr: zeros(N),
    counts: zeros(K * K),
    expected: zeros(K * K),
    driveGradient: zeros(K * (D + 1)),
    curvature: zeros(K * K * own),
  };
}

/** Adds the parts up in order, into the first, so that the sum does not depend on who computed them. */
export function addUp([total, ...parts]: Statistics[]): Statistics {
  for (const name of Object.keys(total) as (keyof Statistics)[]) {
    for (const part of parts) addScaled(total[name], 0, 1, part[name], 0, total[name].length);
  }
  return total;
}
