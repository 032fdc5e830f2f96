// What the two backends share: project-store.ts keeps fits in SQLite, and folder-store.ts in folders.
import manifest from '../../package.json' with { type: 'json' };
import { type DatasetScores, scoreDataset } from '../analysis/compare/held-out.ts';
import type { FitSpec } from '../ssm/spec.ts';
import type { FitResults } from './records.ts';

export const THIS_VERSION: string = manifest.version;

/** A place that keeps the fits of one dataset. */
export interface FitStore {
  /** A fit that another version made does not count, and is kept. */
  has(spec: FitSpec): boolean;
  put(results: FitResults): void | Promise<void>;
}

/** null for a fit that was only applied. */
export const scoreResults = ({ dataset, fit, origin }: FitResults): DatasetScores | null =>
  origin ? null : scoreDataset(dataset, fit);
