// A source of arrays and tables, and the three forms that spikes take in it.
import type { Stated } from '../clock.ts';
import type { Cell } from '../containers/table.ts';
import type { Variable } from '../containers/variables.ts';
import type { Reading } from '../reading.ts';
import type { TrialTable } from '../trials/trials.ts';

export interface Contents {
  name: string;
  /** How messages call the source. */
  label: string;
  /** With the user's roles. */
  variables: Variable[];
  /** What its language counts from: 1 in MATLAB, and otherwise 0. */
  firstIndex: number;
  /** Gives the trials, from a file or else from `own`. */
  trials: (own: () => TrialTable | null) => Promise<TrialTable | null>;
}

export interface UnitsFound {
  /** Each unit's id, where the layout gives one. Otherwise units are known by their place. */
  ids?: Cell[];
  /** What the layout itself tells of each unit. */
  unitColumns?: Variable[];
  /** Whether each id is a site's and the unit's number on it, as "3-1". */
  sited?: boolean;
  /** What it tells of each trial, where it has them. The first column is the trial's id. */
  trialColumns?: Variable[];
  /** The variables that hold the spikes. */
  used: Variable[];
  /** Those with a row for each spike or bin, which it took up too. */
  beside?: Variable[];
}

/** In the file's own unit of time. */
interface SessionTrains extends UnitsFound {
  kind: 'trains';
  trains: Float64Array[]; // [units], rising
  unit?: Stated;
}

export interface TrialTrains extends UnitsFound {
  kind: 'trialTrains';
  trains: Float64Array[][]; // [units][trials], rising
  unit?: Stated;
}

export interface Binned extends UnitsFound {
  kind: 'binned';
  units: number;
  /** Bins in each trial. */
  lengths: number[];
  /** Whether it is one recording with no trials. */
  continuous: boolean;
  /** The times of the bins, where the layout itself gives them. */
  timeAxis?: Variable;
  /** Visits every value that is not 0. */
  forEach: (visit: (trial: number, unit: number, bin: number, value: number) => void) => void;
}

export type Spikes = SessionTrains | TrialTrains | Binned;

export interface Candidate {
  name: string;
  score: number;
  read: (reading: Reading) => Spikes;
}

/** How sure it is that a candidate holds the spikes. Times beat counts, as they can be binned anew. */
export const SCORE = { namedTimes: 5, namedSamples: 4, namedCounts: 3, byForm: 2, possible: 1, onRequest: 0 };

/** A train with more spikes than this may be of a whole session, and one with fewer is likely a trial's. */
export const SPIKES_IN_A_TRIAL = 200;
