// Noise that wanders but has no trend, as the slowest cosines of a session see it.
// The cosines' coefficients are then all but independent and Gaussian, so a kind of noise is a spectrum: their variances.
import { sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import type { Basis } from './splines.ts';

/** Faster cosines are left out, so how neighbouring trials are correlated does not matter. */
const MOST_COSINES = 32;

/** The null's correlations fall by a factor e within this many trials, or this share of the session if that is longer. */
const [MEMORY_TRIALS, MEMORY_SHARE] = [20, 0.1];

/** [cosines] Variances, scaled to a product of 1. */
export type Spectrum = Float64Array;

/** Orthonormal, from half a cycle over the session upward. */
export function slowCosines(trials: number): Basis {
  return range(Math.min(MOST_COSINES, trials - 1)).map((j) =>
    Float64Array.from(
      range(trials),
      (i) => Math.sqrt(2 / trials) * Math.cos((Math.PI * (j + 1) * (i + 0.5)) / trials),
    ),
  );
}

/** @param variance of a frequency in half cycles a session, which is warped so that an AR(1) keeps its form up to the fastest */
export function spectrumOf(trials: number, variance: (frequency: number, index: number) => number): Spectrum {
  const values = Float64Array.from(range(Math.min(MOST_COSINES, trials - 1)), (j) =>
    variance(((2 * trials) / Math.PI) * Math.sin((Math.PI * (j + 1)) / (2 * trials)), j),
  );
  const scale = Math.exp(sum(values.map(Math.log)) / values.length);
  return values.map((value) => value / scale);
}

/** An AR(1) under white noise: flat up to the frequency `corner`, then falling as its square, and flat again from `floor`. */
export const autoregression = (trials: number, corner: number, floor = Infinity): Spectrum =>
  spectrumOf(trials, (frequency) => (1 + (frequency / floor) ** 2) / (corner ** 2 + frequency ** 2));

/** Every kind of noise that a trend is tested against: the autoregressions of the longest memory, and all the others. */
export function nullSpectra(trials: number): { slowest: Spectrum[]; others: Spectrum[] } {
  const lowest = trials / (Math.PI * Math.max(MEMORY_TRIALS, MEMORY_SHARE * trials));
  const corners: number[] = [];
  for (let corner = lowest; corner < Math.min(MOST_COSINES, trials - 1); corner *= 2) corners.push(corner);
  const [slowest, ...faster] = corners.map((corner, i) =>
    [...corners.slice(i + 1), Infinity].map((floor) => autoregression(trials, corner, floor)),
  );
  // White noise, and long memory up to 1 / f.
  const powerLaws = [0, 0.5, 1].map((power) => spectrumOf(trials, (frequency) => frequency ** -power));
  return { slowest, others: [...faster.flat(), ...powerLaws] };
}
