// The three forms that spikes take in files of arrays and tables.
import type { Stated } from '../clock.ts';
import type { Reading } from '../reading.ts';
import type { Cell, Table } from '../table.ts';
import type { Variable } from '../variables.ts';

interface Base {
  /** Each unit's id, where the layout gives one. Otherwise units are known by their place. */
  ids?: Cell[];
  /** What the layout itself tells of each unit. */
  unitColumns?: Table;
  /** The variables that it took up. */
  used: Variable[];
}

/** In the file's own unit of time. */
export interface SessionTrains extends Base {
  kind: 'trains';
  trains: Float64Array[]; // [units], rising
  unit?: Stated;
}

export interface TrialTrains extends Base {
  kind: 'trialTrains';
  trains: Float64Array[][]; // [units][trials], rising
  unit?: Stated;
  /** What the layout itself tells of each trial. The first column is its id. */
  trialColumns?: Table;
}

export interface Binned extends Base {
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
  trialColumns?: Table;
}

export type Spikes = SessionTrains | TrialTrains | Binned;

export interface Candidate {
  name: string;
  score: number;
  read: (reading: Reading) => Spikes;
}

/** How sure it is that a candidate holds the spikes. Times beat counts, as they can be binned anew. */
export const SCORE = { namedTimes: 5, namedSamples: 4, namedCounts: 3, byForm: 2, possible: 1, onRequest: 0 };
