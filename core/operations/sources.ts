import { arrayTables } from '../data/selection/array-selection.ts';
import { datasetFromArrays } from '../data/array-source.ts';
import { buildDataset } from '../data/build.ts';
import type { Dataset } from '../data/dataset.ts';
import type { ImportChoices } from '../data/source/guesses.ts';
import type { DatasetRecipe } from '../data/selection/recipe.ts';
import { requireFolds } from '../data/splits/split.ts';
import { currentRecipe } from '../data/stored.ts';
import { summariseSession } from '../data/source/summarise.ts';
import type { SourceSummary } from '../data/source/summary.ts';
import type { Progress } from '../io/disk/files.ts';
import { readSource, requireUsable, type Source } from '../io/source.ts';
import { withStamps } from '../io/disk/stamps.ts';
import { bytesDigest, contentOf } from '../store/fingerprint.ts';
import type { JobRequest, JobResult } from './jobs.ts';

type BeginStage = (stage: string, fraction?: number) => void;

/** Of each job's time, about this share goes on reading. */
const READING_SHARE = { import: 0.8, dataset: 0.4 };
const PROGRESS_STEP = 0.02;

/** Begins a stage that takes the job from one fraction to another, and gives the way to report on it. */
function stage(begin: BeginStage, name: string, from: number, to: number): Progress {
  let shown = 0;
  begin(name, from);
  return (done) => {
    if (done >= shown + PROGRESS_STEP) begin(name, from + (to - from) * (shown = done));
  };
}

async function readForImport(path: string, begin: BeginStage, choices: ImportChoices): Promise<Source> {
  const source = await readSource(path, choices, stage(begin, 'Reading the source', 0, READING_SHARE.import));
  begin('Summarising it', READING_SHARE.import);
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
    tables: arrayTables(source.arrays),
  };
}

export async function importSource(
  path: string,
  begin: BeginStage,
  choices: ImportChoices = {},
): Promise<SourceSummary> {
  return summarise(await readForImport(path, begin, choices));
}

export async function fingerprintSource(
  { path, choices, testPath }: Extract<JobRequest, { kind: 'fingerprint' }>,
  begin: BeginStage,
): Promise<JobResult<'fingerprint'>> {
  const [source, stamps] = await withStamps(() => readForImport(path, begin, choices));
  const test = testPath && bytesDigest(testPath);
  return { summary: summarise(source), fingerprint: { content: contentOf(source, path), test, stamps } };
}

/** One fold of a source that is usable. An array source takes from the recipe what suits it. */
export function foldOf(source: Source, recipe: DatasetRecipe, fold: number, progress: Progress): Dataset {
  // Fold 0 goes unnamed, so that it is the very dataset that a recipe without folds gives.
  const folded: DatasetRecipe = { ...currentRecipe(recipe), fold };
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
  path: string,
  recipe: DatasetRecipe,
  begin: BeginStage,
  choices: ImportChoices = {},
): Promise<(fold: number) => Dataset> {
  const source = await readSource(
    path,
    choices,
    stage(begin, 'Reading the source', 0, READING_SHARE.dataset),
  );
  requireUsable(source);
  return (fold) => {
    const name = fold === 0 ? 'Building the dataset' : `Building fold ${fold}`;
    return { ...foldOf(source, recipe, fold, stage(begin, name, READING_SHARE.dataset, 1)), choices };
  };
}

export async function makeDataset(
  path: string,
  recipe: DatasetRecipe,
  begin: BeginStage,
  choices?: ImportChoices,
): Promise<Dataset> {
  return (await openFolds(path, recipe, begin, choices))(recipe.fold ?? 0);
}
