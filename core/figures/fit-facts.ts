import type { Dataset } from '../data/dataset.ts';
import type { DatasetRecipe } from '../data/recipe.ts';
import type { Fit } from '../inference/result.ts';
import { MODEL_LABELS } from '../inference/spec.ts';
import type { Law } from '../models/model.ts';
import { counted, rounded, timeUnit } from './wording.ts';

/** A name and its value, in plain text. */
export type Fact = [name: string, value: string];

function recipeFacts(recipe: DatasetRecipe, channels: number): Fact[] {
  const conditions = recipe.conditions.map(
    ({ name, values }) => `${name} is ${values.map(String).join(' or ')}`,
  );
  return [
    ['Aligned to', recipe.align ?? 'No event'],
    ['Window', recipe.window ? `${recipe.window[0]} to ${recipe.window[1]} s` : 'The whole recording'],
    ['Trials kept', conditions.join('; ') || 'Every condition'],
    ['Areas', recipe.areas?.join(', ') ?? 'All'],
    ['Unit quality', [...recipe.qualities, 'unlabelled'].join(', ')],
    ['Lowest rate', `${recipe.minRate} spikes/s`],
    ['Channels', `${counted(channels, 'principal component')} of square-root counts`],
  ];
}

export function datasetFacts(dataset: Dataset): Fact[] {
  const { offsets, channels, binSeconds, trainingBins, test, recipe, population } = dataset;
  const trials = offsets.length - 1;
  const heldOutBins = offsets[trials] - trainingBins.reduce((sum, bins) => sum + bins, 0);
  const heldOutTrials = trainingBins.filter((bins) => bins === 0).length;
  let heldOut =
    heldOutTrials > 0 ? counted(heldOutTrials, 'trial') : `The last ${counted(heldOutBins, 'bin')}`;
  if (heldOutBins === 0) heldOut = test ? "The source's test set" : 'Nothing';
  const units: Fact[] = population ? [['Units', String(population.units.length)]] : [];
  const asGiven: Fact = ['Channels', `${channels}, as in the source`];
  return [
    ['Size', `${counted(trials, 'trial')}, ${counted(offsets[trials], 'bin')}`],
    ['Bin', binSeconds === null ? 'Not stated' : `${rounded(binSeconds, 6)} s`],
    ...units,
    ...(recipe ? recipeFacts(recipe, channels) : [asGiven]),
    ['Held out', heldOut],
  ];
}

function lawFacts(law: Law, binSeconds: number | null): Fact[] {
  if (law.kind !== 'diffusion') return [];
  const perSecond = binSeconds === null ? '' : ` (γ = ${rounded(law.beta / binSeconds)} per s)`;
  return [
    ['Floor α', String(rounded(law.alpha))],
    ['Diffusion β', `${rounded(law.beta)} per bin${perSecond}`],
    ['Reinforcement κ', String(rounded(law.kappa))],
    ['Decay λ', `${rounded(law.lambda)} per bin`],
  ];
}

export function modelFacts({ spec, model }: Fit, binSeconds: number | null): Fact[] {
  const memory = spec.model === 'irslds' ? `, ${spec.memory} memory` : '';
  const bound = spec.model !== 'lds' && model.K < spec.states ? `, of at most ${spec.states}` : '';
  return [
    [
      'Model',
      `${MODEL_LABELS[spec.model]}, ${spec.emissions[0].toUpperCase()}${spec.emissions.slice(1)} emissions${memory}`,
    ],
    ['States K', `${model.K}${bound}`],
    ['Latents D', String(model.D)],
    ...lawFacts(model.law, binSeconds),
    ['Seed', String(spec.seed)],
    ['Starts', String(spec.starts)],
  ];
}

export function scoreFacts(fit: Fit, binSeconds: number | null): Fact[] {
  const { heldOut, objective } = fit;
  const { unit, time } = timeUnit(binSeconds);
  const dwell = binSeconds === null ? '' : ` (${rounded(time(fit.medianDwellBins))} ${unit})`;
  const scores: Fact[] = heldOut
    ? [
        [
          'Held-out log likelihood',
          `${heldOut.logLikelihood.toFixed(1)} nats in ${counted(heldOut.bins, 'bin')}`,
        ],
        ['Per bin', `${(heldOut.logLikelihood / heldOut.bins).toFixed(4)} nats`],
      ]
    : [['Held-out log likelihood', 'None, as nothing was held out']];
  return [
    ...scores,
    ['Active states', `${fit.activeStates} (with 1% of the bins or more)`],
    ['Median dwell', `${counted(fit.medianDwellBins, 'bin')}${dwell}`],
    ['Iterations', `${objective.length}, ${fit.converged ? 'converged' : 'not converged'}`],
    ['Time', `${rounded(fit.seconds, 2)} s`],
  ];
}
