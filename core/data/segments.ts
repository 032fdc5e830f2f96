// Cuts trials into segments: the stays of a state, or the runs of bins that pass a test.

/** The bins of one trial from `from` up to `to`, counted through all the trials. */
export interface Segment {
  trial: number;
  from: number;
  to: number;
}

/**
 * Visits each segment, in order. One begins with every trial, and wherever `begins` says so of a later bin.
 * @param offsets [trials + 1] as in a dataset
 */
export function forEachSegment(
  offsets: ArrayLike<number>,
  begins: (bin: number) => boolean,
  visit: (trial: number, from: number, to: number) => void,
): void {
  for (let trial = 0; trial < offsets.length - 1; trial++) {
    const end = offsets[trial + 1];
    for (let from = offsets[trial], to = from + 1; to <= end; to++) {
      if (to < end && !begins(to)) continue;
      visit(trial, from, to);
      from = to;
    }
  }
}

/** Visits each run of equal values, such as a stay in a state. With no `offsets`, they are one trial. */
export function forEachRun<Value>(
  values: ArrayLike<Value>,
  visit: (value: Value, from: number, to: number, trial: number) => void,
  offsets: ArrayLike<number> = [0, values.length],
): void {
  forEachSegment(
    offsets,
    (bin) => values[bin] !== values[bin - 1],
    (trial, from, to) => visit(values[from], from, to, trial),
  );
}

/** The runs of bins that pass. */
export function runsWhere(offsets: ArrayLike<number>, passes: (bin: number) => unknown): Segment[] {
  const flags = new Uint8Array(offsets[offsets.length - 1]).map((_, bin) => (passes(bin) ? 1 : 0));
  const runs: Segment[] = [];
  forEachRun(flags, (flag, from, to, trial) => flag && runs.push({ trial, from, to }), offsets);
  return runs;
}
