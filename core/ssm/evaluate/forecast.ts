// Forecasts: futures sampled from the filtered posterior of a trial's last bin.
import type { Model } from '../model.ts';
import {
  drawIndex,
  transitionRule,
  noiseSource,
  sampleLatents,
  type LatentPath,
} from '../sampling/sample.ts';
import { RecurrentLogits, softmaxForm } from '../transitions/transitions.ts';
import { requireFinite } from '../../numerics/finite.ts';
import { withWorkspace } from '../../numerics/kernels.ts';
import { flatten, range } from '../../numerics/matrices.ts';
import { seededRandom } from '../../numerics/random.ts';
import { refuseMismatch } from './apply.ts';
import { ImmFilter } from '../messages/switching-filter.ts';
import { EStep } from '../fit/e-step.ts';
import { unpack } from '../messages/moments.ts';
import { unsieved, type Sieve } from '../sampling/trials.ts';
import type { Observed } from '../series.ts';

export interface ForecastOptions {
  /** Bins to look ahead. */
  steps: number;
  /** Futures to sample. */
  draws: number;
  seed: number;
  /** [steps, M] The inputs to come. Default: zeros. */
  u?: Float64Array;
  /** Default: every future that is drawn. */
  sieve?: Sieve;
}

/** Mean and standard deviation over the sampled futures, [steps, ·]. */
interface Spread {
  mean: Float64Array;
  sd: Float64Array;
}

export interface Forecast {
  stateProbability: Float64Array; // [steps, K]
  x: Spread;
  /** Observation noise included. */
  y: Spread;
}

/** Takes one draw after another (Welford's method). */
function runningSpread(length: number): { add(values: Float64Array): void; result(): Spread } {
  const [mean, squares] = [new Float64Array(length), new Float64Array(length)];
  let draws = 0;
  return {
    add(values) {
      draws++;
      for (let i = 0; i < length; i++) {
        const deviation = values[i] - mean[i];
        mean[i] += deviation / draws;
        squares[i] += deviation * (values[i] - mean[i]);
      }
    },
    result: () => ({ mean, sd: squares.map((total) => Math.sqrt(total / draws)) }),
  };
}

/** What follows the last bin of one trial: futures sampled from the causal filter's belief there. */
export function forecast(
  model: Model,
  series: Observed,
  trial: number,
  { steps, draws, seed, u, sieve = unsieved(model) }: ForecastOptions,
): Forecast {
  refuseMismatch(model, series);
  const { K, D, M } = model;
  const { weights, blocks, fields, T } = withWorkspace(() => {
    const step = new EStep(model, series, { from: trial, to: trial + 1 });
    const filter = new ImmFilter(model);
    step.load(trial);
    const { stateProbability } = filter.run(step);
    requireFinite({ stateProbability, x: filter.moments }, 'forecast');
    return {
      weights: stateProbability.subarray(-K),
      blocks: range(K).map((k) => unpack(filter.moments, k * step.layout.momentSize, D + 1)),
      fields: filter.fields.slice(),
      T: step.T,
    };
  });

  const random = seededRandom(seed);
  const means = blocks.map((block) => block.subMatrix(0, D - 1, D, D));
  const covariances = blocks.map((block, k) =>
    block.subMatrix(0, D - 1, 0, D - 1).sub(means[k].mmul(means[k].transpose())),
  );
  const addNoise = noiseSource(flatten(...covariances), D, random);
  const form = softmaxForm(model.transitions);
  // A sampled path's first bin is the trial's last.
  const inputs = new Float64Array((steps + 1) * M);
  inputs.set(u ?? [], M);

  const stateProbability = new Float64Array(steps * K);
  const [x, y] = [runningSpread(steps * D), runningSpread(steps * series.channels)];
  const drawFuture = (): LatentPath => {
    const k = drawIndex(weights, random);
    const first = { z: k, x: flatten(means[k]) };
    addNoise(k, first.x);
    const field = new RecurrentLogits(form);
    field.h.set(fields.subarray(k * K, (k + 1) * K));
    const rule = transitionRule(form, random, field);
    return sampleLatents(model.dynamics, (t, from, v) => rule(T - 1 + t, from, v), steps + 1, random, {
      u: inputs,
      first,
    });
  };
  for (let draw = 0; draw < draws; draw++) {
    const path = sieve.path(drawFuture);
    for (let t = 0; t < steps; t++) stateProbability[t * K + path.z[t + 1]] += 1 / draws;
    x.add(path.x.subarray(D));
    y.add(sieve.observations(path.x.subarray(D), random));
  }
  return { stateProbability, x: x.result(), y: y.result() };
}
