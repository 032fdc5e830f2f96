import { datasetFromArrays } from '../data/array-source.ts';
import { buildDataset } from '../data/build.ts';
import type { Dataset } from '../data/dataset.ts';
import { type ImportChoices, requireSettled } from '../data/guesses.ts';
import type { DatasetRecipe } from '../data/recipe.ts';
import { summariseSession } from '../data/summarise.ts';
import type { SourceSummary } from '../data/summary.ts';
import { listShapes } from '../formats/arrays.ts';
import { readSource } from '../formats/source.ts';

type BeginStage = (stage: string, fraction?: number) => void;

export async function importSource(
  path: string,
  begin: BeginStage,
  choices: ImportChoices = {},
): Promise<SourceSummary> {
  begin('Reading the source');
  const source = await readSource(path, choices);
  begin('Summarising it', 0.6);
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
    arrays: listShapes(source.npz),
  };
}

export async function makeDataset(
  path: string,
  recipe: DatasetRecipe,
  begin: BeginStage,
  choices: ImportChoices = {},
): Promise<Dataset> {
  begin('Reading the source');
  const source = await readSource(path, choices);
  requireSettled(source.guesses);
  begin('Building the dataset', 0.3);
  return source.kind === 'session'
    ? buildDataset(source.session, recipe)
    : datasetFromArrays(source.arrays, recipe.holdout);
}
