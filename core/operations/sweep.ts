// Runs a sweep: one fit after another, each stored as it ends. Where they are stored is the caller's matter.
import type { Dataset } from '../data/dataset.ts';
import { splitOf } from '../data/splits/split.ts';
import { UserError } from '../errors.ts';
import { refuseImpossible } from '../ssm/fit/checks.ts';
import { sum } from '../numerics/dense.ts';
import { type JobProgress, runJob } from './jobs.ts';
import { candidatesOf, type Cell, cellsOf, sweepProblem, type SweepSpec } from './sweep-spec.ts';
import { cellName } from '../store/names.ts';
import type { FitStore } from '../store/store.ts';

export interface SweepFold {
  load(): Dataset;
  /** A cell is fitted if any of these lacks it. */
  shelves: FitStore[];
}

export interface SweepRun {
  sweep: SweepSpec;
  folds: SweepFold[];
  /** [candidates] The seconds that a fit of each is expected to take. */
  costs: number[];
  threads?: number;
  /** Places in the list of cells, of those that ended an earlier process. They count as failed. */
  fatal?: number[];
}

/**
 * Refuses, before any work, what would fail or could not be compared.
 * @param compared false where the fits need no scores
 */
export function checkSweep(sweep: SweepSpec, dataset: Dataset, compared = true): void {
  const problem = sweepProblem(sweep);
  if (problem) throw new UserError(problem);
  if (compared && !dataset.test && splitOf(dataset).holdout === 0)
    throw new UserError(
      'Nothing is held out, so the fits could not be compared. Hold out a share of the trials.',
    );
  for (const candidate of candidatesOf(sweep)) refuseImpossible(dataset, candidate);
}

export const missingCells = (sweep: SweepSpec, folds: SweepFold[]): Cell[] =>
  cellsOf(sweep).filter((cell) => lackOf(cell, folds).length > 0);

const lackOf = ({ fold, spec }: Cell, folds: SweepFold[]): FitStore[] =>
  folds[fold].shelves.filter((shelf) => !shelf.has(spec));

/** What each candidate takes: as timed where one has run, and else as expected, scaled by how those compare. */
function revised(costs: number[], taken: number[][]): number[] {
  const expected = sum(taken.map((own, candidate) => own.length * costs[candidate]));
  // The estimate itself weighs as much as one typical fit, so that a quick LDS does not overturn it.
  const weight = sum(costs) / costs.length;
  const scale = (sum(taken.flat()) + weight) / (expected + weight);
  return taken.map((own, candidate) => (own.length > 0 ? sum(own) / own.length : scale * costs[candidate]));
}

/** Gives a sentence for each fit that failed. A failure to store one ends the sweep. */
export async function runSweep(
  { sweep, folds, costs, threads, fatal = [] }: SweepRun,
  onProgress: (progress: JobProgress) => void,
): Promise<string[]> {
  const cells = cellsOf(sweep);
  const missing = [...cells.keys()].filter((index) => lackOf(cells[index], folds).length > 0);
  const taken = costs.map((): number[] => []);
  const failures: string[] = [];
  let loaded: { fold: number; dataset: Dataset } | undefined;

  for (const [position, index] of missing.entries()) {
    const { fold, candidate, spec } = cells[index];
    const name = cellName(spec) + (folds.length > 1 ? `, fold ${fold}` : '');
    if (fatal.includes(index)) {
      failures.push(`${name}: its process stopped, perhaps for lack of memory.`);
      continue;
    }
    const began = performance.now();
    const elapsed = (): number => (performance.now() - began) / 1000;
    const seconds = revised(costs, taken);
    const later = sum(missing.slice(position + 1).map((next) => seconds[cells[next].candidate]));
    const done = cells.length - missing.length + position;
    const report = (fraction: number): void =>
      onProgress({
        stage: `Fit ${done + 1} of ${cells.length}: ${name}`,
        fraction: (done + fraction) / cells.length,
        secondsLeft: later + Math.max(0, seconds[candidate] - elapsed()),
        objective: [],
        sweep: { cell: index, stored: done - failures.length, total: cells.length, failures: [...failures] },
      });
    report(0);
    if (loaded?.fold !== fold) loaded = { fold, dataset: folds[fold].load() };
    const { dataset } = loaded;
    const result = await runJob({ kind: 'fit', dataset, spec, threads }, ({ fraction }) =>
      report(fraction),
    ).catch((error: Error) => void failures.push(`${name}: ${error.message}`));
    if (!result) continue;
    for (const shelf of lackOf(cells[index], folds)) await shelf.put({ ...result, dataset });
    taken[candidate].push(elapsed());
  }
  return failures;
}
