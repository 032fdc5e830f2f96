import { accessSync, constants, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type AnalysesSummary, summariseAnalyses } from '../analysis/analyse.ts';
import type { Dataset } from '../data/dataset.ts';
import { UserError } from '../errors.ts';
import { fitReport } from '../figures/report.ts';
import { onDisk } from '../formats/files.ts';
import type { Fit } from '../inference/result.ts';
import { MODEL_LABELS } from '../inference/spec.ts';
import { EXPORTS } from '../jobs/export-kinds.ts';
import { exportResults, refuseWritingInto } from '../jobs/export.ts';
import { clockOf } from '../jobs/fit-nwb.ts';
import { runJob } from '../jobs/jobs.ts';
import { describeAnalyses } from './analyse.ts';
import {
  type Flags,
  parseChoices,
  parseExports,
  parseRecipe,
  parseSpec,
  parseThreads,
  sessionFlags,
} from './flags.ts';
import { printWarnings, progressPrinter } from './progress.ts';

/** Fails before the fit, not after it. */
function prepareFolder(folder: string, files: string[]): void {
  onDisk('write', folder, () => {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  });
  // Appending nothing tries an earlier result for writing, and leaves it as it is.
  for (const file of files.filter(existsSync))
    onDisk('write', file, () => writeFileSync(file, '', { flag: 'a' }));
}

function summarise(dataset: Dataset, fit: Fit, analyses: AnalysesSummary, warnings: string[]): object {
  const { heldOut } = fit;
  const { population } = dataset;
  return {
    source: dataset.name,
    simulated: dataset.simulated,
    spec: fit.spec,
    choices: dataset.choices,
    recipe: dataset.recipe,
    trials: dataset.offsets.length - 1,
    bins: fit.posterior.z.length,
    units: population && population.units.length,
    channels: dataset.channels,
    varianceExplained:
      population && population.projection.varianceExplained.reduce((sum, share) => sum + share),
    states: fit.model.K,
    latents: fit.model.D,
    activeStates: fit.activeStates,
    medianDwellBins: fit.medianDwellBins,
    converged: fit.converged,
    seconds: fit.seconds,
    secondsPerIteration: fit.secondsPerIteration,
    objective: fit.objective,
    heldOut: heldOut && {
      ...heldOut,
      bitsPerSpike: heldOut.coSmoothing?.bitsPerSpike,
      perTrial: Array.from(heldOut.perTrial),
    },
    ...analyses,
    notes: dataset.notes,
    warnings,
  };
}

function describeFit({ spec, model, activeStates, seconds, heldOut }: Fit): string {
  const score = heldOut ? `; held out, ${(heldOut.logLikelihood / heldOut.bins).toFixed(3)} nats a bin` : '';
  return `${MODEL_LABELS[spec.model]} in ${seconds.toFixed(1)} s: ${activeStates} of ${model.K} states active, D = ${model.D}${score}`;
}

export async function fit(path: string, flags: Flags): Promise<void> {
  const [spec, recipe, threads] = [parseSpec(flags), parseRecipe(flags), parseThreads(flags)];
  const [choices, kinds] = [parseChoices(flags), parseExports(flags)];
  const out = String(flags.out);
  const exported = kinds.map((kind) => `fit${EXPORTS[kind].suffix}.${EXPORTS[kind].extension}`);
  const names = ['summary.json', 'report.html', ...exported];
  const files = names.map((name) => join(out, name));
  const projectPath = flags.project === undefined ? null : String(flags.project);
  refuseWritingInto([path, choices.trials], projectPath === null ? files : [...files, projectPath]);

  const onProgress = progressPrinter();
  const dataset = await runJob({ kind: 'dataset', path, recipe, choices }, onProgress);
  const unusable = dataset.recipe === null ? sessionFlags(flags) : [];
  if (unusable.length > 0) {
    throw new UserError(
      `${path} is an array source, which is fitted as it is. Leave out ${unusable.join(' and ')}.`,
    );
  }
  if (kinds.includes('nwb')) clockOf(dataset);
  for (const note of dataset.notes) console.error(`note: ${note}`);
  printWarnings(dataset.warnings);
  prepareFolder(out, files);

  const project =
    projectPath === null ? null : await (await import('../project/project.ts')).openProject(projectPath);
  try {
    const result = await runJob({ kind: 'fit', dataset, spec, threads }, onProgress);
    const analyses = summariseAnalyses(result.analyses);
    const warnings = [...new Set([...dataset.warnings, ...result.fit.warnings])];
    const [summaryFile, reportFile, ...exportFiles] = files;
    const write = (file: string, text: string): void =>
      onDisk('write', file, () => writeFileSync(file, text));
    write(summaryFile, `${JSON.stringify(summarise(dataset, result.fit, analyses, warnings), null, 2)}\n`);
    write(reportFile, fitReport(dataset, result.fit, result.analyses));
    for (const [index, kind] of kinds.entries())
      await exportResults(kind, { dataset, ...result }, exportFiles[index]);
    if (project) {
      const summary = await runJob({ kind: 'import', path, choices });
      project.transaction(() =>
        project.addFit(project.addDataset(project.addSource(path, summary, choices), dataset), result),
      );
    }
    printWarnings(warnings.filter((warning) => !dataset.warnings.includes(warning)));
    console.log(
      [describeFit(result.fit), describeAnalyses(analyses), `Wrote ${names.join(', ')} in ${out}`].join('\n'),
    );
  } finally {
    project?.close();
  }
}
