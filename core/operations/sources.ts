// Reads sources and builds their datasets, with progress. It loads every reader.
import { arrayTables } from '../data/selection/array-selection.ts';
import { datasetFromArrays } from '../data/array-source.ts';
import { buildDataset } from '../data/build.ts';
import type { Dataset } from '../data/dataset.ts';
import type { ImportChoices } from '../data/source/guesses.ts';
import type { DatasetRecipe } from '../data/selection/recipe.ts';
import { requireFolds } from '../data/splits/split.ts';
import { summariseSession } from '../data/source/summarise.ts';
import type { SourceSummary } from '../data/source/summary.ts';
import type { Progress } from '../io/disk/files.ts';
import { readSource, requireUsable, type Source } from '../io/source.ts';
import { withStamps } from '../io/disk/stamps.ts';
import { bytesDigest, contentOf } from '../store/fingerprint.ts';
import type { Fingerprint } from '../store/records.ts';
import { type OnProgress, stagesTo } from './operation.ts';

/** Of each job's time, about this share goes on reading. */
const READING_SHARE = { import: 0.8, dataset: 0.4 };
const PROGRESS_STEP = 0.02;

/** Begins a stage that takes the job from one fraction to another, and gives the way to report on it. */
function stage(onProgress: OnProgress, name: string, from: number, to: number): Progress {
  const begin = stagesTo(onProgress);
  let shown = 0;
  begin(name, from);
  return (done) => {
    if (done >= shown + PROGRESS_STEP) begin(name, from + (to - from) * (shown = done));
  };
}

/** @param share of the whole work's time */
export const readStage = (
  path: string,
  choices: ImportChoices,
  onProgress: OnProgress,
  share: number,
): Promise<Source> => readSource(path, choices, stage(onProgress, 'Reading the source', 0, share));

/** Refuses a source that nothing may be built on. */
export async function usableSource(
  given: string | Source,
  choices: ImportChoices,
  onProgress: OnProgress,
): Promise<Source> {
  const source =
    typeof given === 'string' ? await readStage(given, choices, onProgress, READING_SHARE.dataset) : given;
  requireUsable(source);
  return source;
}

async function readForImport(path: string, choices: ImportChoices, onProgress: OnProgress): Promise<Source> {
  const source = await readStage(path, choices, onProgress, READING_SHARE.import);
  stagesTo(onProgress)('Summarising it', READING_SHARE.import);
  return source;
}

function summarise(source: Source): SourceSummary {
  const { inventory } = source;
  if (source.kind === 'session')
    return { ...summariseSession(source.session, source.format, source.guesses), inventory };
  const { name, simulated, warnings, y, channels, offsets, test, binSeconds, events } = source.arrays;
  return {
    kind: 'arrays',
    name,
    format: source.format,
    simulated,
    notes: warnings,
    guesses: source.guesses,
    inventory,
    bins: y.length / channels,
    channels,
    trials: offsets.length - 1,
    testBins: test && test.y.length / channels,
    binSeconds,
    events: events.map((event) => event.name),
    arrays: source.shapes,
    ...(source.truth && { truth: source.truth }),
    tables: arrayTables(source.arrays),
  };
}

export const summariseSource = async (
  path: string,
  choices: ImportChoices,
  onProgress: OnProgress,
): Promise<SourceSummary> => summarise(await readForImport(path, choices, onProgress));

/** Also tells the source from any other, for a project. */
export async function fingerprintSource(
  { path, choices, testPath }: { path: string; choices: ImportChoices; testPath?: string },
  onProgress: OnProgress,
): Promise<{ summary: SourceSummary; fingerprint: Fingerprint }> {
  const [source, stamps] = await withStamps(() => readForImport(path, choices, onProgress));
  const test = testPath && bytesDigest(testPath);
  return { summary: summarise(source), fingerprint: { content: contentOf(source, path), test, stamps } };
}

/** One fold of a source that is usable. An array source takes from the recipe what suits it. */
function foldOf(source: Source, recipe: DatasetRecipe, fold: number, progress: Progress): Dataset {
  // Fold 0 goes unnamed, so that it is the very dataset that a recipe without folds gives.
  const folded: DatasetRecipe = { ...recipe, fold };
  if (fold === 0) delete folded.fold;
  const dataset =
    source.kind === 'session'
      ? buildDataset(source.session, folded, progress)
      : datasetFromArrays(source.arrays, { holdout: recipe.holdout, fold }, folded);
  requireFolds(dataset, fold + 1);
  return dataset;
}

/** Reads a source once, and gives the way to build any fold of the recipe. */
export async function openFolds(
  given: string | Source,
  choices: ImportChoices,
  recipe: DatasetRecipe,
  onProgress: OnProgress,
): Promise<(fold: number) => Dataset> {
  const source = await usableSource(given, choices, onProgress);
  return (fold) => {
    const name = fold === 0 ? 'Building the dataset' : `Building fold ${fold}`;
    return { ...foldOf(source, recipe, fold, stage(onProgress, name, READING_SHARE.dataset, 1)), choices };
  };
}
