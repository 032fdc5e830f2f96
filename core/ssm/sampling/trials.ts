// Sampling observations, and whole trials.
import { dot, sum } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import { familyOf } from '../emissions/emissions.ts';
import { EMISSION_FAMILIES } from '../emissions/families.ts';
import { channelCount, covariateCount, loadingsOf, type Model } from '../model.ts';
import type { Exogenous } from '../series.ts';
import { softmaxForm } from '../transitions/transitions.ts';
import { type LatentPath, transitionRule, sampleLatents } from './sample.ts';

interface ObservationOptions extends Exogenous {
  /** The rate at which channel n's count is drawn, given the model's. */
  held?: (rate: number, n: number) => number;
}

/** y [bins, N] for latents x [bins, D]. A channel that is constant stays so. */
export function sampleObservations(
  model: Model,
  x: Float64Array,
  random: Random,
  options: ObservationOptions = {},
): Float64Array {
  const { held, covariates = new Float64Array(), emissionOffsets } = options;
  const [D, N, bins] = [model.D, channelCount(model), x.length / model.D];
  const y = new Float64Array(bins * N);
  for (const readout of model.readouts) {
    const { family, channels, d, F } = readout;
    const [C, P] = [loadingsOf(readout, D), covariateCount(readout)];
    if (P > 0 && covariates.length !== bins * P)
      throw new RangeError(`The model takes ${P} covariates a bin.`);
    const { counts, mean } = EMISSION_FAMILIES[family];
    const draw = familyOf(readout).sampler(readout, random);
    for (let t = 0; t < bins; t++) {
      for (let n = 0; n < channels.length; n++) {
        const at = t * N + channels[n];
        const exogenous = dot(F, n * P, covariates, t * P, P) + (emissionOffsets?.[at] ?? 0);
        const expected = mean(d[n] + dot(C, n * D, x, t * D, D) + exogenous, 0);
        y[at] = draw(counts && held ? held(expected, channels[n]) : expected, n);
      }
    }
  }
  return y;
}

/** What stands between a model and its sample. */
export interface Sieve {
  /** One of the paths that `draw` gives. */
  path(draw: () => LatentPath): LatentPath;
  /** y [bins, N] for latents x [bins, D]. */
  observations(x: Float64Array, random: Random): Float64Array;
}

/** Takes whatever the model draws. */
export const unsieved = (model: Model, exogenous?: Exogenous): Sieve => ({
  path: (draw) => draw(),
  observations: (x, random) => sampleObservations(model, x, random, exogenous),
});

/**
 * Independent trials of the given lengths, laid end to end.
 * @param u [bins, M] Default: zeros.
 */
export function sampleTrials(
  model: Model,
  lengths: readonly number[],
  random: Random,
  u?: Float64Array,
  sieve = unsieved(model),
): LatentPath & { y: Float64Array } {
  const { D, M, transitions, dynamics } = model;
  const form = softmaxForm(transitions);
  const z = new Int32Array(sum(lengths));
  const x = new Float64Array(z.length * D);
  let at = 0;
  for (const length of lengths) {
    const path = sieve.path(() =>
      sampleLatents(dynamics, transitionRule(form, random), length, random, {
        u: u?.subarray(at * M),
      }),
    );
    z.set(path.z, at);
    x.set(path.x, at * D);
    at += length;
  }
  return { z, x, y: sieve.observations(x, random) };
}
