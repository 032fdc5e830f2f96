// When a run of EM stops.
import { sum } from '../../numerics/dense.ts';
import { EMISSION_FAMILIES } from '../emissions/families.ts';
import type { Readout } from '../model.ts';

/** A run has converged when its last `SPAN` iterations gain less than this each, in nats a bin. */
export const TOLERANCE = 1e-4;
export const SPAN = 3;
export const MAX_ITERATIONS = 300;
export const TYPICAL_ITERATIONS = 30;

/** The log-likelihood of counts grows with the units, so beyond this many a tolerance grows with them too. */
const TOLERATED_UNITS = 40;

export const toleranceFactor = ({ family, used }: Readout): number =>
  EMISSION_FAMILIES[family].counts ? Math.max(1, sum(used) / TOLERATED_UNITS) : 1;

/** The mean gain of `SPAN` iterations, the last of them `ago` iterations back, in units of the tolerance. */
function gain(objective: number[], bins: number, ago = 0): number {
  const last = objective.length - 1 - ago;
  return (objective[last] - objective[last - SPAN]) / (SPAN * TOLERANCE * bins);
}

export function hasConverged(objective: number[], bins: number): boolean {
  return objective.length > SPAN && gain(objective, bins) < 1;
}

/** A guess, from the rate at which the gains have been shrinking. */
export function iterationsLeft(objective: number[], bins: number): number {
  if (hasConverged(objective, bins)) return 0;
  if (objective.length <= 2 * SPAN) return TYPICAL_ITERATIONS - objective.length;
  const rate = Math.log(gain(objective, bins, SPAN) / gain(objective, bins)) / SPAN;
  return Math.min(
    MAX_ITERATIONS - objective.length,
    1 + Math.log(gain(objective, bins)) / Math.max(0.6 * rate || 0, 0.03),
  );
}
