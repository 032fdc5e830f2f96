// What a held-out score is a score of. Scores compare only where this is the same.
import { createHash } from 'node:crypto';
import { countsOf } from '../../data/binning/counts.ts';
import type { Dataset, Series } from '../../data/dataset.ts';
import { splitOf } from '../../data/splits/split.ts';
import { gather, trainingPart, trialSpans } from '../../ssm/series.ts';
import type { FitSpec } from '../../ssm/spec.ts';
import { heldOutSpans, observedBins } from '../../ssm/fit/summary.ts';
import { type Baseline, scoreBaselines } from './baselines.ts';
import { heldOutTrials } from './fit-pair.ts';
import { EMISSION_FAMILIES } from '../../ssm/emissions/families.ts';

export interface HeldOutData {
  /** Of the values, inputs and split that a fit saw. */
  digest: string;
  /** Shared by the folds of one dataset. */
  lineage: string;
  fold: number;
  /** What says how two datasets differ. `recipe` has each setting as JSON, but for the inputs and the split. */
  source: string;
  holdout: number;
  inputs: string;
  recipe: Record<string, string>;
  /** Each held-out trial's row in the source, from 0, and its bins that have data. */
  trials: number[];
  bins: number[];
  baselines: Baseline[];
}

function digestOf(...parts: (string | NodeJS.TypedArray | undefined)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part?.length};`).update(part ?? '');
  return hash.digest('hex').slice(0, 32);
}

const partsOf = (series: Series | null): (NodeJS.TypedArray | undefined)[] => [
  series?.y,
  series?.offsets,
  series?.inputs?.values,
];

function recipeSettings({ recipe }: Pick<Dataset, 'recipe'>): HeldOutData['recipe'] {
  const entries = Object.entries(recipe ?? {}).filter(
    ([key]) => !['inputs', 'holdout', 'fold'].includes(key),
  );
  return Object.fromEntries(entries.map(([key, value]) => [key, JSON.stringify(value)]).sort());
}

/** A session's folds differ in their units and components, so its trials and events stand for it. */
export function lineageOf(dataset: Dataset): string {
  const { recipe, offsets, trialNumbers, events, sessionTimes, choices = {} } = dataset;
  const settings = [splitOf(dataset).holdout, recipeSettings(dataset), recipe?.inputs];
  if (!recipe) return digestOf(JSON.stringify(settings), dataset.y, offsets, String(dataset.inputs?.names));
  const times = events.map(({ bins }) => bins);
  return digestOf(
    JSON.stringify([dataset.name, choices, settings]),
    offsets,
    trialNumbers,
    sessionTimes,
    ...times,
  );
}

export const dataDigest = (observed: Series, { trainingBins, test }: Dataset): string =>
  digestOf(trainingBins, ...partsOf(observed), ...partsOf(test));

/** For a dataset that has training bins and held-out ones. */
export function heldOutData(dataset: Dataset, family: FitSpec['emissions']): HeldOutData {
  const observed = EMISSION_FAMILIES[family].counts ? countsOf(dataset) : dataset;
  const heldOut = dataset.test ?? gather(observed, heldOutSpans(dataset));
  return {
    digest: dataDigest(observed, dataset),
    lineage: lineageOf(dataset),
    ...splitOf(dataset),
    source: dataset.name,
    inputs: JSON.stringify(dataset.recipe?.inputs ?? dataset.inputs?.names ?? []),
    recipe: recipeSettings(dataset),
    trials: heldOutTrials(dataset),
    bins: trialSpans(heldOut).map((span) => observedBins(heldOut, span)),
    baselines: scoreBaselines(trainingPart(observed, dataset.trainingBins), heldOut, family),
  };
}
