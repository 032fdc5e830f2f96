// Looking at one source, dataset, fit or decoding.
import { z } from 'zod';
import type { StateDynamics } from '../../core/analysis/dynamics/linear-dynamics.ts';
import type { TrialDetail } from '../../core/analysis/trials/trial-detail.ts';
import type { Figure } from '../../core/views/plot/figure.ts';
import type { TrialForecast } from '../../core/views/dynamics/forecast.ts';
import type { Posterior } from '../../core/ssm/result.ts';
import { forecastSpec } from '../../core/operations/specs.ts';
import type { LightValues, Values } from '../../core/store/records.ts';
import { byId, id, text } from './fields.ts';

const index = z.int().min(0);
const chosen = text.nullable();

/** What is chosen in a dataset. null, or a name that the dataset lacks, leaves the choice to the page. */
const selection = z.object({
  /** Its index in the dataset. */
  trial: index.nullable(),
  align: chosen,
  group: chosen,
  sort: chosen,
  descending: z.boolean(),
  /** A state, from 0. */
  highlight: index.nullable(),
  /** What the raster's colours stand for. */
  show: z.enum(['states', 'certainty', 'interpolated']),
  /** The event whose switches are shown. */
  event: chosen,
  /** In a trial's figure: the unit or channel, the column of behaviour, the latents, and the panels left out. */
  source: index.nullable(),
  behaviour: index,
  latentPage: index,
  hidden: z.array(z.enum(['spikes', 'rates', 'latents', 'states', 'influence', 'behaviour'])),
});
export type Selection = z.infer<typeof selection>;

export const exploreView = {
  /** A project may have been left on a tab that there no longer is. */
  fitTab: z
    .enum([
      'raster',
      'trial',
      'switches',
      'counts',
      'occupancy',
      'dynamics',
      'influence',
      'forecast',
      'details',
    ])
    .catch('raster'),
  decodingTab: z.enum(['traces', 'path', 'tuning', 'accuracy', 'details']).default('traces'),
  /** By the id of the dataset. */
  selections: z.record(z.string(), selection).default({}),
};

const dynamics = {
  fitId: id,
  names: z.array(z.string()),
  highlight: index.nullable(),
  /** The latents along the axes, from 0. */
  plane: z.array(index).min(1).max(2),
};

export const exploreRequests = {
  getSource: byId,
  getDataset: byId,
  getFit: byId,
  getPosterior: byId,
  getForecast: z.strictObject({ fitId: id, spec: forecastSpec }),
  getTrial: z.strictObject({ fitId: id, trial: index, part: index }),
  getBinValues: z.strictObject({ fitId: id, of: z.enum(['certainty', 'interpolated', 'influence']) }),
  /** `first` is the first component that is drawn over time, from 0. */
  getComponents: z.strictObject({ datasetId: id, group: chosen, align: chosen, first: index }),
  getStateDynamics: z.strictObject({ fitId: id }),
  getFlowFields: z.strictObject({ ...dynamics, states: z.array(index).min(1), trial: index }),
  getSamples: z.strictObject({ ...dynamics, seed: z.int(), align: chosen }),
  getDecoding: byId,
  /** An empty name brings back the default. */
  nameState: z.strictObject({ fitId: id, state: index.max(31), name: z.string().trim().max(40) }),
};

export interface ExploreReplies {
  getSource: Values['source'];
  getDataset: LightValues['dataset'];
  getFit: LightValues['fit'];
  getPosterior: Omit<Posterior, 'stateProbability'>;
  getForecast: TrialForecast;
  getTrial: TrialDetail;
  /** [bins], or [bins, K] for the influence. */
  getBinValues: Float64Array;
  /** `count` components can be drawn over time. null where no channel varies. */
  getComponents: { count: number; courses: Figure; variance: Figure } | null;
  getStateDynamics: StateDynamics[];
  getFlowFields: Figure;
  getSamples: Figure;
  getDecoding: Values['decoding'];
}
