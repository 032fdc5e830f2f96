import type { LightDataset, LightFit } from '../../core/project/records.ts';

/** What a fit's page gives to a view of the whole fit. */
export interface FitViewProps {
  fitId: number;
  dataset: LightDataset;
  fit: LightFit;
  /** What the user calls each state. */
  names: string[];
  fileName: string;
}
