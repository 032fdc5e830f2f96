// The folder of results that `fit` and `apply` write.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type AnalysesSummary, summariseAnalyses } from '../analysis/analyse.ts';
import { heldOutData } from '../analysis/compare/held-out.ts';
import type { Dataset } from '../data/dataset.ts';
import { splitOf } from '../data/splits/split.ts';
import { coSmoothingFacts } from '../views/methods/fit-facts.ts';
import { fitReport } from '../views/report/report.ts';
import { orderWarning } from '../views/states/state-line.ts';
import { listed } from '../views/wording.ts';
import { jsonText, writeFiles } from '../io/writers/whole.ts';
import { onDisk } from '../io/disk/files.ts';
import { MODEL_LABELS } from '../ssm/spec.ts';
import { EXPORT_KINDS, EXPORTS, type ExportKind } from '../store/exports/export-kinds.ts';
import { exportResults, refuseWritingInto } from '../store/exports/export.ts';
import { clockOf } from '../store/exports/fit-nwb.ts';
import type { FitResults } from '../store/exports/fit-tables.ts';
import { describeAnalyses } from './analyse.ts';
import { type Flags, parseChoices, parseExports } from './flags.ts';
import { prepareFolder, refuseReplacing } from './out-folder.ts';
import { printNotes, printWarnings } from './progress.ts';
import { withProject } from './project.ts';
import { shareableRepeat } from './repeat.ts';
import { EMISSION_FAMILIES } from '../ssm/emissions/families.ts';
import { diffusionOf } from '../ssm/transitions/transitions.ts';
import type { DiffusionTransitions } from '../ssm/transitions/diffusion.ts';

function scalarsOf(law: DiffusionTransitions | null, binSeconds: number | null): object | null {
  if (!law) return null;
  const { alpha, beta, kappa, lambda, sigma, memory } = law;
  const flags = { alpha: 'alpha', beta: 'gamma', kappa: 'kappa', lambda: 'decay' };
  return {
    alpha,
    beta,
    gamma: beta / (binSeconds ?? 1),
    kappa,
    decay: lambda,
    sigma: memory === 'path' ? sigma : null,
    fixed: law.fixed.map((name) => flags[name]),
    orderMatters: law.bias.length > 1 && orderWarning(law) === null,
  };
}

function summarise({ dataset, fit, origin }: FitResults, analyses: AnalysesSummary): object {
  const { heldOut } = fit;
  const { population } = dataset;
  return {
    source: dataset.name,
    fittedTo: origin?.source,
    simulated: dataset.simulated,
    spec: fit.spec,
    choices: dataset.choices,
    recipe: dataset.recipe,
    fold: origin ? undefined : splitOf(dataset).fold,
    trials: dataset.offsets.length - 1,
    bins: fit.posterior.z.length,
    units: population && population.units.length,
    channels: dataset.channels,
    inputs: dataset.inputs?.names ?? [],
    varianceExplained:
      population && population.projection.varianceExplained.reduce((sum, share) => sum + share),
    states: fit.model.K,
    latents: fit.model.D,
    scalars: scalarsOf(diffusionOf(fit.model.law), dataset.binSeconds),
    activeStates: fit.activeStates,
    medianDwellBins: fit.medianDwellBins,
    seconds: fit.seconds,
    ...(!origin && {
      converged: fit.converged,
      secondsPerIteration: fit.secondsPerIteration,
      objective: fit.objective,
    }),
    heldOut: heldOut && {
      logLikelihood: heldOut.logLikelihood,
      bins: heldOut.bins,
      of: EMISSION_FAMILIES[fit.spec.emissions].counts ? 'probability of counts' : 'density of channels',
      ...heldOut.coSmoothing,
      perTrial: Array.from(heldOut.perTrial),
      data: origin ? undefined : heldOutData(dataset, fit.spec.emissions),
    },
    ...analyses,
    notes: dataset.notes,
    warnings: [...new Set([...dataset.warnings, ...fit.warnings])],
  };
}

