// A source of arrays and tables, as its layouts are given it.
import type { TrialTable } from '../trials/trials.ts';
import type { Variable } from '../containers/variables.ts';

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
