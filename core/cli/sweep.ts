import { join } from 'node:path';
import { UserError } from '../errors.ts';
import { refuseWritingInto } from '../store/paths.ts';
import { runOperation } from '../operations/index.ts';
import { estimateSweep } from '../operations/sweep-estimate.ts';
import { cellsOf, estimateText, missingCells, type SweepFold } from '../operations/sweep-spec.ts';
import { compareFolders, comparisonFiles, refuseAsComparison } from './compare.ts';
import { SOME_FAILED } from './exit-codes.ts';
import {
  parseChoices,
  parseRecipe,
  parseSweep,
  parseThreads,
  refuseSessionFlags,
} from '../operations/flags.ts';
import type { Flags } from '../settings/flags.ts';
import { prepareFolder } from '../store/folder.ts';
import { printNotes, progressPrinter } from './progress.ts';
import { inProject, sourceAt } from './project.ts';
import { FITS, folderStore, holdsFit } from '../store/fit-folder.ts';
import { projectStore } from '../store/project-store.ts';

/** @param compared false where the fits need no scores */
export async function sweep(path: string, flags: Flags, compared = true): Promise<void> {
  const [spec, threads] = [parseSweep(flags), parseThreads(flags)];
  if (flags.out === undefined && !flags.estimate)
    throw new UserError('Give --out DIR, the folder to write to.');
  const out = flags.out === undefined ? undefined : String(flags.out);
  if (out !== undefined) {
    refuseWritingInto([path, parseChoices(flags).trials], [...comparisonFiles(out), join(out, FITS)]);
    if (!flags.estimate) refuseAsComparison(out);
  }
  const request = {
    source: path,
    choices: parseChoices(flags),
    recipe: parseRecipe(flags),
    sweep: spec,
    compared,
  };
  const datasets = await runOperation({ kind: 'folds', ...request }, progressPrinter());
  refuseSessionFlags(path, datasets[0], flags);
  printNotes(datasets[0]);
  const cells = cellsOf(spec);
  const folders =
    out === undefined ? [] : datasets.map((dataset) => folderStore(out, dataset, { source: path }));

  const estimate = async (missing: typeof cells, print: (text: string) => void): Promise<number[]> => {
    if (missing.length > 0) console.error('Timing a few fits, for an estimate');
    const found = await estimateSweep(spec, datasets[0], missing, threads);
    print(estimateText(spec, found));
    return found.costs;
  };
  if (flags.estimate || out === undefined) {
    return void (await estimate(
      cells.filter(({ fold, spec }) => !folders.at(fold)?.has(spec)),
      console.log,
    ));
  }

  prepareFolder(out, comparisonFiles(out));
  prepareFolder(join(out, FITS));
  let printed = 0;
  const printNew = (failures: string[]): void => {
    for (; printed < failures.length; printed++) console.error(`failed: ${failures[printed]}`);
  };
  const failures = await inProject(path, flags, async (project) => {
    const sourceId = project?.addSource(await sourceAt(path, flags));
    const folds = datasets.map((dataset, fold): SweepFold => {
      const specs = cells.filter((cell) => cell.fold === fold).map((cell) => cell.spec);
      const stored =
        project && sourceId ? [projectStore(project, project.addDataset(sourceId, dataset), specs)] : [];
      return { load: () => dataset, stores: [folders[fold], ...stored] };
    });
    const costs = await estimate(missingCells(spec, folds), console.error);
    const print = progressPrinter();
    return runOperation({ kind: 'sweep', sweep: spec, folds, costs, threads }, (progress) => {
      printNew(progress.sweep?.failures ?? []);
      print(progress);
    });
  });

  printNew(failures);
  if (failures.length > 0) process.exitCode = SOME_FAILED;
  const written = cells.map(({ fold, spec }) => folders[fold].folderOf(spec)).filter(holdsFit);
  if (written.length === 0) throw new UserError('Every fit failed, so there is nothing to compare.');
  await compareFolders(written, [out], out, { sweep: spec, failures });
}
