import { datasetFromArrays } from '../data/array-source.ts';
import { buildDataset } from '../data/build.ts';
import type { Dataset } from '../data/dataset.ts';
import { diagnose } from '../data/diagnosis.ts';
import { type ImportChoices, requireSettled } from '../data/guesses.ts';
import type { DatasetRecipe } from '../data/recipe.ts';
import { summariseSession } from '../data/summarise.ts';
import type { SourceSummary } from '../data/summary.ts';
import { UserError } from '../errors.ts';
import { readSource, type Source } from '../formats/source.ts';

type BeginStage = (stage: string, fraction?: number) => void;

const READING_SHARE = 0.7;
const PROGRESS_STEP = 0.02;

function read(path: string, choices: ImportChoices, begin: BeginStage): Promise<Source> {
  let shown = 0;
  begin('Reading the source');
  return readSource(path, choices, (done) => {
    if (done >= shown + PROGRESS_STEP) begin('Reading the source', READING_SHARE * (shown = done));
  });
}

export async function importSource(
  path: string,
  begin: BeginStage,
  choices: ImportChoices = {},
): Promise<SourceSummary> {
  const source = await read(path, choices, begin);
  begin('Summarising it', READING_SHARE);
  if (source.kind === 'session') return summariseSession(source.session, source.format, source.guesses);
  const { name, simulated, warnings, y, channels, offsets, test, binSeconds, events } = source.arrays;
  return {
    kind: 'arrays',
    name,
    format: source.format,
    simulated,
    notes: warnings,
    guesses: source.guesses,
    bins: y.length / channels,
    channels,
    trials: offsets.length - 1,
    testBins: test && test.y.length / channels,
    binSeconds,
    events: events.map((event) => event.name),
    arrays: source.shapes,
  };
}

export async function makeDataset(
  path: string,
  recipe: DatasetRecipe,
  begin: BeginStage,
  choices: ImportChoices = {},
): Promise<Dataset> {
  const source = await read(path, choices, begin);
  requireSettled(source.guesses);
  const diagnosis = source.kind === 'session' && diagnose(source.session);
  if (diagnosis) throw new UserError(diagnosis.message);
  begin('Building the dataset', READING_SHARE);
  return source.kind === 'session'
    ? buildDataset(source.session, recipe)
    : datasetFromArrays(source.arrays, recipe.holdout);
}
