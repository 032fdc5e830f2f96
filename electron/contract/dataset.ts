// What the window needs of a dataset's bins, and of a fit's latents in them.
import type { Components } from '../../core/analysis/components.ts';
import type { FittedPaths } from '../../core/analysis/linear-dynamics.ts';
import { byId } from './fields.ts';

export const datasetRequests = { getComponents: byId, getLatents: byId };

export interface DatasetReplies {
  getComponents: Components;
  /** Of a fit, with its dataset's inputs. The whole posterior takes several times as long to send. */
  getLatents: Pick<FittedPaths, 'x' | 'u'>;
}
