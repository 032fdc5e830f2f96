// Passes over a chunk of trials: the units of work that a thread takes.
import type { Model } from '../model.ts';
import { withWorkspace } from '../../numerics/kernels.ts';
import type { ScanCrew } from '../../numerics/scan.ts';
import { CausalFilter } from '../messages/switching-filter.ts';
import { EStep } from './e-step.ts';
import { copyLatents, latentsOfTrial, type Latents } from '../messages/moments.ts';
import { allTrials, binsOf, type Observed, type Span } from '../series.ts';
import { kept, type Statistics } from './statistics.ts';

export interface Pass {
  series: Observed;
  chunk: Span;
  model: Model;
  latents: Latents;
}

/** Loads each trial in turn, and yields its number and a copy of its latents, in the workspace. */
function* eachTrial(step: EStep, { series, chunk, latents }: Pass): Generator<[number, Latents]> {
  for (let trial = chunk.from; trial < chunk.to; trial++) {
    step.load(trial);
    copyLatents(step.latents[0], latentsOfTrial(latents, series.offsets, trial));
    yield [trial, step.latents[0]];
  }
}

/**
 * The E-step. It writes the improved q(x) to `next`, which may be `latents`. With null there, it updates q(z)
 * alone, for the law's sake.
 */
export function sweep(pass: Pass & { next: Latents | null; crew?: ScanCrew }): Statistics {
  return withWorkspace(() => {
    const step = new EStep(pass.model, pass.series, pass.chunk, pass.crew);
    const statistics = step.emptyStatistics();
    for (const [trial, latents] of eachTrial(step, pass)) {
      statistics.bound[0] += step.updateStates(latents);
      if (pass.next) {
        const improved = step.latents[1];
        statistics.bound[0] += step.updateLatents(latents, improved);
        step.addLatentStatistics(statistics, improved);
        copyLatents(latentsOfTrial(pass.next, pass.series.offsets, trial), improved);
      }
      step.addLawStatistics(statistics);
    }
    return kept(statistics);
  });
}

/** Writes a first q(x) to `latents`. It follows the causal filter: started cold, mean field locks into wrong states. */
export function seed({ model, series, chunk, latents }: Pass): void {
  withWorkspace(() => {
    const step = new EStep(model, series, chunk);
    const filter = new CausalFilter(model);
    const exact = model.K === 1 && !step.emissions.linearise;
    for (let trial = chunk.from; trial < chunk.to; trial++) {
      step.load(trial);
      const [first] = step.latents;
      step.startLatents(exact ? new Float64Array(step.T).fill(1) : filter.run(step).stateProbability, first);
      copyLatents(latentsOfTrial(latents, series.offsets, trial), first);
    }
  });
}

/** The statistics of the dynamics and the emissions for a given q(x), whose centres stand for q(z). Their `bound` lacks the terms that a state enters. */
export function statisticsGiven(series: Observed, model: Model, given: Latents): Statistics {
  return withWorkspace(() => {
    const chunk = allTrials(series);
    const step = new EStep(model, series, chunk);
    const statistics = step.emptyStatistics();
    for (const [, latents] of eachTrial(step, { series, chunk, model, latents: given })) {
      statistics.bound[0] += step.assume(latents);
      step.addLatentStatistics(statistics, latents);
    }
    return kept(statistics);
  });
}

/** The series with each bin's observations replaced by their quadratic tangent at q(x). */
export function asEvidence(series: Observed, model: Model, given: Latents): Observed {
  return withWorkspace(() => {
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
  });
}
