// The work that a fit spreads over threads. This module is also those threads' entry.
import { availableParallelism } from 'node:os';
import type { Series } from '../data/dataset.ts';
import { scanBlock, type ScanCrew } from '../numerics/scan.ts';
import { createPool, serveTasks, sharedFloats, type Pool } from '../numerics/thread-pool.ts';
import { Em, type Problem, type Run, type Sweeper } from './em.ts';
import { predictUnits } from './co-smoothing.ts';
import { label } from './label.ts';
import { refitLaw } from './law-search.ts';
import { allocateLatents } from './moments.ts';
import { mergeStates } from './prune.ts';
import { chunksOf } from './series.ts';
import { addUp } from './statistics.ts';
import { seed, sweep } from './sweep.ts';
import { startSwitching } from './switching-start.ts';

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

const tasks = { seed, sweep, scanBlock, label, predictUnits, startSwitching, advance, mergeStates, refitLaw };
serveTasks(tasks);

export type FitPool = Pool<typeof tasks>;

/** @param threads default: all cores */
export async function withPool<Result>(
  threads: number | undefined,
  work: (pool: FitPool) => Promise<Result>,
): Promise<Result> {
  const pool = createPool(tasks, new URL(import.meta.url), threads ?? availableParallelism());
  try {
    return await work(pool);
  } finally {
    await pool.close();
  }
}

export function crewOf(pool: FitPool): ScanCrew {
  let room = sharedFloats(0);
  return {
    share: (length) => (room = room.length === length ? room : sharedFloats(length)),
    run: (blocks) => pool.forEachSync('scanBlock', blocks),
  };
}

/** @param series on shared memory */
export function pooledSweeper(series: Series, pool: FitPool): Sweeper {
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
