// Runs a sweep: one fit after another, each stored as it ends. Where they are stored is the caller's matter.
import { z } from 'zod';
import type { Dataset } from '../data/dataset.ts';
import { UserError } from '../errors.ts';
import { sum } from '../numerics/dense.ts';
import { cellName } from '../store/names.ts';
import { counted } from '../views/wording.ts';
import { fit } from './fit.ts';
import { given, id, job, type OnProgress, operation, type Save, stagesTo } from './operation.ts';
import { threading } from './specs.ts';
import {
  candidatesOf,
  cellsOf,
  countCells,
  lackOf,
  missingCells,
  type SweepFold,
  sweepSpec,
} from './sweep-spec.ts';

const shared = {
  sweep: sweepSpec,
  /** [candidates] The seconds that a fit of each is expected to take, from an estimate. */
  costs: z.array(z.number()).optional(),
  /** Places in the list of cells, of those that ended an earlier process. They count as failed. */
  fatal: z.array(z.int()).optional(),
};

const schema = threading.extend({ ...shared, folds: given<SweepFold[]>() });

/** What each candidate takes: as timed where one has run, and else as expected, scaled by how those compare. */
function revised(costs: number[], taken: number[][]): number[] {
  const expected = sum(taken.map((own, candidate) => own.length * costs[candidate]));
  // The estimate itself weighs as much as one typical fit, so that a quick LDS does not overturn it.
  const weight = sum(costs) / costs.length;
  const scale = (sum(taken.flat()) + weight) / (expected + weight);
  return taken.map((own, candidate) => (own.length > 0 ? sum(own) / own.length : scale * costs[candidate]));
}

/** Gives a sentence for each fit that failed. A failure to store one ends the sweep. */
async function runSweep(
  { sweep, folds, threads, fatal = [], costs = candidatesOf(sweep).map(() => 1) }: z.output<typeof schema>,
  onProgress: OnProgress,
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
    const result = await fit
      .run({ dataset, spec, threads }, ({ fraction }) => report(fraction))
      .catch((error: Error) => void failures.push(`${name}: ${error.message}`));
    if (!result) continue;
    for (const store of lackOf(cells[index], folds)) await store.put({ ...result, dataset });
    taken[candidate].push(elapsed());
  }
  return failures;
}

export const sweep = operation({
  schema,
  run: runSweep,
  job: job({
    schema: z.object({ ...shared, datasetId: id }),
    name: (task) => `Sweep of ${counted(countCells(task.sweep), 'fit')}`,
    failure: 'The sweep is not complete',
    takesAllCores: true,
    /** It adds the folds that the project lacks, and stores each fit as it ends. */
    async run(task, project, onProgress): Promise<Save> {
      const { dataset, folds, ids } = await (
        await import('./project-folds.ts')
      ).completeFolds(project, task, onProgress);
      const report: OnProgress = (progress) => onProgress({ ...progress, fills: ids });
      stagesTo(report)('Estimating the time');
      const { estimateSweep } = await import('./sweep-estimate.ts');
      const { costs } = task.costs
        ? task
        : await estimateSweep(task.sweep, dataset, missingCells(task.sweep, folds));
      const failures = await sweep.run({ ...task, folds, costs }, report);
      if (failures.length === 0) return () => task.datasetId;
      throw new UserError(
        `${counted(failures.length, 'fit')} failed. Any others are saved.\n${failures.join('\n')}`,
      );
    },
  }),
});
