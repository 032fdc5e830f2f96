import { sum } from './dense.ts';
import { studentQuantile } from './distributions.ts';

export interface Estimate {
  value: number;
  /** A 95% interval; null with fewer than two trials. */
  interval: [low: number, high: number] | null;
}

const halfWidth = (variance: number, freedom: number): number =>
  studentQuantile(0.975, freedom) * Math.sqrt(variance);

/** The variance of one value, as the mean of a series sees it: from the series' slowest cosines. */
function longRunVariance(residuals: number[], cosines: number): number {
  const n = residuals.length;
  let total = 0;
  for (let j = 1; j <= cosines; j++) {
    let projection = 0;
    for (let i = 0; i < n; i++) projection += residuals[i] * Math.cos((Math.PI * j * (i + 0.5)) / n);
    total += projection ** 2;
  }
  return (2 * total) / (n * cosines);
}

/**
 * Σ differences / Σ sizes, over trials in the order of the session. Its interval is the wider of the paired t
 * interval and the equal-weighted cosine one, which holds where neighbouring trials are alike.
 * @param reused the share of a fit's training trials that are scored here too, by other folds. Two such trials
 *   each move the other's score, which raises the variance by up to that share.
 */
export function pairedInterval(differences: number[], sizes: number[], reused = 0): Estimate {
  const value = sum(differences) / sum(sizes);
  const residuals = differences.map((own, i) => own - value * sizes[i]).filter((_, i) => sizes[i] > 0);
  const n = residuals.length;
  if (n < 2) return { value, interval: null };
  const cosines = Math.min(n - 1, Math.max(4, Math.round(0.6 * n ** (2 / 3))));
  const ordinary = halfWidth(
    ((1 + reused) * sum(residuals.map((residual) => residual ** 2))) / (n - 1),
    n - 1,
  );
  const robust = halfWidth(longRunVariance(residuals, cosines), cosines);
  const reach = (Math.max(ordinary, robust) * Math.sqrt(n)) / sum(sizes);
  return { value, interval: [value - reach, value + reach] };
}
