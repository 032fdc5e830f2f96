// What a sweep is: plain settings, which name no source and so hold for any.
import { z } from 'zod';
import { bySize, candidateKey, canonical, IRSLDS_DEFAULTS } from '../analysis/compare/candidate.ts';
import { distinct } from '../numerics/lists.ts';
import { AUTOMATIC, setting, wordingsOf } from '../settings/setting.ts';
import type { Dataset } from '../data/dataset.ts';
import type { FitStore } from '../store/store.ts';
import { counted } from '../views/wording.ts';
import { withFamily } from '../ssm/emissions/default-family.ts';
import { type FitRequest, type FitSpec, fitSpec, MODELS } from '../ssm/spec.ts';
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
      .default(MODELS.filter((model) => model !== 'hmm')),
    {
      label: 'Models',
      help: 'Each is fitted with every K, D, seed and fold. Fits that are there are skipped.',
      flag: 'model',
    },
  ),
  states: setting(z.array(states.unwrap()).min(1).max(MOST_CELLS).default([2, 4, 8]), {
    ...wordings.states,
    help: `One or more, with commas between. With ${AUTOMATIC}, refits choose. An LDS has one state.`,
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
export type SweepSpec<Spec extends FitRequest = FitRequest> = z.infer<typeof sweepSpec> & { shared: Spec };

/** With its family settled, which a fit must have before it is looked for in a store. All folds take that of one. */
export const sweepOn = (sweep: SweepSpec, dataset: Dataset): SweepSpec<FitSpec> => ({
  ...sweep,
  shared: withFamily(sweep.shared, dataset),
});

/** A sweep as it is run. */
export const sweepRun = z.object({
  sweep: sweepSpec,
  /** As a `SweepEstimate` has them. */
  costs: z.array(z.number()).optional(),
  /** Places in the list of cells, of those that ended an earlier process. They count as failed. */
  fatal: z.array(z.int()).optional(),
});

/** One fit of a sweep. `fold` and `candidate` are places in the sweep's lists of them. */
interface Cell<Spec = FitSpec> {
  fold: number;
  candidate: number;
  spec: Spec;
}

/** Each once. The smallest come first. */
export function candidatesOf<Spec extends FitRequest>(sweep: SweepSpec<Spec>): Spec[] {
  const { models, states, latents, shared } = sweep;
  const all = (latents.length > 0 ? distinct(latents) : [null]).flatMap((D) =>
    [...new Set(states)].flatMap((K) =>
      MODELS.filter((model) => models.includes(model))
        .reverse()
        .map((model) =>
          canonical<Spec>({
            ...shared,
            ...(model !== 'irslds' && IRSLDS_DEFAULTS),
            model,
            states: K,
            latents: D,
          }),
        ),
    ),
  );
  // An LDS has no starts, but the search that it shares with the others has.
  const unique = new Map(all.map((spec) => [candidateKey(spec), { ...spec, starts: shared.starts }]));
  return [...unique.values()].sort(bySize);
}

/** The cells of each fold. An LDS has no random start, so it is fitted with the first seed alone. */
function cellsOfFold<Spec extends FitRequest>(sweep: SweepSpec<Spec>): Omit<Cell<Spec>, 'fold'>[] {
  const candidates = candidatesOf(sweep);
  return range(sweep.seeds).flatMap((later) =>
    candidates.flatMap((spec, candidate) =>
      later > 0 && spec.model === 'lds' ? [] : { candidate, spec: { ...spec, seed: spec.seed + later } },
    ),
  );
}

/** The fits that each fold gets. */
export const specsOf = (sweep: SweepSpec<FitSpec>): FitSpec[] => cellsOfFold(sweep).map(({ spec }) => spec);

export const countCells = (sweep: SweepSpec): number => cellsOfFold(sweep).length * sweep.folds;

/** A fold is finished before the next begins, so that a sweep which is cut short still compares. */
export function cellsOf(sweep: SweepSpec<FitSpec>): Cell[] {
  const cells = cellsOfFold(sweep);
  return range(sweep.folds).flatMap((fold) => cells.map((cell) => ({ ...cell, fold })));
}

export interface SweepFold {
  load(): Dataset;
  /** Each is to have every fit. */
  stores: FitStore[];
}

interface MissingCell extends Cell {
  /** Its place in the list of all cells. */
  index: number;
  /** Whether it runs the search for the verdict, which the later fits of its fold and seed share. */
  searches: boolean;
}

/** The cells that any store of their fold lacks. A fold with no store lacks all. */
export function missingCells(sweep: SweepSpec<FitSpec>, folds: Pick<SweepFold, 'stores'>[]): MissingCell[] {
  const missing = cellsOf(sweep).flatMap((cell, index) => {
    const { stores } = folds[cell.fold];
    return stores.length > 0 && stores.every((store) => store.has(cell.spec)) ? [] : { ...cell, index };
  });
  return missing.map((cell, at) => {
    const follows =
      at > 0 && missing[at - 1].fold === cell.fold && missing[at - 1].spec.seed === cell.spec.seed;
    return { ...cell, searches: !follows && !cell.spec.skipVerdict };
  });
}

/** @param costs as a `SweepEstimate` has them */
export const secondsOfCell = ({ candidate, searches }: MissingCell, costs: number[]): number =>
  costs[candidate] + (searches ? costs[costs.length - 1] : 0);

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
  /** [candidates + 1] Seconds for one fit of each, and last for one search for the verdict. */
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
