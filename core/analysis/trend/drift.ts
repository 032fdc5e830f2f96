import { sum } from '../../numerics/dense.ts';
import { LEAST_VARIANCE } from '../events/event-lags.ts';

/** With fewer lags than this, a slope cannot be told from a peak, and the baseline is flat. */
const FEWEST_FOR_SLOPE = 10;

/** The line is fitted without the highest peak, and this many lags on each side of it. */
const PEAK_HALF_WIDTH = 2;

/** The slow part of a curve of summed switches: line[l] = level[l] · (a + b l), weighted as for counts. */
export class Drift {
  readonly line: Float64Array;
  /** a + b l, also at lags that have no level. */
  readonly trend: Float64Array;
  /** The standard deviation of a lag's departure from the line, up to a constant. */
  readonly scale: Float64Array;
  private readonly level: Float64Array;
  private readonly sloped: boolean;

  /** @param level [lags] the sums that would be expected if no trial's rate changed in time */
  constructor(level: Float64Array) {
    this.level = level;
    this.line = level.slice();
    this.trend = new Float64Array(level.length);
    this.scale = level.map((value) => Math.sqrt(value + LEAST_VARIANCE));
    this.sloped = level.filter((value) => value > 0).length >= FEWEST_FOR_SLOPE;
  }

  /** Fits twice, the second time without the highest peak, which would tilt the line toward itself. */
  fit(sums: Float64Array): void {
    if (!this.sloped) {
      const ratio = sum(sums) / (sum(this.level) + LEAST_VARIANCE);
      this.trend.fill(ratio);
      for (let l = 0; l < sums.length; l++) this.line[l] = ratio * this.level[l];
      return;
    }
    this.fitWithout(sums, -Infinity);
    let peak = 0;
    for (let l = 1; l < sums.length; l++) if (this.score(sums, l) > this.score(sums, peak)) peak = l;
    this.fitWithout(sums, peak);
  }

  score(sums: Float64Array, l: number): number {
    return (sums[l] - this.line[l]) / this.scale[l];
  }

  private fitWithout(sums: Float64Array, peak: number): void {
    const { level, line, trend, scale } = this;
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
      trend[l] = Math.max(total / weight + slope * (l - centre), 0);
      line[l] = level[l] * trend[l];
      const ofLine = level[l] ** 2 * (1 / weight + (l - centre) ** 2 / spread);
      scale[l] = Math.sqrt(Math.max(line[l], level[l] / 2) + ofLine + LEAST_VARIANCE);
    }
  }
}
