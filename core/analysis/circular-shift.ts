import { FIRST_STEP, LEAST_VARIANCE, lagCount, lagsSeen, sumByLag } from './event-lags.ts';
import type { LagNull, LagRange, Occurrence } from './event-lags.ts';

/** Switches are shifted within at least this many bins, where the trial has them. */
const FEWEST_BINS = 17;

/** With fewer lags than this, a slope cannot be told from a peak, and the baseline is flat. */
const FEWEST_FOR_SLOPE = 6;

/** A smoother sees only one side of a trial's outermost steps. They must pass the baseline by this share more. */
const EDGE_ALLOWANCE = 0.25;

/**
 * Returns a function that fits sums[l] ≈ level[l] · (a + b l), weighted as for counts, and writes the fitted
 * line and the standard deviation of each lag's departure from it, up to a constant.
 */
function driftFitter(
  level: Float64Array,
): (sums: Float64Array, line: Float64Array, scale: Float64Array) => void {
  const total = level.reduce((sum, value) => sum + value, LEAST_VARIANCE);
  const centre = level.reduce((sum, value, l) => sum + value * l, 0) / total;
  const sloped = level.filter((value) => value > 0).length >= FEWEST_FOR_SLOPE;
  const spread = sloped ? level.reduce((sum, value, l) => sum + value * (l - centre) ** 2, 0) : Infinity;
  const unexplained = level.map((value, l) => 1 - value / total - (value * (l - centre) ** 2) / spread);

  return (sums, line, scale) => {
    let slope = 0;
    for (let l = 0; l < level.length; l++) slope += (sums[l] * (l - centre)) / spread;
    for (let l = 0; l < level.length; l++) {
      line[l] = level[l] * (1 + slope * (l - centre));
      scale[l] = Math.sqrt(Math.max(line[l], level[l] / 2) * unexplained[l] + LEAST_VARIANCE);
    }
  };
}

/**
 * The null for an event at a fixed place: each trial's switches near the event are rotated by a random number
 * of bins. None leaves the usable bins, so it works at the window's very edge. A straight line is taken out of
 * the observed curve and of every draw, so that slow drift across the window is not called a peak.
 */
export function circularShift(occurrences: Occurrence[], range: LagRange, reach: number): LagNull {
  // Where the window cuts off lags on one side, more are taken from the other.
  const lags = lagCount(range);
  const margin = Math.max(2 * reach + 1, FEWEST_BINS) - lags;
  const context = { first: range.first - margin, last: range.last + margin };

  const starts = new Int32Array(occurrences.length);
  const segments = occurrences.map((occurrence, i) => {
    const { first, last } = lagsSeen(occurrence, context);
    starts[i] = first - context.first;
    return occurrence.switches.subarray(occurrence.edge + first, occurrence.edge + Math.max(first, last + 1));
  });
  const rates = segments.map((segment) => segment.reduce((sum, value) => sum + value, 0) / segment.length);
  const fitDrift = driftFitter(sumByLag(occurrences, context, (i) => rates[i]));

  const sums = sumByLag(occurrences, context, (i, t) => occurrences[i].switches[t]);
  const line = new Float64Array(sums.length);
  const scale = new Float64Array(sums.length);
  fitDrift(sums, line, scale);
  const atEdge = sumByLag(occurrences, range, (i, t) =>
    t === FIRST_STEP || t === occurrences[i].switches.length - 1 ? rates[i] : 0,
  );

  return {
    baseline: atEdge.map((level, l) => line[margin + l] + EDGE_ALLOWANCE * level),
    scale: scale.slice(margin, margin + lags),
    draw(random, scores) {
      sums.fill(0);
      for (let i = 0; i < segments.length; i++) {
        const segment = segments[i];
        const length = segment.length;
        const start = starts[i];
        const shift = Math.floor(random.uniform() * length);
        for (let t = shift; t < length; t++) sums[start + t - shift] += segment[t];
        for (let t = 0; t < shift; t++) sums[start + t - shift + length] += segment[t];
      }
      fitDrift(sums, line, scale);
      for (let l = 0; l < lags; l++) scores[l] = (sums[margin + l] - line[margin + l]) / scale[margin + l];
    },
  };
}