function describeFit({ fit }: FitResults): string[] {
  const { spec, model, activeStates, seconds, heldOut } = fit;
  const score = heldOut ? `; held out, ${(heldOut.logLikelihood / heldOut.bins).toFixed(3)} nats a bin` : '';
  return [
    `${MODEL_LABELS[spec.model]} in ${seconds.toFixed(1)} s: ${activeStates} of ${model.K} states active, D = ${model.D}${score}`,
    ...coSmoothingFacts(fit).map((fact) => fact.join(': ')),
  ];
}

export const exportNames = (kinds: ExportKind[]): string[] =>
  kinds.map((kind) => `fit${EXPORTS[kind].suffix}.${EXPORTS[kind].extension}`);

const namesOf = (kinds: ExportKind[]): string[] => ['summary.json', 'report.html', ...exportNames(kinds)];

/** The summary goes first and comes last, so a folder that has one holds one whole fit. */
export async function writeFit(
  folder: string,
  source: string,
  results: FitResults,
  kinds: ExportKind[],
): Promise<void> {
  const { dataset, fit, analyses, origin } = results;
  const files = namesOf(kinds).map((name) => join(folder, name));
  const [summaryFile, reportFile, ...exportFiles] = files;
  const summary = jsonText(summarise(results, summariseAnalyses(analyses)));
  const repeat = shareableRepeat(results, source);
  const report = fitReport(dataset, fit, analyses, { fittedTo: origin?.source, repeat });
  prepareFolder(folder, files);
  onDisk('write', summaryFile, () => rmSync(summaryFile, { force: true }));
  for (const [index, kind] of kinds.entries()) await exportResults(kind, results, exportFiles[index]);
  writeFiles([
    [reportFile, report],
    [summaryFile, summary],
  ]);
}

export class ResultFolder {
  readonly #source: string;
  readonly #flags: Flags;
  readonly #kinds: ExportKind[];
  readonly #names: string[];
  readonly #files: string[];

  /** @param alsoRead other files that the results must not replace */
  constructor(source: string, flags: Flags, ...alsoRead: string[]) {
    this.#source = source;
    this.#flags = flags;
    this.#kinds = parseExports(flags);
    this.#names = namesOf(this.#kinds);
    this.#files = this.#names.map((name) => join(String(flags.out), name));
    const project = flags.project === undefined ? [] : [String(flags.project)];
    refuseWritingInto([source, parseChoices(flags).trials, ...alsoRead], [...this.#files, ...project]);
    refuseReplacing(this.#files);
  }

  /** Exports that this run does not write would pass for its own. */
  #leftovers(): string[] {
    const left = exportNames(EXPORT_KINDS).filter(
      (name) => !this.#names.includes(name) && existsSync(join(String(this.#flags.out), name)),
    );
    const warning = `This run did not write ${listed(left)} in ${this.#flags.out}, which may be of an earlier fit. --export writes them anew.`;
    return left.length > 0 ? [warning] : [];
  }

  /** Tells of the dataset, makes sure that the results can be written, and only then computes and writes them. */
  async fill(dataset: Dataset, compute: () => Promise<FitResults>): Promise<void> {
    const out = String(this.#flags.out);
    if (this.#kinds.includes('nwb')) clockOf(dataset);
    printNotes(dataset);
    prepareFolder(out, this.#files);

    await withProject(this.#source, this.#flags, async () => {
      const results = await compute();
      const analyses = summariseAnalyses(results.analyses);
      await writeFit(out, this.#source, results, this.#kinds);
      printWarnings(results.fit.warnings.filter((warning) => !dataset.warnings.includes(warning)));
      printWarnings(this.#leftovers());
      const wrote = `Wrote ${this.#names.join(', ')} in ${out}`;
      console.log([...describeFit(results), describeAnalyses(analyses), wrote].join('\n'));
      return (project, sourceId) => project.addFit(project.addDataset(sourceId, dataset), results);
    });
  }
}
