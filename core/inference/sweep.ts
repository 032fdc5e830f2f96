// Passes over a chunk of trials: the units of work that a thread takes.
import type { Model } from '../models/model.ts';
import type { ScanCrew } from '../numerics/scan.ts';
import { CausalFilter } from './causal-filter.ts';
import { EStep } from './e-step.ts';
import { latentsOfTrial, type Latents } from './moments.ts';
import { allTrials, binsOf, type Observed, type Span } from './series.ts';
import type { Statistics } from './statistics.ts';

export interface Pass {
  series: Observed;
  chunk: Span;
  model: Model;
  latents: Latents;
}

/** Loads each trial in turn, and yields its number and its latents. */
function* eachTrial(step: EStep, { series, chunk, latents }: Pass): Generator<[number, Latents]> {
  for (let trial = chunk.from; trial < chunk.to; trial++) {
    step.load(trial);
    yield [trial, latentsOfTrial(latents, series.offsets, trial)];
  }
}

/** The E-step. It writes the improved q(x) to `next`; with null there, it updates q(z) alone, for the law's sake. */
export function sweep(pass: Pass & { next: Latents | null; crew?: ScanCrew }): Statistics {
  const step = new EStep(pass.model, pass.series, pass.chunk, pass.crew);
  const statistics = step.emptyStatistics();
  for (const [trial, latents] of eachTrial(step, pass)) {
    statistics.bound[0] += step.updateStates(latents);
    if (pass.next) {
      const improved = latentsOfTrial(pass.next, pass.series.offsets, trial);
      statistics.bound[0] += step.updateLatents(latents, improved);
      step.addLatentStatistics(statistics, improved);
    }
    step.addLawStatistics(statistics);
  }
  return statistics;
}

/** Writes a first q(x) to `latents`. It follows the causal filter: started cold, mean field locks into wrong states. */
export function seed(pass: Pass): void {
  const { model, series, chunk } = pass;
  const step = new EStep(model, series, chunk);
  const filter = new CausalFilter(model);
  const exact = model.K === 1 && !step.emissions.lineariseBin;
  for (const [, latents] of eachTrial(step, pass)) {
    step.startLatents(exact ? new Float64Array(step.T).fill(1) : filter.run(step).stateProbability, latents);
  }
}

/** The statistics of the dynamics and the emissions for a given q(x), whose centres stand for q(z). */
export function statisticsGiven(series: Observed, model: Model, given: Latents): Statistics {
  const chunk = allTrials(series);
  const step = new EStep(model, series, chunk);
  const statistics = step.emptyStatistics();
  for (const [, latents] of eachTrial(step, { series, chunk, model, latents: given })) {
    step.assume(latents);
    step.addLatentStatistics(statistics, latents);
  }
  return statistics;
}

/** The series with each bin's observations replaced by their quadratic tangent at q(x). */
export function asEvidence(series: Observed, model: Model, given: Latents): Observed {
  const chunk = allTrials(series);
  const step = new EStep(model, series, chunk);
  const { own } = step.layout;
  const y = new Float64Array(binsOf(series) * own);
  for (const [trial, { moments }] of eachTrial(step, { series, chunk, model, latents: given })) {
    step.emissions.expect(moments);
    step.emissions.linearise?.(moments);
    y.set(step.emissions.evidence.subarray(0, step.T * own), series.offsets[trial] * own);
  }
  return { ...series, y, channels: own, holdsEvidence: true };
}
