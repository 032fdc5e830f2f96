// One fold of the verdict's cross-validation: a linear system and a switching one, each with and without the time course.
import { sum } from '../../numerics/dense.ts';
import { startFromLabels, type Labelling } from '../init/switching-start.ts';
import { gather, trialSpans, type Observed } from '../series.ts';
import { splitBlocks, type Block } from './blocks.ts';
import { substitute } from './quadratics.ts';
import { filterSeries } from './refit.ts';
import { LINEAR_EM, refitLinear, withMemory, type System } from './subspace.ts';
import { findTimeCourse, hasTrials } from './trends.ts';

/** In bins. */
const LEAD = 50;

export interface RivalsRequest {
  /** In all latents, with the drift taken out. */
  system: System;
  /** [bins, D] The latents' working values, likewise. */
  values: Float64Array;
  blocks: Block[];
  fold: number;
  /** The states that the switching models start from, found without this fold. */
  start: Labelling;
  /** How many unseen latents every model gets (`withMemory`). */
  memory: number;
}

/** Σ log p(y_t | y_<t) of each of the fold's blocks, in order. */
export interface Scores {
  linear: number[];
  switching: number[];
}

export async function scoreRivals(
  request: RivalsRequest,
): Promise<{ alone: Scores; withCourse: Scores | null }> {
  const { system, values, blocks, fold, start, memory } = request;
  const { learned, heldOut } = splitBlocks(blocks, fold);
  const { series } = system.problem;
  // A block that starts in mid-trial is predicted from the bins before it too, or its start would pass for a state.
  const withLeads = heldOut.map(({ from, to }) => ({
    from: Math.max(from - LEAD, series.offsets.findLast((start) => start <= from) ?? 0),
    to,
  }));
  const labels = Int32Array.from(learned.flatMap(({ from, to }) => [...start.labels.subarray(from, to)]));
  const score = async (evidence: Observed): Promise<Scores> => {
    const own = withMemory({ ...system, problem: { ...system.problem, series: evidence } }, memory);
    const { problem, run } = await refitLinear(
      own,
      gather(own.problem.series, learned, ArrayBuffer),
      LINEAR_EM[memory > 0 ? 'unseen' : 'seen'],
    );
    const switched = await startFromLabels({ problem, linear: run, labels, K: start.K, recurrent: true });
    const tested = gather(own.problem.series, withLeads, ArrayBuffer);
    const [linear, switching] = [run, switched].map(({ model }) => {
      const { logPredictive } = filterSeries(model, tested);
      return trialSpans(tested).map(({ to }, i) =>
        sum(logPredictive.subarray(to - (heldOut[i].to - heldOut[i].from), to)),
      );
    });
    return { linear, switching };
  };
  const course = hasTrials(blocks) && findTimeCourse(values, system.model.D, blocks, learned);
  return { alone: await score(series), withCourse: course ? await score(substitute(series, course)) : null };
}
