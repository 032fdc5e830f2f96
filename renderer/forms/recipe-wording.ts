import type { DatasetRecipe } from '../../core/data/selection/recipe.ts';
import type { Wording } from './problem.ts';

export const RECIPE_WORDING = {
  align: { label: 'Align to', help: 'The event at time 0 of each trial.' },
  until: { label: 'Until', help: 'An event that ends each trial, at any length.' },
  window: { label: 'Window', help: 'The part of each trial to fit, in seconds from that event.' },
  binSeconds: {
    label: 'Bin',
    help: 'Shorter bins place switches better, but are noisier.',
    unit: 'ms',
    scale: 1000,
  },
  areas: { label: 'Areas', help: 'Keep only the units in these areas.' },
  qualities: { label: 'Quality', help: 'The sorter’s labels.' },
  excludeUnits: { label: 'Leave out', help: 'Units, by id. Type *-255 for all whose id ends so.' },
  keepUnstable: { label: 'Unstable units', help: 'They appear or vanish, which would pass for a state.' },
  minRate: {
    label: 'Lowest rate',
    help: 'Units that fire less in the windows are left out.',
    unit: 'spikes/s',
  },
  conditions: { label: 'Conditions', help: 'Keep only the trials with the values you tick.' },
  components: { label: 'Components', help: 'Principal components of the square-root counts.' },
  inputs: { label: 'Inputs', help: 'Events and behaviour that drive the latents.' },
  holdout: { label: 'Held out', help: 'Trials kept from the fit, to score it on.', unit: '%', scale: 100 },
  fold: { label: 'Fold', help: 'Each fold holds out other trials.' },
} satisfies Record<keyof DatasetRecipe, Wording>;

export const SIGNAL_COMPONENTS: Wording = {
  label: 'Components',
  help: 'Principal components of the signals. With none, each unit is a channel.',
  automatic: 'None',
};
