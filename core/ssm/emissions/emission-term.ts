// The expected log density of the observations. A missing value adds no evidence.
import { workspace } from '../../numerics/kernels.ts';
import { rowsOf } from '../../numerics/product.ts';
import { addRows, dotRows } from '../../numerics/rows.ts';
import type { BinPosterior } from './bin-posterior.ts';
import type { Latents, Layout } from '../messages/moments.ts';

/**
 * One trial's observations, as seen through a quadratic in each bin's x. This base class is loaded with
 * those quadratics themselves, which lets the starts of a Poisson fit run at the cost of a Gaussian one.
 */
export class EmissionTerm {
  /** [T, own] The coefficients of log p(y_t | x_t), or of its tangent at the last `linearise`. */
  readonly evidence: Float64Array;
  /** The size of the sums that `addStatistics` adds to. */
  readonly sumsLength: number = 0;

  protected readonly layout: Layout;

  constructor(layout: Layout, maxBins: number) {
    this.layout = layout;
    this.evidence = workspace(maxBins * layout.own);
  }

  /** @param y [T, N] one trial */
  load(y: Float64Array): void {
    this.evidence.set(y);
  }

  /** @param moments [T, stride] */
  expect(moments: Float64Array): number {
    const { own, ownAt, stride } = this.layout;
    return dotRows(rowsOf(this.evidence, own), rowsOf(moments, stride, ownAt), moments.length / stride, own);
  }

  /**
   * After `expect` on a q(x) that no line search has vetted. Where its tangent would be too steep to solve with, this
   * moves it, in place, to where Newton steps can start.
   * @returns `expect` of the moved q(x); null if it stayed
   */
  bringWithinReach?(latents: Latents): number | null;

  /** After `expect` on the same moments. Families that are not quadratic already set `evidence` here. */
  linearise?(moments: Float64Array): void;

  /** For those families too: bin t alone, for a filter of K components. K is the same at every call. */
  bin?(t: number, K: number): BinPosterior;

  /** After `expect` on the same moments. */
  addStatistics?(sums: Float64Array, moments: Float64Array): void;

  /** Adds the evidence to `rows` [T, stride]. */
  addQuadratic(rows: Float64Array): void {
    const { own, ownAt, stride } = this.layout;
    addRows(rowsOf(rows, stride, ownAt), rowsOf(this.evidence, own), rows.length / stride, own);
  }
}

/** Consecutive parts of one array, of the given lengths. */
export function partsOf(sums: Float64Array, ...lengths: number[]): Float64Array[] {
  let at = 0;
  return lengths.map((length) => sums.subarray(at, (at += length)));
}
