// K as an upper bound: states that do not pay for their parameters are merged away, by a criterion like the BIC
// (Schwarz, 1978).
import { selectStates } from '../model.ts';
import { addScaled, sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { maximiseDynamics, pooledLogDensity } from '../dynamics.ts';
import { runShortEm, type Problem, type EmState } from './em.ts';
import { regroupStates } from '../messages/moments.ts';
import { binsOf } from '../series.ts';

/** The state that stays, and the one that it absorbs. */
export type Merge = [number, number];

/** Merges tried before a state is found to pay. */
const TRIED = 2;
/**
 * The share of the penalty that is charged. In full it would count information as if the latents were seen,
 * on top of what the priors already charge, and merge states that raise held-out scores on real spikes.
 */
const CHARGED = 0.3;

/** In nats. Merging goes on past a loss this small, which later merges may more than make up for. */
const PATIENCE = 10;

/** Rows of `table` [K, ·] added up by group. */
function pooled(table: Float64Array, K: number, groups: number[][]): Float64Array {
  const width = table.length / K;
  const out = new Float64Array(groups.length * width);
  groups.forEach((group, k) =>
    group.forEach((state) => addScaled(out, k * width, 1, table, state * width, width)),
  );
  return out;
}

/** The merges that change the dynamics least, given the current posterior. */
export function cheapestMerges({ model, statistics }: EmState, { prior }: Problem): Merge[] {
  const { K, dynamics } = model;
  const fit = (...group: number[]): number =>
    pooledLogDensity(pooled(statistics.steps, K, [group]), dynamics, prior);
  const alone = range(K).map((k) => fit(k));
  const bySize = range(K).sort((a, b) => statistics.occupancy[b] - statistics.occupancy[a]);
  return bySize
    .flatMap((i, rank) =>
      bySize.slice(rank + 1).map((j) => ({ i, j, loss: alone[i] + alone[j] - fit(i, j) })),
    )
    .sort((a, b) => a.loss - b.loss)
    .slice(0, TRIED)
    .map(({ i, j }) => [i, j]);
}

/** The run with two states as one, once it has settled. `run` is left as it is. */
export async function mergeStates(request: {
  problem: Problem;
  run: EmState;
  merge: Merge;
}): Promise<EmState> {
  const { problem, run, merge } = request;
  const { K } = run.model;
  const kept = range(K).filter((k) => k !== merge[1]);
  const groups = kept.map((k) => (k === merge[0] ? merge : [k]));
  const model = selectStates(run.model, kept);
  const sums = { steps: pooled(run.statistics.steps, K, groups), first: run.statistics.first };
  const dynamics = maximiseDynamics(model.dynamics, sums, problem.prior);
  const { moments, softmaxBoundWeights, entropy } = regroupStates(run.posterior, groups);
  const posterior = { moments: moments.slice(), softmaxBoundWeights, entropy: entropy.slice() };
  return runShortEm(problem, { model: { ...model, dynamics }, posterior });
}

/**
 * The objective less a penalty like the BIC's: half a log for each parameter, of its state's bins over
 * the bins that its prior is worth. A run on a sample is scaled up to all `trainingBins`, after taking
 * off the half nat that each parameter gains from noise alone.
 */
export function penalisedObjective(
  { model, statistics, objective }: EmState,
  problem: Problem,
  trainingBins: number,
): number {
  const { D, M } = model;
  const scale = trainingBins / binsOf(problem.series);
  const parts = [
    { parameters: D * (D + M + 1), priorBins: problem.prior.strength.flow },
    { parameters: (D * (D + 1)) / 2, priorBins: problem.prior.strength.noise },
    { parameters: D + M + 1, priorBins: 1 },
  ];
  const costOfState = (bins: number): number =>
    Math.log(trainingBins) +
    sum(
      parts.map(
        ({ parameters, priorBins }) =>
          (parameters / 2) *
          (Math.log1p((scale * bins) / priorBins) + ((scale - 1) * bins) / (bins + priorBins)),
      ),
    );
  return scale * objective - CHARGED * sum(statistics.occupancy.map(costOfState));
}

/** Merges states down to `most`, then on towards `fewest`, and keeps the run with the best penalised objective. */
export async function prune(
  start: EmState,
  problem: Problem,
  { fewest, most, trainingBins }: { fewest: number; most: number; trainingBins: number },
  tryMerges: (run: EmState, merges: Merge[]) => Promise<EmState[]>,
): Promise<EmState> {
  const score = (run: EmState): number => penalisedObjective(run, problem, trainingBins);
  let [run, best] = [start, start];
  while (run.model.K > fewest && score(run) > score(best) - PATIENCE) {
    const merged = await tryMerges(run, cheapestMerges(run, problem));
    run = merged.reduce((a, b) => (score(b) > score(a) ? b : a));
    if (best.model.K > most || score(run) >= score(best)) best = run;
  }
  return best;
}
