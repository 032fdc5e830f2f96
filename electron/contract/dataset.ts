// What the window needs of a dataset's bins.
import type { Components } from '../../core/analysis/components.ts';
import { byId } from './fields.ts';

export const datasetRequests = { getComponents: byId, getInputs: byId };

export interface DatasetReplies {
  getComponents: Components;
  /** [bins, inputs] */
  getInputs: Float64Array;
}
