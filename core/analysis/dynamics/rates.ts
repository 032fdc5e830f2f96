// The firing rates that a fit's latents stand for.
import type { Projection } from '../../data/dataset.ts';
import { firstFrom } from '../../data/binning/bins.ts';
import type { Posterior } from '../../ssm/result.ts';
import { addScaled, argMax, dot } from '../../numerics/dense.ts';
import { EMISSION_FAMILIES, type Emissions } from '../../ssm/emissions/families.ts';

/** E √n for n ~ Poisson(mean). */
function expectedRoot(mean: number): number {
  let [total, probability] = [0, Math.exp(-mean)];
  for (let count = 1; count < 3 * mean + 30; count++) {
    probability *= mean / count;
    total += probability * Math.sqrt(count);
  }
  return total;
}

/** Mean counts from 0 to 36, closest together near 0, and the expected square root at each. */
const MEANS = Float64Array.from({ length: 301 }, (_, step) => (step / 50) ** 2);
const ROOTS = MEANS.map(expectedRoot);

/**
 * The mean of a Poisson count whose square root has this mean. Squaring would not do: where most bins are empty,
 * √n is n. Below 0 it goes on as a straight line, so that errors cancel in a mean over units.
 */
export function countFromRoot(root: number): number {
  if (root <= 0) return root;
  const above = firstFrom(ROOTS, root);
  // The variance of √n tends to 1/4.
  if (above === ROOTS.length) return root * root + 0.25;
  const share = (root - ROOTS[above - 1]) / (ROOTS[above] - ROOTS[above - 1]);
  return MEANS[above - 1] + share * (MEANS[above] - MEANS[above - 1]);
}

/** From latents to what was recorded: a session's units, or an array source's channels. */
export interface Readout {
  weights: Float64Array; // [sources, D]
  offsets: Float64Array; // [sources]
  /** From the mean and variance of weights · x + offset to the expected count in a bin, or to the channel's value. */
  link: (drive: number, variance: number) => number;
}

/** @param projection that of the dataset; none for an array source */
export function readoutOf({ family, C, d }: Emissions, projection?: Projection): Readout {
  const { counts, mean } = EMISSION_FAMILIES[family];
  if (counts || !projection) return { weights: C, offsets: d, link: mean };
  const { means, loadings } = projection;
  const [channels, D] = [d.length, C.length / d.length];
  const weights = new Float64Array(means.length * D);
  loadings.forEach((loading, at) =>
    addScaled(weights, Math.floor(at / channels) * D, loading, C, (at % channels) * D, D),
  );
  const offsets = means.map((mean, unit) => mean + dot(loadings, unit * channels, d, 0, channels));
  return { weights, offsets, link: countFromRoot };
}

/** [bins] The mean over these units or channels. */
export function reconstruct(
  { weights, offsets, link }: Readout,
  { x, xSd }: Pick<Posterior, 'x' | 'xSd'>,
  sources: number[],
): Float64Array {
  const D = weights.length / offsets.length;
  const [squares, variances] = [weights, xSd].map((values) => values.map((value) => value * value));
  const means = new Float64Array(x.length / D);
  for (const source of sources) {
    for (let bin = 0; bin < means.length; bin++) {
      const drive = offsets[source] + dot(weights, source * D, x, bin * D, D);
      // A fit does not keep the latents' covariances.
      means[bin] += link(drive, dot(squares, source * D, variances, bin * D, D)) / sources.length;
    }
  }
  return means;
}

/** The unit or channel whose reconstruction moves most with the latents. */
export function mostTuned({ weights, offsets, link }: Readout): number {
  const D = weights.length / offsets.length;
  const swings = offsets.map(
    (offset, source) =>
      link(offset + Math.sqrt(dot(weights, source * D, weights, source * D, D)), 0) - link(offset, 0),
  );
  return argMax(swings, 0, swings.length);
}
