// Runs a sweep: one fit after another, each stored as it ends. Where they are stored is the caller's matter.
import { z } from 'zod';
import type { Dataset } from '../data/dataset.ts';
import { requireFolds, splitOf } from '../data/splits/split.ts';
import { UserError } from '../errors.ts';
import { sum } from '../numerics/dense.ts';
import { range } from '../numerics/matrices.ts';
import { refuseImpossible } from '../ssm/fit/checks.ts';
import { cellName } from '../store/names.ts';
import { fit } from './fit.ts';
import { given, type OnProgress, operation } from './operation.ts';
import { threading } from './specs.ts';
import {
  candidatesOf,
  countCells,
  missingCells,
  secondsOfCell,
  type SweepFold,
  sweepOn,
  sweepProblem,
  sweepRun,
  type SweepSpec,
} from './sweep-spec.ts';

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
  for (const candidate of candidatesOf(sweepOn(sweep, dataset))) refuseImpossible(dataset, candidate);
  requireFolds(dataset, sweep.folds);
}

const schema = sweepRun.extend({ ...threading.shape, folds: given<SweepFold[]>() });

/** What each candidate takes, and the search: as timed where one has run, and else as expected, scaled by how those compare. */
function revised(costs: number[], taken: number[][]): number[] {
  const expected = sum(taken.map((own, candidate) => own.length * costs[candidate]));
  // The estimate itself weighs as much as one typical fit, so that a quick LDS does not overturn it.
  const weight = sum(costs) / costs.length;
  const scale = (sum(taken.flat()) + weight) / (expected + weight);
  return taken.map((own, candidate) => (own.length > 0 ? sum(own) / own.length : scale * costs[candidate]));
}

/** Gives a sentence for each fit that failed. A failure to store one ends the sweep. */
async function runSweep(
  { sweep: asked, folds, threads, fatal = [], costs: estimated = [] }: z.output<typeof schema>,
  onProgress: OnProgress,
): Promise<string[]> {
  // The fits of a fold get the very same dataset, so that those of a seed share one search for the verdict.
  let loaded = { fold: 0, dataset: folds[0].load() };
  const sweep = sweepOn(asked, loaded.dataset);
  const search = candidatesOf(sweep).length;
  const costs = range(search + 1).map((at) => estimated.at(at) ?? 1);
  const [total, missing] = [countCells(sweep), missingCells(sweep, folds)];
  const taken = costs.map((): number[] => []);
  const failures: string[] = [];

  for (const [position, cell] of missing.entries()) {
    const { index, fold, candidate, spec } = cell;
    const name = cellName(spec) + (folds.length > 1 ? `, fold ${fold}` : '');
    if (fatal.includes(index)) {
      failures.push(`${name}: its process stopped, perhaps for lack of memory.`);
      continue;
    }
    const began = performance.now();
    const elapsed = (): number => (performance.now() - began) / 1000;
    const seconds = revised(costs, taken);
    const later = sum(missing.slice(position + 1).map((next) => secondsOfCell(next, seconds)));
    const done = total - missing.length + position;
    const report = (fraction: number): void =>
      onProgress({
        stage: `Fit ${done + 1} of ${total}: ${name}`,
        fraction: (done + fraction) / total,
        secondsLeft: later + Math.max(0, secondsOfCell(cell, seconds) - elapsed()),
        objective: [],
        sweep: { cell: index, stored: done - failures.length, total, failures: [...failures] },
      });
    report(0);
    if (loaded.fold !== fold) loaded = { fold, dataset: folds[fold].load() };
    const results = await fit({ dataset: loaded.dataset, spec, threads }, ({ fraction }) =>
      report(fraction),
    ).catch((error: Error) => void failures.push(`${name}: ${error.message}`));
    if (!results) continue;
    for (const store of folds[fold].stores) if (!store.has(spec)) await store.put(results);
    if (cell.searches) taken[search].push(Math.max(0, elapsed() - seconds[candidate]));
    else taken[candidate].push(elapsed());
  }
  return failures;
}

export const sweep = operation({ schema, run: runSweep });
