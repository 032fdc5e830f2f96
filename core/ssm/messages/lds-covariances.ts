// The posterior covariances of an LDS do not depend on the values observed. So trials of one length share
// them, and far from a trial's ends they are steady: one short chain stands for all trials at least as long.
import { addScaled, invertInPlace, LOG_2PI } from '../../numerics/dense.ts';
import { workspace } from '../../numerics/kernels.ts';
import { flatten } from '../../numerics/matrices.ts';
import { rowsOf, type View } from '../../numerics/product.ts';
import { addMapped, addRows } from '../../numerics/rows.ts';
import type { DynamicsTable } from '../dynamics.ts';
import { informationFilter, backwardSmooth } from './block-tridiagonal.ts';
import { unpack, type Layout } from './moments.ts';
import type { Statistics } from '../fit/statistics.ts';

/** How far, as a share, the covariance halfway to either end may be from the middle's. The middle's own error is about its square. */
const STEADY = 1e-7;

/** Bins that take one row each from `row` on, or that all take that row. */
interface Stretch {
  from: number;
  bins: number;
  row: number;
  steady: boolean;
}

/** The covariances of a trial of `length` bins. In a longer trial, the middle row stands for the bins in excess. */
export class LdsCovariances {
  readonly length: number;

  private readonly layout: Layout;
  /** [length, stride] Laid out as moments, with means of 0. */
  private readonly covariances: Float64Array;
  private readonly entropy: number;
  /** [length, D, D] With x_t | x_{t+1} ~ N(S f_t + Mᵀ x_{t+1}, S), and f_{t+1} = h_{t+1} + M f_t: row t's Mᵀ, S and M. */
  private readonly ahead: Float64Array;
  private readonly spread: Float64Array;
  private readonly back: Float64Array;

  /** @param evidence [momentSize] what every bin's observations add to the log density. Like `dynamics`, it is in the workspace. */
  constructor(length: number, dynamics: DynamicsTable, evidence: Float64Array, layout: Layout) {
    const { D, momentSize, momentOffset, meanOffset, stride, window } = layout;
    const rows = workspace(length * stride);
    rows.set(dynamics.first, momentOffset);
    addRows(rowsOf(rows, stride, momentOffset), rowsOf(dynamics.steps, 0), length - 1, window);
    addRows(rowsOf(rows, stride, momentOffset), rowsOf(evidence, 0), length, momentSize);
    for (let t = 0; t < length; t++) rows.fill(0, t * stride + momentOffset + meanOffset, (t + 1) * stride);

    this.entropy = informationFilter(rows, layout);
    const [ahead, spread, back] = [0, 1, 2].map(() => workspace(length * D * D));
    for (let t = 0; t < length; t++) {
      const square = t * D * D;
      for (let i = 0, at = t * stride + momentOffset; i < D; i++) {
        for (let j = 0; j <= i; j++) spread[square + i * D + j] = spread[square + j * D + i] = rows[at++];
        for (let j = 0; j < D && t + 1 < length; j++)
          ahead[square + j * D + i] = back[square + i * D + j] = rows[(t + 1) * stride + i * D + j];
      }
    }
    backwardSmooth(rows, layout);
    [this.length, this.layout, this.covariances] = [length, layout, rows];
    [this.ahead, this.spread, this.back] = [ahead, spread, back];
  }

  /** Whether it can stand for longer trials. */
  isSteady(): boolean {
    const { D, momentOffset, stride } = this.layout;
    const [early, middle, late] = [0.25, 0.5, 0.75].map((share) =>
      flatten(unpack(this.covariances, Math.floor(share * this.length) * stride + momentOffset, D)),
    );
    return middle.every((entry, at) => {
      const scale = Math.sqrt(middle[Math.floor(at / D) * (D + 1)] * middle[(at % D) * (D + 1)]);
      return Math.max(Math.abs(early[at] - entry), Math.abs(late[at] - entry)) < STEADY * scale;
    });
  }

  /** Where the bins of a trial of T find their rows. */
  private stretches(T: number): Stretch[] {
    const middle = this.length >> 1;
    const excess = T - this.length;
    return [
      { from: 0, bins: middle, row: 0, steady: false },
      { from: middle, bins: excess, row: middle, steady: true },
      { from: middle + excess, bins: this.length - middle, row: middle, steady: false },
    ];
  }

  /** Adds what the covariances of some trials of T bins give to the sums, and their entropy to the ELBO. */
  addStatistics({ steps, first, elbo }: Statistics, T: number, trials: number): void {
    const { covariances, length } = this;
    const { D, momentSize, momentOffset, stride, window } = this.layout;
    const middle = length >> 1;
    addScaled(first, 0, trials, covariances, momentOffset, momentSize);
    for (let t = 1; t < length; t++) {
      const bins = trials * (t === middle ? 1 + T - length : 1);
      addScaled(steps, 0, bins, covariances, (t - 1) * stride + momentOffset, window);
    }
    const spread = this.spread.slice(middle * D * D, (middle + 1) * D * D);
    const ofSteadyBin = 0.5 * (D * (1 + LOG_2PI) + invertInPlace(spread, D));
    elbo[0] += trials * (this.entropy + (T - length) * ofSteadyBin);
  }

  /** @param out [T, D] */
  writeDeviations(out: Float64Array): void {
    const { D, momentOffset, stride } = this.layout;
    for (const { from, bins, row, steady } of this.stretches(out.length / D)) {
      for (let t = 0, at = from * D; t < bins; t++) {
        const block = (steady ? row : row + t) * stride + momentOffset;
        for (let i = 0; i < D; i++) out[at++] = Math.sqrt(this.covariances[block + (i * (i + 3)) / 2]);
      }
    }
  }

  /**
   * Finds the means of some trials of T bins from the coefficients h of x in the log density. A trial's last M is 0,
   * so nothing passes from it to the next.
   * @param linear [trials · T + 1, D] h, and a spare row. It is overwritten.
   * @param means likewise
   */
  solve(means: Float64Array, linear: Float64Array, T: number, trials: number): void {
    const { D } = this.layout;
    const stretches = this.stretches(T);
    const repeat = { tables: trials, gap: T * D };
    means.fill(0, 0, (trials * T + 1) * D);
    for (const { from, bins, row, steady } of stretches) {
      const matrices = (table: Float64Array): View => rowsOf(table, steady ? 0 : D * D, row * D * D);
      const here = rowsOf(linear, D, from * D);
      addMapped(rowsOf(linear, D, (from + 1) * D), here, matrices(this.ahead), bins, repeat);
      addMapped(rowsOf(means, D, from * D), here, matrices(this.spread), bins, repeat);
    }
    const backFrom = (bin: number): View => rowsOf(means, -D, bin * D);
    for (const { from, bins, row, steady } of stretches.reverse()) {
      const back = rowsOf(this.back, steady ? 0 : -D * D, (steady ? row : row + bins - 1) * D * D);
      addMapped(backFrom(from + bins - 1), backFrom(from + bins), back, bins, repeat);
    }
  }
}
