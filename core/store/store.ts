// What the two backends share: project-store.ts keeps fits in SQLite, and fit-folder.ts in folders.
import manifest from '../../package.json' with { type: 'json' };
import { dataDigest, heldOutData, lineageOf } from '../analysis/compare/held-out.ts';
import type { Dataset } from '../data/dataset.ts';
import { splitOf } from '../data/splits/split.ts';
import type { Fit } from '../ssm/result.ts';
import type { FitSpec } from '../ssm/spec.ts';
import type { DatasetScores, FitResults } from './records.ts';

export const THIS_VERSION: string = manifest.version;

/** A place that keeps the fits of one dataset. */
export interface FitStore {
  /** A fit that another version made does not count, and is kept. */
  has(spec: FitSpec): boolean;
  put(results: FitResults): void | Promise<void>;
}

const known = new WeakMap<Dataset, Record<string, DatasetScores>>();

/** The baselines take a while, so the fits of one dataset share them. */
export function scoreDataset(
  dataset: Dataset,
  { spec, heldOut }: Pick<Fit, 'spec' | 'heldOut'>,
): DatasetScores {
  const families = known.get(dataset) ?? {};
  known.set(dataset, families);
  return (families[spec.emissions] ??= {
    digest: dataDigest(dataset, dataset),
    lineage: lineageOf(dataset),
    fold: splitOf(dataset).fold,
    heldOut: heldOut && heldOutData(dataset, spec.emissions),
  });
}
