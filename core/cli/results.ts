// The folder of results that `fit` and `apply` write.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { summariseAnalyses } from '../analysis/analyse.ts';
import type { Dataset } from '../data/dataset.ts';
import { coSmoothingFacts } from '../views/methods/fit-facts.ts';
import { listed } from '../views/wording.ts';
import { MODEL_LABELS } from '../ssm/spec.ts';
import { EXPORT_KINDS, type ExportKind } from '../store/exports/export-kinds.ts';
import { refuseWritingInto } from '../store/paths.ts';
import { clockOf } from '../store/exports/fit-nwb.ts';
import type { FitResults } from '../store/records.ts';
import { describeAnalyses } from './analyse.ts';
import { parseChoices, parseExports } from '../operations/flags.ts';
import type { Flags } from '../settings/flags.ts';
import { prepareFolder, refuseReplacing } from '../store/folder.ts';
import { printNotes, printWarnings } from './progress.ts';
import { withProject } from './project.ts';
import { FIT_RECORD, fitFileNames, writeFitFolder } from '../store/fit-folder.ts';

function describeFit({ fit }: FitResults): string[] {
  const { spec, model, activeStates, seconds, heldOut } = fit;
  const score = heldOut ? `; held out, ${(heldOut.logLikelihood / heldOut.bins).toFixed(3)} nats a bin` : '';
  return [
    `${MODEL_LABELS[spec.model]} in ${seconds.toFixed(1)} s: ${activeStates} of ${model.K} states active, D = ${model.D}${score}`,
    ...coSmoothingFacts(fit).map((fact) => fact.join(': ')),
  ];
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
    this.#names = fitFileNames(this.#kinds);
    this.#files = [...this.#names, FIT_RECORD].map((name) => join(String(flags.out), name));
    const project = flags.project === undefined ? [] : [String(flags.project)];
    refuseWritingInto([source, parseChoices(flags).trials, ...alsoRead], [...this.#files, ...project]);
    refuseReplacing(this.#files);
  }

  /** Exports that this run does not write would pass for its own. */
  #leftovers(): string[] {
    const left = fitFileNames(EXPORT_KINDS).filter(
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
      await writeFitFolder(out, results, {
        kinds: this.#kinds,
        source: this.#source,
      });
      printWarnings(results.fit.warnings.filter((warning) => !dataset.warnings.includes(warning)));
      printWarnings(this.#leftovers());
      const wrote = `Wrote ${this.#names.join(', ')} in ${out}`;
      console.log([...describeFit(results), describeAnalyses(analyses), wrote].join('\n'));
      return (project, sourceId) => project.addFit(project.addDataset(sourceId, dataset), results);
    });
  }
}
