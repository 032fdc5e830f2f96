// How long a sweep will take, from fits that are timed here and now, and cut short.
import { availableParallelism } from 'node:os';
import { analyseStates } from '../analysis/analyse.ts';
import { bySize, canonical, fitKey } from '../analysis/compare/candidate.ts';
import type { Dataset } from '../data/dataset.ts';
import { fitModel } from '../ssm/fit/fit.ts';
import type { FitProgress } from '../ssm/result.ts';
import { binsOf, SAMPLE_BINS } from '../ssm/series.ts';
import { choosesStates, type FitSpec, fitSpec, mostStates } from '../ssm/spec.ts';
import { FOLDS } from '../ssm/verdict/blocks.ts';
import { sum } from '../numerics/dense.ts';
import { seededRandom } from '../numerics/random.ts';
import { given, operation, stagesTo } from './operation.ts';
import { threading } from './specs.ts';
import {
  candidatesOf,
  missingCells,
  secondsOfCell,
  type SweepEstimate,
  type SweepFold,
  sweepOn,
  sweepSpec,
} from './sweep-spec.ts';

/** A real fit may run for so many seconds: the longer, the more fits it stands for. */
const PATIENCE = { least: 1.5, perFit: 0.25, most: 8 };
/** The small fits that set the candidates against each other. */
const SMALL = { bins: 400, iterations: 8 };

/** A fit that starts from the states which repeat costs about as much as one with these settings. */
const LIKE_AUTOMATIC = { states: 3, starts: 1 };
/** The search cannot be cut short, so it is not timed. Bin for bin, it takes about as long as so many small fits of this kind. */
const LIKE_SEARCH = { fits: 2, model: 'slds', states: 8, latents: 4, starts: 1 } as const;

/** What is timed in a candidate's place: the same work, without the search. */
const standIn = (spec: FitSpec): FitSpec => ({
  ...spec,
  ...(choosesStates(spec) && LIKE_AUTOMATIC),
  skipVerdict: true,
});

const wallSeconds = (): number => performance.now() / 1000;
/** Other programs do not add to it. */
const cpuSeconds = (): number => sum(Object.values(process.cpuUsage())) / 1e6;

/** Work that is quicker than this is mostly compiling the first time, which a sweep does only once. */
const COLD_SECONDS = 1;

async function warmed(time: () => number | Promise<number>): Promise<number> {
  const first = await time();
  return first < COLD_SECONDS ? time() : first;
}

class Enough extends Error {}

/** Runs a fit until its `onProgress` throws. One that fails would cost the sweep as little, and is reported there. */
const tryFit = (...request: Parameters<typeof fitModel>): Promise<unknown> =>
  fitModel(...request).catch(() => {});

/** A fit that outlasts the patience is stopped, and taken at its word for what it has left. */
async function timeReal(
  dataset: Dataset,
  spec: FitSpec,
  patience: number,
  threads?: number,
): Promise<number> {
  const began = wallSeconds();
  let left = 0;
  const onProgress = ({ secondsLeft }: FitProgress): void => {
    if (wallSeconds() - began < patience || secondsLeft === null) return;
    left = secondsLeft;
    throw new Enough();
  };
  await tryFit(dataset, spec, { threads, onProgress });
  return wallSeconds() - began + left;
}

/** Learns from the first few training bins, and stops before the trials are labelled. */
async function timeSmall(dataset: Dataset, spec: FitSpec): Promise<number> {
  let { bins } = SMALL;
  const trainingBins = dataset.trainingBins.map((own) => {
    const kept = Math.min(own, bins);
    bins -= kept;
    return kept;
  });
  const { iterations } = SMALL;
  const onProgress = ({ objective }: FitProgress): void => {
    if (objective.length === iterations) throw new Enough();
  };
  const began = cpuSeconds();
  await tryFit({ ...dataset, trainingBins }, { ...spec, iterations }, { threads: 1, onProgress });
  return Math.max(0.001, cpuSeconds() - began);
}

