// Looking at one fit or decoding.
import { z } from 'zod';
import type { TrialForecast } from '../../core/figures/forecast.ts';
import type { Posterior } from '../../core/inference/result.ts';
import { forecastSpec } from '../../core/jobs/fit-uses.ts';
import type { LightValues, Values } from '../../core/project/records.ts';
import { byId, id, text } from './fields.ts';

export const exploreView = {
  fitTab: z
    .enum(['raster', 'switches', 'counts', 'latents', 'line', 'forecast', 'details'])
    .default('raster'),
  decodingTab: z.enum(['traces', 'path', 'tuning', 'accuracy', 'details']).default('traces'),
  /** The event whose switches are shown; null, or one that the fit lacks, leaves the choice to the page. */
  event: text.nullable().default(null),
};

export const exploreRequests = {
  getSource: byId,
  getDataset: byId,
  getFit: byId,
  getPosterior: byId,
  getForecast: z.strictObject({ fitId: id, spec: forecastSpec }),
  getDecoding: byId,
};

export interface ExploreReplies {
  getSource: Values['source'];
  getDataset: LightValues['dataset'];
  getFit: LightValues['fit'];
  getPosterior: Omit<Posterior, 'stateProbability'>;
  getForecast: TrialForecast;
  getDecoding: Values['decoding'];
}
