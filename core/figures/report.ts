import type { StateAnalyses } from '../analysis/results.ts';
import type { Dataset } from '../data/dataset.ts';
import type { Fit } from '../inference/result.ts';

export function fitReport(dataset: Dataset, fit: Fit, analyses: StateAnalyses): string {
  throw new Error('Not built yet', { cause: [dataset, fit, analyses] });
}
