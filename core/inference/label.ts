// What a fitted model makes of any trials. Training and held-out trials are treated alike.
import type { Series } from '../data/dataset.ts';
import type { Model } from '../models/model.ts';
import { CausalFilter } from './causal-filter.ts';
import { EStep } from './e-step.ts';
import { allocateLatents, meansOf } from './moments.ts';
import type { Posterior } from './result.ts';
import { longestTrial, observationsOf, type Span } from './series.ts';

const MAX_STEPS = 30;
const TOLERANCE = 1e-3; // nats a bin

export interface Labels extends Posterior {
  /** [bins] log p(y_t | y_<t). */
  logPredictive: Float64Array;
}

export function emptyLabels(bins: number, { K, D }: Model): Labels {
  return {
    z: new Int32Array(bins),
    x: new Float64Array(bins * D),
    stateProbability: new Float64Array(bins * K),
    switchProbability: new Float64Array(bins),
    logPredictive: new Float64Array(bins),
  };
}

/** Writes `part` into `whole`, from bin `at`. */
export function placeLabels(whole: Labels, at: number, part: Labels): void {
  for (const name of Object.keys(whole) as (keyof Labels)[]) {
    whole[name].set(part[name], (at * whole[name].length) / whole.z.length);
  }
}

/** The causal filter, then E-steps until each trial settles. */
export function label({ series, chunk, model }: { series: Series; chunk: Span; model: Model }): Labels {
  const { offsets } = series;
  const { K, D } = model;
  const step = new EStep(model, longestTrial(series, chunk));
  const filter = new CausalFilter(model);
  const labels = emptyLabels(offsets[chunk.to] - offsets[chunk.from], model);
  for (let trial = chunk.from; trial < chunk.to; trial++) {
    const T = offsets[trial + 1] - offsets[trial];
    let [latents, spare] = [0, 1].map(() => allocateLatents(Int32Array.of(0, T), K, D));
    step.load(observationsOf(series, trial));
    const { logPredictive, stateProbability } = filter.run(step.emissions.evidence, T);
    step.startLatents(stateProbability, latents);
    for (let steps = 0, previous = -Infinity; K > 1; steps++) {
      const bound = step.updateStates(latents);
      if (steps === MAX_STEPS || bound - previous < TOLERANCE * T) break;
      step.updateLatents(latents, spare);
      [latents, spare, previous] = [spare, latents, bound];
    }
    placeLabels(labels, offsets[trial] - offsets[chunk.from], {
      z: step.viterbi(),
      x: meansOf(latents.moments, step.layout),
      stateProbability: step.states.probability.subarray(0, T * K),
      switchProbability: step.states.switching.subarray(0, T),
      logPredictive,
    });
  }
  return labels;
}
