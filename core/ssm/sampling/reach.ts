// How far a model's samples may stray from the data that it was fitted to. Beyond that it says nothing true:
// a state's flow may be unstable, and a Poisson rate is exponential in x.
import { rangeOf } from '../../data/values.ts';
import { dot } from '../../numerics/dense.ts';
import { requireFinite } from '../../numerics/finite.ts';
import { range } from '../../numerics/matrices.ts';
import { type Model, channelCount, loadingsOf } from '../model.ts';
import { EMISSION_FAMILIES } from '../emissions/families.ts';

/** The least margin, in standard deviations of the model's first bin. Posterior means can vary far less than x. */
const LEAST_MARGIN = 8;
/** A unit's ceiling is this many times its highest fitted rate, and at least this many spikes a bin. */
export const CEILING = { times: 4, least: 10 };

export interface Reach {
  /** [D] The least and the greatest value of each latent, beyond which a path has run away. */
  bounds: [number, number][];
  /** [N] The highest rate at which each unit's counts are drawn, in spikes a bin. 0 for a channel that is not of counts. */
  ceilings: Float64Array;
}

/** The range of the fitted latents x [bins, D], with its own width again on either side. */
export function latentBounds({ D, dynamics }: Model, x: Float64Array): Reach['bounds'] {
  return range(D).map((latent) => {
    const [low, high] = rangeOf([x], D, latent);
    const margin = Math.max(high - low, LEAST_MARGIN * Math.sqrt(dynamics.Sigma0[latent * (D + 1)]));
    return [low - margin, high + margin];
  });
}

/** The reach of a model whose fitted latents are x [bins, D]. */
export function reachOf(model: Model, x: Float64Array): Reach {
  const { D, readouts } = model;
  requireFinite({ x }, 'saved fit');
  const ceilings = new Float64Array(channelCount(model));
  for (const readout of readouts) {
    const { counts, mean } = EMISSION_FAMILIES[readout.family];
    const C = loadingsOf(readout, D);
    for (let n = 0; n < readout.d.length && counts; n++) {
      let peak = -Infinity;
      for (let at = 0; at < x.length; at += D) peak = Math.max(peak, dot(C, n * D, x, at, D));
      ceilings[readout.channels[n]] = Math.max(CEILING.least, CEILING.times * mean(readout.d[n] + peak, 0));
    }
  }
  return { bounds: latentBounds(model, x), ceilings };
}

/** The first bin of a path x [bins, D] that is out of bounds; null if it never runs away. */
export function runsAwayAt(x: Float64Array, bounds: Reach['bounds']): number | null {
  const D = bounds.length;
  const first = x.findIndex((value, at) => !(value >= bounds[at % D][0] && value <= bounds[at % D][1]));
  return first < 0 ? null : Math.floor(first / D);
}
