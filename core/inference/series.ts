// Cutting a series into the parts that a fit works on.
import type { Series } from '../data/dataset.ts';
import { range } from '../numerics/matrices.ts';
import { seededRandom, shuffle } from '../numerics/random.ts';
import { sharedFloats } from '../numerics/thread-pool.ts';

/** A series of observations, or of the quadratic evidence that stands in for them. */
export interface Observed extends Series {
  holdsEvidence?: true;
}

/** From `from` up to `to`, in bins or in trials. */
export interface Span {
  from: number;
  to: number;
}

export function binsOf({ offsets }: Pick<Series, 'offsets'>): number {
  return offsets[offsets.length - 1];
}

export function trialSpans({ offsets }: Pick<Series, 'offsets'>): Span[] {
  return range(offsets.length - 1).map((trial) => ({ from: offsets[trial], to: offsets[trial + 1] }));
}

export function allTrials({ offsets }: Series): Span {
  return { from: 0, to: offsets.length - 1 };
}

/** y [bins, N] and u [bins, M], sharing memory with the series. */
export function trialOf(
  { y, channels, offsets, inputs }: Series,
  trial: number,
): { y: Float64Array; u: Float64Array; bins: number } {
  const [from, to] = [offsets[trial], offsets[trial + 1]];
  const u =
    inputs?.values.subarray(from * inputs.names.length, to * inputs.names.length) ?? new Float64Array();
  return { y: y.subarray(from * channels, to * channels), u, bins: to - from };
}

export function longestTrial({ offsets }: Series, { from, to }: Span): number {
  let longest = 0;
  for (let trial = from; trial < to; trial++)
    longest = Math.max(longest, offsets[trial + 1] - offsets[trial]);
  return longest;
}

/** A copy, which threads can share, with each span of bins as one trial. */
export function gather({ y, channels, inputs }: Series, spans: Span[]): Series {
  const offsets = new Int32Array(new SharedArrayBuffer(4 * (spans.length + 1)));
  spans.forEach(({ from, to }, i) => (offsets[i + 1] = offsets[i] + to - from));
  const rows = (table: Float64Array, width: number): Float64Array => {
    const copy = sharedFloats(offsets[spans.length] * width);
    spans.forEach(({ from, to }, i) =>
      copy.set(table.subarray(from * width, to * width), offsets[i] * width),
    );
    return copy;
  };
  return {
    y: rows(y, channels),
    channels,
    offsets,
    inputs: inputs && { ...inputs, values: rows(inputs.values, inputs.names.length) },
  };
}

/** All that a fit may learn from. */
export function trainingPart(series: Series, trainingBins: Int32Array): Series {
  const spans = trialSpans(series).map(({ from }, trial) => ({ from, to: from + trainingBins[trial] }));
  return gather(
    series,
    spans.filter(({ from, to }) => to > from),
  );
}

const PIECE_BINS = 250;

/** About `bins` bins from all over the series, or the series itself if it has no more. */
export function sampleOf(series: Series, bins: number): Series {
  if (binsOf(series) <= bins) return series;
  const pieces = trialSpans(series).flatMap(({ from, to }) => {
    const count = Math.ceil((to - from) / PIECE_BINS);
    const edge = (i: number): number => from + Math.round((i * (to - from)) / count);
    return range(count).map((i) => ({ from: edge(i), to: edge(i + 1) }));
  });
  let taken = 0;
  const chosen = shuffle(range(pieces.length), seededRandom(0)).filter(
    (i) => taken < bins && (taken += pieces[i].to - pieces[i].from),
  );
  return gather(
    series,
    chosen.sort((a, b) => a - b).map((i) => pieces[i]),
  );
}

/** Runs of whole trials, as work for the threads. They depend on the data alone, so results do too. */
export function chunksOf(series: Series): Span[] {
  const { offsets } = series;
  const size = Math.max(1000, binsOf(series) / 16);
  const chunks: Span[] = [];
  for (let from = 0, to = 1; to < offsets.length; to++) {
    if (offsets[to] - offsets[from] < size && to < offsets.length - 1) continue;
    chunks.push({ from, to });
    from = to;
  }
  return chunks;
}
