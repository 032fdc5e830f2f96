// Spikes and kinematics on the same bins, and how they are cut.
import type { Circle } from '../data/binning/angles.ts';
import { offsetsOf } from '../data/binning/bins.ts';
import { runsWhere } from '../data/segments.ts';
import { splitTrials } from '../data/splits/split.ts';
import { completeRows, joined } from '../data/values.ts';
import { UserError } from '../errors.ts';
import type { Span } from '../ssm/series.ts';
import type { Decoding, Dimension } from './result.ts';
import type { DecodeSpec } from './spec.ts';

/** NaN is a missing value. A bin whose counts are all missing is a gap. */
export interface Block {
  N: number; // units
  D: number; // dimensions
  counts: Float64Array; // [bins, N]
  kinematics: Float64Array; // [bins, D]
  /** [stretches + 1] Trials, or runs between gaps, as rows. Nothing carries over from one to the next. */
  offsets: Int32Array;
  times: Float64Array; // [bins]
}

export interface Movement extends Pick<
  Decoding,
  'name' | 'testName' | 'simulated' | 'binSeconds' | 'dimensions' | 'units' | 'notes' | 'warnings'
> {
  /** The series or arrays that were read. */
  kinematics: string[];
  /** [dimensions] null for one that is no angle, or never wraps. */
  circles: (Circle | null)[];
  training: Block;
  test: Block;
}

/** One source, before it is split. */
export interface Recording extends Pick<
  Movement,
  'name' | 'simulated' | 'binSeconds' | 'kinematics' | 'circles' | 'units' | 'notes'
> {
  block: Block;
  /** [trials + 1] As rows. A continuous recording is one trial, whatever its gaps. */
  trials: Int32Array;
  columns: Omit<Dimension, 'velocityOf'>[];
  fromSession: boolean;
  /** [units] A session's spike times. Absent for arrays and for signals. */
  trains?: Float64Array[];
}

export const MAX_UNITS = 2000;

/** Each run becomes a stretch. */
export function takeRuns(block: Block, runs: Span[]): Block {
  const offsets = offsetsOf(runs.map(({ from, to }) => to - from));
  const take = (values: Float64Array, width: number): Float64Array => {
    if (runs.length === 1) return values.subarray(runs[0].from * width, runs[0].to * width);
    return joined(runs.map(({ from, to }) => values.subarray(from * width, to * width)));
  };
  const { N, D, counts, kinematics, times } = block;
  return { N, D, counts: take(counts, N), kinematics: take(kinematics, D), offsets, times: take(times, 1) };
}

/** The rows that pass. Each run of them becomes a stretch. */
export const takeRows = (block: Block, passes: (row: number) => boolean): Block =>
  takeRuns(block, runsWhere(block.offsets, passes));

/** The runs between gaps. */
export function recordedRuns(block: Block): Span[] {
  const { counts, N } = block;
  return runsWhere(block.offsets, (row) => !counts.subarray(row * N, (row + 1) * N).every(Number.isNaN));
}

/** [bins] 1 where no column of the kinematics is missing. */
export const knownRows = ({ kinematics, D }: Block): Uint8Array => completeRows(kinematics, D);

/** Tests on the last share of the bins, or on whole trials. It looks at no count and no kinematics. */
export function split({ block, trials }: Recording, spec: DecodeSpec): { training: Block; test: Block } {
  const [bins, count] = [block.times.length, trials.length - 1];
  const tested = new Uint8Array(bins);
  if (spec.split === 'trials') {
    if (count < 2) {
      throw new UserError('This source has no trials to split by. Test on a block instead (--split block).');
    }
    splitTrials(trials, spec, tested).forEach((kept, trial) =>
      tested.fill(1, trials[trial] + kept, trials[trial + 1]),
    );
  } else {
    const cut = bins - Math.max(1, Math.round(spec.holdout * bins));
    const edges = trials.subarray(1, -1).toSorted((a, b) => Math.abs(a - cut) - Math.abs(b - cut));
    tested.fill(1, edges[0] ?? cut);
  }
  const [training, test] = [0, 1].map((side) => takeRows(block, (row) => tested[row] === side));
  return { training, test };
}
