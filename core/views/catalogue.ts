// Every figure of a dataset and of a fit. The window, the report and the published sheet all walk this list.
import { components, variance } from './dataset/components.ts';
import { eigenvalues, modes } from './dynamics/eigenvalues.ts';
import { flows } from './dynamics/flow-fields.ts';
import { type ForecastScene, latentForecast, observationForecast } from './dynamics/forecast.ts';
import { latents } from './dynamics/latents.ts';
import { samples } from './dynamics/model-samples.ts';
import { convergence } from './dynamics/objective-trace.ts';
import type { AnyEntry, DatasetScene, Drawn } from './entry.ts';
import type { Study } from './methods/methods.ts';
import { dwell, occupancy, transitions } from './states/occupancy.ts';
import { interpolatedStates, states } from './states/rasters.ts';
import { influence, trialInfluence } from './states/state-line.ts';
import { stateCounts } from './states/states-per-trial.ts';
import { switches } from './states/switch-curve.ts';
import { oneTrial } from './states/trial.ts';

/** A tab of the window, and a heading of the report. Projects store its id. */
export interface Section<Entry> {
  id: string;
  title: string;
  entries: Entry[];
}

/** One that waits for a forecast is in the window alone. */
export type FitEntry =
  AnyEntry | (AnyEntry<ForecastScene, Promise<Drawn>> & { report?: undefined; sheet?: undefined });

export const COMPONENTS: Section<AnyEntry<DatasetScene>> = {
  id: 'components',
  title: 'Principal components',
  entries: [components, variance],
};

export const FIT_SECTIONS: Section<FitEntry>[] = [
  { id: 'raster', title: 'State raster', entries: [states, interpolatedStates] },
  { id: 'trial', title: 'Trial', entries: [oneTrial, latents, trialInfluence] },
  { id: 'switches', title: 'Switches around events', entries: [switches] },
  { id: 'counts', title: 'States per trial', entries: [stateCounts] },
  { id: 'occupancy', title: 'Occupancy', entries: [occupancy, dwell, transitions] },
  { id: 'dynamics', title: 'Dynamics', entries: [flows, eigenvalues, modes, samples] },
  { id: 'influence', title: 'Influence', entries: [influence] },
  { id: 'forecast', title: 'Forecast', entries: [observationForecast, latentForecast] },
  { id: 'details', title: 'Fit details', entries: [convergence] },
];

/** A fit's sections, less the entries that do not apply to it and the sections that this empties. */
export const sectionsOf = (study: Study): Section<FitEntry>[] =>
  FIT_SECTIONS.map((section) => ({
    ...section,
    entries: section.entries.filter(({ applies }) => applies?.(study) ?? true),
  })).filter(({ entries }) => entries.length > 0);

/** Whether a report or a sheet can have it. */
export const isPrintable = (entry: FitEntry): entry is AnyEntry => Boolean(entry.report ?? entry.sheet);
