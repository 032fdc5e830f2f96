// What a sweep is: plain settings, which name no source and so hold for any.
import { z } from 'zod';
import { candidateKey, canonical } from '../analysis/compare/candidate.ts';
import { distinct } from '../numerics/lists.ts';
import { setting, wordingsOf } from '../settings/setting.ts';
import type { Dataset } from '../data/dataset.ts';
import type { FitStore } from '../store/store.ts';
import { counted } from '../views/wording.ts';
import { type FitSpec, fitSpec, MODELS } from '../ssm/spec.ts';
import { range } from '../numerics/matrices.ts';

export const MOST_CELLS = 500;

const { states, latents } = fitSpec.shape;
const wordings = wordingsOf(fitSpec);

/** The settings that every fit of a sweep shares. */
export const sharedSpec = fitSpec.omit({ model: true, states: true, latents: true });

export const sweepSpec = z.strictObject({
  models: setting(
    z
      .array(z.enum(MODELS))
      .min(1)
      .max(MOST_CELLS)
      .default([...MODELS]),
    {
      label: 'Models',
      help: 'Each is fitted with every K, D, seed and fold. Fits that are there are skipped.',
      flag: 'model',
    },
  ),
  states: setting(z.array(states.unwrap()).min(1).max(MOST_CELLS).default([2, 4, 8]), {
    ...wordings.states,
    help: 'One or more, with commas between. An LDS has one state.',
  }),
  latents: setting(z.array(latents.unwrap().unwrap()).max(MOST_CELLS).default([]), wordings.latents),
  /** They count up from the seed of `shared`. */
  seeds: setting(z.int().min(1).max(20).default(1), {
    label: 'Seeds',
    help: 'How many. Scores are averaged over them, and states compared. An LDS needs one.',
  }),
  /** From fold 0. One is the dataset as it is. */
  folds: setting(z.int().min(1).max(20).default(1), {
    label: 'Folds',
    help: 'How many. Each holds out other trials, which narrows the intervals.',
  }),
  /** The other settings. Those of an irSLDS go to no other model. */
  shared: fitSpec.prefault({}),
});
export type SweepSpec = z.infer<typeof sweepSpec>;

/** A sweep as it is run. */
export const sweepRun = z.object({
  sweep: sweepSpec,
  /** [candidates] The seconds that a fit of each is expected to take, from an estimate. */
  costs: z.array(z.number()).optional(),
  /** Places in the list of cells, of those that ended an earlier process. They count as failed. */
  fatal: z.array(z.int()).optional(),
});

/** One fit of a sweep. `fold` and `candidate` are places in the sweep's lists of them. */
interface Cell {
  fold: number;
  candidate: number;
  spec: FitSpec;
}

/** Each once. The quickest come first, and the largest last. */
export function candidatesOf({ models, states, latents, shared }: SweepSpec): FitSpec[] {
  const all = (latents.length > 0 ? distinct(latents) : [null]).flatMap((D) =>
    distinct(states).flatMap((K) =>
      MODELS.filter((model) => models.includes(model))
        .reverse()
        .map((model) => canonical({ ...shared, model, states: K, latents: D })),
    ),
  );
  const unique = [...new Map(all.map((spec) => [candidateKey(spec), spec])).values()];
  return unique.sort((a, b) => Number(a.latents) - Number(b.latents) || a.states - b.states);
}

/** The cells of each fold. An LDS has no random start, so it is fitted with the first seed alone. */
function cellsOfFold(sweep: SweepSpec): Omit<Cell, 'fold'>[] {
  const candidates = candidatesOf(sweep);
  return range(sweep.seeds).flatMap((later) =>
    candidates.flatMap((spec, candidate) =>
      later > 0 && spec.model === 'lds' ? [] : { candidate, spec: { ...spec, seed: spec.seed + later } },
    ),
  );
}

/** The fits that each fold gets. */
export const specsOf = (sweep: SweepSpec): FitSpec[] => cellsOfFold(sweep).map(({ spec }) => spec);

export const countCells = (sweep: SweepSpec): number => specsOf(sweep).length * sweep.folds;

/** A fold is finished before the next begins, so that a sweep which is cut short still compares. */
export function cellsOf(sweep: SweepSpec): Cell[] {
  const cells = cellsOfFold(sweep);
  return range(sweep.folds).flatMap((fold) => cells.map((cell) => ({ ...cell, fold })));
}

export interface SweepFold {
  load(): Dataset;
  /** Each is to have every fit. */
  stores: FitStore[];
}

/** The cells that any store of their fold lacks, with their places in the list. A fold with no store lacks all. */
export function missingCells(
  sweep: SweepSpec,
  folds: Pick<SweepFold, 'stores'>[],
): (Cell & { index: number })[] {
  return cellsOf(sweep).flatMap((cell, index) => {
    const { stores } = folds[cell.fold];
    return stores.length > 0 && stores.every((store) => store.has(cell.spec)) ? [] : { ...cell, index };
  });
}

/** What is wrong with the sweep, whatever its data; null if nothing is. */
export function sweepProblem(sweep: SweepSpec): string | null {
  const cells = countCells(sweep);
  if (cells > MOST_CELLS)
    return `That is ${cells} fits, and a sweep has at most ${MOST_CELLS}. Ask for fewer states, latents, seeds or folds.`;
  if (!fitSpec.shape.seed.safeParse(sweep.shared.seed + sweep.seeds - 1).success)
    return 'The last seed would be too large. Start from a lower one.';
  return null;
}

/** No more exact than an estimate is. */
export function roughTime(seconds: number): string {
  if (seconds < 90)
    return `${seconds < 20 ? Math.max(1, Math.ceil(seconds)) : 5 * Math.round(seconds / 5)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export interface SweepEstimate {
  /** [candidates] Seconds for one fit of each. */
  costs: number[];
  /** The fits that are not there yet, and the seconds that they will take. */
  missing: number;
  seconds: number;
}

export function estimateText(sweep: SweepSpec, { missing, seconds }: SweepEstimate): string {
  const cells = countCells(sweep);
  if (missing === 0) return `${counted(cells, 'fit')}, with none left to make.`;
  const there = missing < cells ? `, ${cells - missing} of them made already` : '';
  return `${counted(cells, 'fit')}${there}: about ${roughTime(seconds)}.`;
}
