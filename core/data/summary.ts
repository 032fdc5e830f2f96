// What the app's session page and `inspect` show of a source. Its size does not grow with the spikes.
import type { DatasetRecipe } from './recipe.ts';
import type { Coverage } from './coverage.ts';
import type { Trials, Unit } from './session.ts';

export interface UnitSummary extends Unit {
  spikeCount: number;
  /** Spikes a second, over the time that its probe recorded. */
  rate: number;
}

/** Every spike of some units, for a few seconds. */
export interface SpikeRaster {
  /** Seconds on the session's clock, as are `times`. */
  start: number;
  stop: number;
  /** [rows] Indices into the units table, grouped by probe and area. A large session is sampled evenly. */
  units: Int32Array;
  times: Float64Array; // [spikes]
  rows: Int32Array; // [spikes] indices into `units`
}

/** The mean rate of a unit in spikes a second. NaN where nothing was recorded. */
export interface RateCurve {
  times: Float64Array; // [points] bin centres, in seconds
  rate: Float64Array; // [points]
}

export interface SpikePreview {
  raster: SpikeRaster;
  /** Over the whole session, on its clock. */
  sessionRate: RateCurve;
  /** Around each event, as a mean over the trials that have it. */
  eventRates: (RateCurve & { event: string; trials: number })[];
}

interface SummaryBase {
  name: string;
  /** For people: "IBL ALF folder". */
  format: string;
  simulated: boolean;
  notes: string[];
}

export interface SessionSummary extends SummaryBase {
  kind: 'session';
  units: UnitSummary[];
  trials: Trials;
  coverage: Coverage[];
  /** The default recipe, with its align event and window filled in. */
  recipe: DatasetRecipe;
  preview: SpikePreview;
}

export interface ArraySummary extends SummaryBase {
  kind: 'arrays';
  bins: number;
  channels: number;
  trials: number;
  /** The bins of `y_test`; null without it, and then `holdout` applies. */
  testBins: number | null;
  binSeconds: number | null;
  events: string[];
  /** Every array in the file that could be read, used or not. */
  arrays: { name: string; shape: number[] }[];
}

export type SourceSummary = SessionSummary | ArraySummary;
