import { join } from 'node:path';
import { UserError } from '../errors.ts';
import { foldsFor, parseChoices, parseSweep, parseThreads } from '../operations/flags.ts';
import { runOperation } from '../operations/index.ts';
import { estimateText, specsOf, type SweepFold, sweepOn } from '../operations/sweep-spec.ts';
import { FITS, holdsFit } from '../store/fit-folder.ts';
import { folderStore } from '../store/folder-store.ts';
import { prepareFolder } from '../store/folder.ts';
import { refuseWritingInto } from '../store/paths.ts';
import { projectStore } from '../store/project-store.ts';
import { COMPARISON_FILES, comparisonFiles, reportComparison } from './compare.ts';
import { inProject, sourceAt } from './project.ts';
import { printNotes, progressPrinter, SOME_FAILED, type WritingFlags } from './terminal.ts';

/** @param compared false where the fits need no scores */
export async function sweep(source: string, flags: WritingFlags, compared = true): Promise<void> {
  const [{ out }, asked, threads] = [flags, parseSweep(flags), parseThreads(flags)];
  if (out === undefined && !flags.estimate) throw new UserError('Give --out DIR, the folder to write to.');
  const written = out === undefined ? [] : [...COMPARISON_FILES, FITS].map((name) => join(out, name));
  refuseWritingInto([source, parseChoices(flags).trials], written);
  const files = out === undefined || flags.estimate ? [] : comparisonFiles(out);
  const print = progressPrinter();
  const datasets = await foldsFor(source, flags, compared, print);
  printNotes(datasets[0]);
  const spec = sweepOn(asked, datasets[0]);
  const folders = out === undefined ? [] : datasets.map((dataset) => folderStore(out, dataset, { source }));
  const folds = datasets.map((dataset, fold): SweepFold => ({
    load: () => dataset,
    stores: folders.slice(fold, fold + 1),
  }));
  const request = { sweep: spec, dataset: datasets[0], folds, threads };
  if (flags.estimate || out === undefined)
    return console.log(estimateText(spec, await runOperation({ kind: 'timeSweep', ...request }, print)));

  prepareFolder(out, files);
  prepareFolder(join(out, FITS));
  let printed = 0;
  const printNew = (failures: string[]): void => {
    for (; printed < failures.length; printed++) console.error(`failed: ${failures[printed]}`);
  };
  const failures = await inProject(source, flags, async (project) => {
    if (project) {
      const sourceId = project.addSource(await sourceAt(source, flags));
      for (const { load, stores } of folds)
        stores.push(projectStore(project, project.addDataset(sourceId, load()), specsOf(spec)));
    }
    const estimate = await runOperation({ kind: 'timeSweep', ...request }, print);
    console.error(estimateText(spec, estimate));
    return runOperation({ kind: 'sweep', ...request, costs: estimate.costs }, (progress) => {
      printNew(progress.sweep?.failures ?? []);
      print(progress);
    });
  });

  printNew(failures);
  if (failures.length > 0) process.exitCode = SOME_FAILED;
  const made = folders.flatMap(({ folderOf }) => specsOf(spec).map(folderOf)).filter(holdsFit);
  if (made.length === 0) throw new UserError('Every fit failed, so there is nothing to compare.');
  const results = await runOperation({ kind: 'compareFolders', paths: [out], folders: made });
  results.warnings.unshift(...failures.map((failure) => `A fit failed. ${failure}`));
  await reportComparison(results, out, { sweep: spec, failures });
}
