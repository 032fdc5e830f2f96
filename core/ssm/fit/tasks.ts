// The work that a fit spreads over threads. This module is also those threads' entry.
import { availableParallelism } from 'node:os';
import type { Series } from '../../data/dataset.ts';
import type { Model } from '../model.ts';
import { affordableThreads } from '../../numerics/address-space.ts';
import { scanBlock, type ScanCrew } from '../../numerics/scan.ts';
import { createPool, serveTasks, sharedFloats, type Pool } from '../../numerics/thread-pool.ts';
import { Em, type Problem, type Run, type Sweeper } from './em.ts';
import { predictUnits } from '../evaluate/co-smoothing.ts';
import { label } from '../evaluate/label.ts';
import { refitLaw } from '../init/memory-search.ts';
import { isLinear, sweepLinear } from '../messages/lds-smoother.ts';
import { allocateLatents } from '../messages/moments.ts';
import { mergeStates } from './prune.ts';
import { chunksOf, inPieces } from '../series.ts';
import { addUp } from './statistics.ts';
import { seed, sweep } from './passes.ts';
import { startSwitching } from '../init/switching-start.ts';

function advance({
  problem,
  run,
  iterations,
}: {
  problem: Problem;
  run: Run;
  iterations: number;
}): Promise<Run> {
  return new Em(problem).advance(run, iterations);
}

const tasks = {
  seed,
  sweep,
  sweepLinear,
  scanBlock,
  label,
  predictUnits,
  startSwitching,
  advance,
  mergeStates,
  refitLaw,
};
serveTasks(tasks);

export type FitPool = Pool<typeof tasks>;

/** @param threads default: all cores. Fewer are used where a limit on address space leaves no room. */
export async function withPool<Result>(
  threads: number | undefined,
  work: (pool: FitPool) => Promise<Result>,
): Promise<Result> {
  const count = Math.min(threads ?? availableParallelism(), affordableThreads());
  const pool = createPool(tasks, new URL(import.meta.url), count);
  try {
    return await work(pool);
  } finally {
    await pool.close();
  }
}

export function crewOf(pool: FitPool): ScanCrew {
  return (blocks) => pool.forEachSync('scanBlock', blocks);
}

/** @param whole on shared memory */
export function pooledSweeper(whole: Series, pool: FitPool): Sweeper {
  const series = inPieces(whole);
  const chunks = chunksOf(series);
  // A lone chunk is swept on this thread, which leaves the others free for its scans.
  const crew = chunks.length === 1 ? crewOf(pool) : undefined;
  return {
    allocate: ({ K, D }) => allocateLatents(series.offsets, K, D, sharedFloats),
    seed: async (model, latents) =>
      void (await pool.map(
        'seed',
        chunks.map((chunk) => ({ series, chunk, model, latents })),
      )),
    sweep: async (model, latents, next) =>
      addUp(
        await pool.map(
          'sweep',
          chunks.map((chunk) => ({ series, chunk, model, latents, next, crew })),
        ),
      ),
  };
}

/** In bins. A linear sweep is so quick that a smaller chunk is not worth a message. */
const LINEAR_CHUNK = 20_000;

/** The quickest for this kind of model. A run that it sweeps may have no latents. */
export function sweeperFor(kind: Model, series: Series, pool: FitPool): Sweeper {
  if (!isLinear(kind, series)) return pooledSweeper(series, pool);
  const chunks = chunksOf(series, LINEAR_CHUNK);
  return {
    allocate: () => allocateLatents(Int32Array.of(0), 1, kind.D),
    seed: async () => {},
    sweep: async (model) =>
      addUp(
        await pool.map(
          'sweepLinear',
          chunks.map((chunk) => ({ series, chunk, model })),
        ),
      ),
  };
}