async function timeSearch(dataset: Dataset, threads = availableParallelism()): Promise<number> {
  const { fits, ...like } = LIKE_SEARCH;
  const latents = Math.min(like.latents, dataset.channels);
  const spec = { ...fitSpec.parse({ ...like, latents, skipVerdict: true }), emissions: 'gaussian' as const };
  const bins = Math.min(sum(dataset.trainingBins), SAMPLE_BINS);
  const seconds = await warmed(() => timeSmall(dataset, spec));
  return (fits * seconds * Math.max(1, bins / SMALL.bins)) / Math.min(threads, FOLDS);
}

function timeAnalyses(dataset: Dataset): number {
  const { uniform } = seededRandom(0);
  const z = new Int32Array(binsOf(dataset));
  for (let bin = 1; bin < z.length; bin++) z[bin] = uniform() < 0.1 ? Math.floor(4 * uniform()) : z[bin - 1];
  const began = wallSeconds();
  analyseStates(dataset, { z, switchProbability: new Float64Array(z.length).map(uniform) });
  return wallSeconds() - began;
}

/**
 * Each candidate's time as a share of the largest one's. Small fits tell how the models compare, and how time
 * grows with K and with D, which is taken to be by a power of each.
 */
async function sharesOf(candidates: FitSpec[], largest: FitSpec, dataset: Dataset): Promise<number[]> {
  const timed = new Map<string, number>();
  async function secondsOf(change: Partial<FitSpec>): Promise<number> {
    const spec = canonical({ ...largest, ...change });
    const seconds = timed.get(fitKey(spec)) ?? (await timeSmall(dataset, spec));
    timed.set(fitKey(spec), seconds);
    return seconds;
  }
  const shareOf = async (change: Partial<FitSpec>): Promise<number> =>
    Math.min(1, (await secondsOf(change)) / (await secondsOf({})));
  async function powerOf(key: 'states' | 'latents', among: FitSpec[]): Promise<number> {
    const [least, most] = [Math.min(...among.map((spec) => Number(spec[key]))), Number(largest[key])];
    return least < most ? Math.log(await shareOf({ [key]: least })) / Math.log(least / most) : 0;
  }

  const ofStates = await powerOf(
    'states',
    candidates.filter(({ model }) => model !== 'lds'),
  );
  const ofLatents = await powerOf('latents', candidates);
  const shares = [];
  for (const spec of candidates) {
    const { model, latents } = spec;
    const byModel = model === largest.model ? 1 : await shareOf({ model });
    const byStates = model === 'lds' ? 1 : (mostStates(spec) / mostStates(largest)) ** ofStates;
    shares.push(byModel * byStates * ((latents ?? 1) / (largest.latents ?? 1)) ** ofLatents);
  }
  return shares;
}

/** A real fit of the largest candidate sets the scale. */
export const timeSweep = operation({
  schema: threading.extend({
    sweep: sweepSpec,
    dataset: given<Dataset>(),
    folds: given<Pick<SweepFold, 'stores'>[]>(),
  }),
  async run({ sweep: asked, dataset, folds, threads }, onProgress): Promise<SweepEstimate> {
    const sweep = sweepOn(asked, dataset);
    const [candidates, missing] = [candidatesOf(sweep).map(standIn), missingCells(sweep, folds)];
    if (missing.length === 0) return { costs: [], missing: 0, seconds: 0 };
    stagesTo(onProgress)('Timing a few fits, for an estimate');
    const patience = Math.min(PATIENCE.most, Math.max(PATIENCE.least, PATIENCE.perFit * missing.length));
    const [largest] = candidates.toSorted(bySize).slice(-1);
    const scale = await warmed(() => timeReal(dataset, largest, patience, threads));
    const shares = await sharesOf(candidates, largest, dataset);
    const search = sweep.shared.skipVerdict ? 0 : await timeSearch(dataset, threads);
    const analyses = await warmed(() => timeAnalyses(dataset));
    const costs = [...shares.map((share) => share * scale + analyses), search];
    return {
      costs,
      missing: missing.length,
      seconds: sum(missing.map((cell) => secondsOfCell(cell, costs))),
    };
  },
});
