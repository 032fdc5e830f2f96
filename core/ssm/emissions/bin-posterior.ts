// The Gaussian that best fits one bin's posterior, for emissions that are not quadratic in x.
import { dot, invertInPlace, LOG_2PI } from '../../numerics/dense.ts';
import { workspace } from '../../numerics/kernels.ts';
import type { EmissionTerm } from './emission-term.ts';
import { solveChain } from '../messages/block-tridiagonal.ts';
import { allocateLatents, halveStep, type Latents, type Layout } from '../messages/moments.ts';

const MAX_STEPS = 100;
/** In nats: the promise of a whole step at which the posterior is found, and that of a halved one which is rounding. */
const TOLERANCE = 1e-2;
const LEAST_STEP = 1e-9;
/** A step must gain this share of what it promised. One that merely does not fall may swing about the optimum. */
const SUFFICIENT = 0.3;

/** What `BinPosterior` needs of an emission family. */
export interface CurvedTerm extends EmissionTerm {
  linearise(moments: Float64Array): void;
  /** After `expect`: bin t's part of it. */
  expectBin(t: number): number;
}

/** Its arrays last until the next call. */
export interface BinFit {
  /** [own] Of the posterior. */
  moments: Float64Array;
  /** [own] The coefficients of the tangent to log p(y | x) there. */
  tangent: Float64Array;
  /** The evidence lower bound, if the prior's coefficients hold its normaliser. */
  bound: number;
}

/** One bin's observations, under any of several beliefs about x. `load` the bin first. It lives in the workspace. */
export class BinPosterior {
  private readonly term: CurvedTerm;
  private readonly layout: Layout;
  private readonly rooms: Latents[];
  private readonly rows: Float64Array; // [K, stride]
  private readonly copies: Float64Array; // [K, N]
  private readonly values: Float64Array; // [K]
  private readonly covariance: Float64Array; // [D, D]

  /** @param term of N channels, with room for K bins */
  constructor(term: CurvedTerm, layout: Layout, K: number, N: number) {
    this.term = term;
    this.layout = layout;
    this.rooms = [0, 1].map(() => allocateLatents(Int32Array.of(0, 1), 0, layout.D, workspace));
    this.rows = workspace(K * layout.stride);
    this.copies = new Float64Array(K * N);
    this.values = new Float64Array(K);
    this.covariance = new Float64Array(layout.D ** 2);
  }

  /** @param y [N] */
  load(y: Float64Array): this {
    for (let at = 0; at < this.copies.length; at += y.length) this.copies.set(y, at);
    this.term.load(this.copies);
    return this;
  }

  /** [K] E log p(y | x) under each of K Gaussians, given as own blocks [K, own]. */
  expectEach(blocks: Float64Array): Float64Array {
    const { term, rows, values } = this;
    const { own, ownAt, stride } = this.layout;
    for (let k = 0; k < values.length; k++)
      rows.set(blocks.subarray(k * own, (k + 1) * own), k * stride + ownAt);
    term.expect(rows);
    for (let k = 0; k < values.length; k++) values[k] = term.expectBin(k);
    return values;
  }

  /**
   * Maximises the evidence lower bound, which is concave in the mean and the covariance, by damped Newton steps.
   * @param prior [own] the coefficients of the log density of x before the bin
   */
  fit(prior: Float64Array): BinFit {
    const { term, layout } = this;
    const { own, ownAt } = layout;
    let [current, next] = this.rooms;
    const priorTerms = ({ moments, entropy }: Latents): number =>
      dot(prior, 0, moments, ownAt, own) + entropy[0];

    current.moments.set(prior, ownAt);
    current.entropy[0] = solveChain(current.moments, layout);
    const predicted = term.expect(current.moments);
    let bound = (term.bringWithinReach?.(current) ?? predicted) + priorTerms(current);
    for (let step = 0; ; step++) {
      term.linearise(current.moments);
      next.moments.set(prior, ownAt);
      term.addQuadratic(next.moments);
      next.entropy[0] = solveChain(next.moments, layout);
      let promised = dot(term.evidence, 0, next.moments, ownAt, own) + priorTerms(next) - bound;
      if (promised < TOLERANCE || step === MAX_STEPS) break;
      let rise = term.expect(next.moments) + priorTerms(next) - bound;
      for (
        ;
        !(rise >= SUFFICIENT * promised) && promised > LEAST_STEP && promised < Infinity;
        promised /= 2
      ) {
        halveStep(next, current, layout);
        next.entropy[0] = this.entropyOf(next.moments);
        rise = term.expect(next.moments) + priorTerms(next) - bound;
      }
      if (!(rise > 0)) break;
      bound += rise;
      [current, next] = [next, current];
    }
    return { moments: current.moments.subarray(ownAt), tangent: term.evidence.subarray(0, own), bound };
  }

  private entropyOf(moments: Float64Array): number {
    const { D, ownAt, meanAt } = this.layout;
    const mean = ownAt + meanAt;
    for (let i = 0, at = ownAt; i < D; i++) {
      for (let j = 0; j <= i; j++)
        this.covariance[i * D + j] = moments[at++] - moments[mean + i] * moments[mean + j];
    }
    return 0.5 * (D * (1 + LOG_2PI) + invertInPlace(this.covariance, D));
  }
}
