// Figures that need every bin of a dataset, or of a fit's latents. They are made where those are held.
import { z } from 'zod';
import type { StateDynamics } from '../../core/analysis/linear-dynamics.ts';
import type { Figure } from '../../core/figures/figure.ts';
import { id, text } from './fields.ts';

const index = z.int().min(0);
const chosen = text.nullable();

const dynamics = {
  fitId: id,
  names: z.array(z.string()),
  highlight: index.nullable(),
  /** The latents along the axes, from 0. */
  plane: z.array(index).min(1).max(2),
};

export const datasetRequests = {
  /** `first` is the first component that is drawn over time, from 0. */
  getComponents: z.strictObject({ datasetId: id, group: chosen, align: chosen, first: index }),
  getStateDynamics: z.strictObject({ fitId: id }),
  getFlowFields: z.strictObject({ ...dynamics, states: z.array(index).min(1), trial: index }),
  getSamples: z.strictObject({ ...dynamics, seed: z.int(), align: chosen }),
};

export interface DatasetReplies {
  /** `count` components can be drawn over time. null where no channel varies. */
  getComponents: { count: number; courses: Figure; variance: Figure } | null;
  getStateDynamics: StateDynamics[];
  getFlowFields: Figure;
  getSamples: Figure;
}
