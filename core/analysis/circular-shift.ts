import { sum } from '../numerics/dense.ts';
import { FIRST_STEP, LEAST_VARIANCE, lagCount, lagsSeen, sumByLag } from './event-lags.ts';
import type { LagNull, LagRange, Occurrence } from './event-lags.ts';

/** Switches are shifted within at least this many bins, where the trial has them. */
const FEWEST_BINS = 17;

/** With fewer lags than this, a slope cannot be told from a peak, and the baseline is flat. */
const FEWEST_FOR_SLOPE = 10;

/** The line is fitted without the highest peak, and this many lags on each side of it. */
const PEAK_HALF_WIDTH = 2;

/** A smoother sees only one side of a trial's outermost steps. They must pass the baseline by this share more. */
const EDGE_ALLOWANCE = 0.25;

/** The slow part of a curve of summed switches: line[l] = level[l] · (a + b l), weighted as for counts. */
class Drift {
  readonly line: Float64Array;
  /** The standard deviation of a lag's departure from the line, up to a constant. */
  readonly scale: Float64Array;
  private readonly level: Float64Array;
  private readonly sloped: boolean;

  /** @param level [lags] the sums that would be expected if no trial's rate changed in time */
  constructor(level: Float64Array) {
    this.level = level;
    this.line = level.slice();
    this.scale = level.map((value) => Math.sqrt(value + LEAST_VARIANCE));
    this.sloped = level.filter((value) => value > 0).length >= FEWEST_FOR_SLOPE;
  }

  /** Fits twice, the second time without the highest peak, which would tilt the line toward itself. */
  fit(sums: Float64Array): void {
    if (!this.sloped) return;
    this.fitWithout(sums, -Infinity);
    let peak = 0;
    for (let l = 1; l < sums.length; l++) if (this.score(sums, l) > this.score(sums, peak)) peak = l;
    this.fitWithout(sums, peak);
  }

  score(sums: Float64Array, l: number): number {
    return (sums[l] - this.line[l]) / this.scale[l];
  }

  private fitWithout(sums: Float64Array, peak: number): void {
    const { level, line, scale } = this;
    let weight = 0;
    let moment = 0;
    let squares = 0;
    let total = 0;
    let product = 0;
    for (let l = 0; l < level.length; l++) {
      if (Math.abs(l - peak) <= PEAK_HALF_WIDTH) continue;
      weight += level[l];
      moment += level[l] * l;
      squares += level[l] * l * l;
      total += sums[l];
      product += sums[l] * l;
    }
    const centre = moment / weight;
    const spread = squares - moment * centre;
    const slope = (product - total * centre) / spread;
    for (let l = 0; l < level.length; l++) {
      line[l] = level[l] * Math.max(total / weight + slope * (l - centre), 0);
      const ofLine = level[l] ** 2 * (1 / weight + (l - centre) ** 2 / spread);
      scale[l] = Math.sqrt(Math.max(line[l], level[l] / 2) + ofLine + LEAST_VARIANCE);
    }
  }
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
  const rates = segments.map((segment) => sum(segment) / segment.length);
  const drift = new Drift(sumByLag(occurrences, context, (i) => rates[i]));

  const sums = sumByLag(occurrences, context, (i, t) => occurrences[i].switches[t]);
  drift.fit(sums);
  const atEdge = sumByLag(occurrences, range, (i, t) =>
    t === FIRST_STEP || t === occurrences[i].switches.length - 1 ? rates[i] : 0,
  );

  return {
    baseline: atEdge.map((level, l) => drift.line[margin + l] + EDGE_ALLOWANCE * level),
    scale: drift.scale.slice(margin, margin + lags),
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
      drift.fit(sums);
      for (let l = 0; l < lags; l++) scores[l] = drift.score(sums, margin + l);
    },
  };
}
