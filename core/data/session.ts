// What a recording holds, whichever format it came in. Times are seconds on the session's clock.

export type UnitQuality = 'good' | 'mua' | 'noise';

/** A sorted unit with at least one spike. null is "the source does not say". */
export interface Unit {
  /** The source's own id. Ids repeat across probes. */
  id: string;
  probe: string | null;
  area: string | null;
  quality: UnitQuality | null;
}

/** One time per trial. NaN where the event did not happen. */
export interface TrialEvent {
  name: string;
  times: Float64Array; // [trials]
}

/** One value per trial. null where it is missing. */
export interface TrialCondition {
  name: string;
  values: (number | string | null)[]; // [trials]
}

export interface Trials {
  start: Float64Array; // [trials]; NaN where unknown
  stop: Float64Array; // [trials]; NaN where unknown
  events: TrialEvent[];
  conditions: TrialCondition[];
}

export interface Session {
  name: string;
  /** Made by Switchyard's simulator, and labelled so wherever it is shown. */
  simulated: boolean;
  units: Unit[];
  /** Per unit, its spike times in rising order. */
  spikes: Float64Array[];
  trials: Trials;
  /** Sentences on what the reader chose, derived or left out. */
  notes: string[];
}
