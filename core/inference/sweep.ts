// One pass over a chunk of trials: the unit of work that a thread takes.
import type { Series } from '../data/dataset.ts';
import type { Model } from '../models/model.ts';
import { CausalFilter } from './causal-filter.ts';
import { EStep } from './e-step.ts';
import { latentsOfTrial, type Latents } from './moments.ts';
import { longestTrial, observationsOf, type Span } from './series.ts';
import { emptyStatistics, type Statistics } from './statistics.ts';

export interface Pass {
  series: Series;
  chunk: Span;
  model: Model;
  latents: Latents;
}

/** The E-step. It writes the improved q(x) to `next`; with null there, it updates q(z) alone, for the law's sake. */
export function sweep({ series, chunk, model, latents, next }: Pass & { next: Latents | null }): Statistics {
  const step = new EStep(model, longestTrial(series, chunk));
  const statistics = emptyStatistics(model.K, series.channels, step.layout);
  for (let trial = chunk.from; trial < chunk.to; trial++) {
    let current = latentsOfTrial(latents, series.offsets, trial);
    step.load(observationsOf(series, trial));
    statistics.bound[0] += step.updateStates(current);
    if (next) {
      const improved = latentsOfTrial(next, series.offsets, trial);
      statistics.bound[0] += step.updateLatents(current, improved);
      step.addLatentStatistics(statistics, (current = improved));
    }
    step.addLawStatistics(statistics, current);
  }
  return statistics;
}

/** Writes a first q(x) to `latents`. It follows the causal filter: started cold, mean field locks into wrong states. */
export function seed({ series, chunk, model, latents }: Pass): void {
  const step = new EStep(model, longestTrial(series, chunk));
  const filter = new CausalFilter(model);
  for (let trial = chunk.from; trial < chunk.to; trial++) {
    const T = series.offsets[trial + 1] - series.offsets[trial];
    step.load(observationsOf(series, trial));
    const states =
      model.K > 1 ? filter.run(step.emissions.evidence, T).stateProbability : new Float64Array(T).fill(1);
    step.startLatents(states, latentsOfTrial(latents, series.offsets, trial));
  }
}
