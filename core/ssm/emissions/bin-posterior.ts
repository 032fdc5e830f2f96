// The Gaussian that best fits one bin's posterior, for emissions that are not quadratic in x.
import { dot, invertInPlace, LOG_2PI } from '../../numerics/dense.ts';
import { workspace } from '../../numerics/kernels.ts';
import type { EmissionTerm } from './emission-term.ts';
import { solveChain } from '../messages/block-tridiagonal.ts';
import {
  allocatePosterior,
  halveStep,
  type VariationalPosterior,
  type Layout,
  layoutOf,
} from '../messages/moments.ts';
import { emissionTerm } from './readouts.ts';
import { mapExogenous, type Trial } from '../series.ts';
import type { Model } from '../model.ts';

const MAX_STEPS = 100;
/** In nats: the promise of a whole step at which the posterior is found, and that of a halved one which is rounding. */
const TOLERANCE = 1e-2;
const LEAST_STEP = 1e-9;
/** A step must gain this share of what it promised. One that merely does not fall may swing about the optimum. */
const SUFFICIENT = 0.3;
const TABLES = ['y', 'covariates', 'emissionOffsets'] as const;

/** The Gaussian posterior of one bin. Its arrays last until the next call. */
export interface BinFit {
  /** [momentSize] Of the posterior. */
  moments: Float64Array;
  /** [momentSize] The coefficients of the tangent to log p(y | x) there. */
  tangent: Float64Array;
  /** The evidence lower bound, if the prior's coefficients hold its normaliser. */
  elbo: number;
}

/** One bin's observations, under any of several beliefs about x. Its tables are in the workspace. `load` the bin first. */
export class BinPosterior {
  private readonly term: EmissionTerm;
  private readonly layout: Layout;
  private readonly rooms: VariationalPosterior[];
  private readonly rows: Float64Array; // [K, stride]
  /** The bin's row of each table, K times over. */
  private readonly copies: Pick<Trial, (typeof TABLES)[number]>;
  private readonly values: Float64Array; // [K]
  private readonly covariance: Float64Array; // [D, D]

  /** Makes room for one bin. @param trial any trial of the series, for the shape of its tables */
  constructor(model: Model, trial: Trial) {
    const { K, D } = model;
    const copiesOf = (table: Float64Array): Float64Array => new Float64Array((K * table.length) / trial.bins);
    this.term = emissionTerm(model, K);
    this.layout = layoutOf(D);
    this.rooms = [0, 1].map(() => allocatePosterior(Int32Array.of(0, 1), 0, D, workspace));
    this.rows = workspace(K * this.layout.stride);
    this.copies = { y: copiesOf(trial.y), ...mapExogenous(trial, copiesOf) };
    this.values = new Float64Array(K);
    this.covariance = new Float64Array(D * D);
  }

  load(trial: Trial, t: number): this {
    const { copies } = this;
    for (const name of TABLES) {
      const from = trial[name];
      const to = copies[name];
      if (!from || !to) continue;
      const width = to.length / this.values.length;
      const row = from.subarray(t * width, (t + 1) * width);
      for (let at = 0; at < to.length; at += width) to.set(row, at);
    }
    this.term.load(copies.y, copies);
    return this;
  }

  /** [K] E log p(y | x) under each of K Gaussians, given as moment blocks [K, momentSize]. */
  expectEach(blocks: Float64Array): Float64Array {
    const { term, rows, values } = this;
    const { momentSize, momentOffset, stride } = this.layout;
    for (let k = 0; k < values.length; k++)
      rows.set(blocks.subarray(k * momentSize, (k + 1) * momentSize), k * stride + momentOffset);
    term.expect(rows);
    for (let k = 0; k < values.length; k++) values[k] = term.expectBin(k, rows);
    return values;
  }

  /**
   * Maximises the evidence lower bound, which is concave in the mean and the covariance, by damped Newton steps.
   * @param prior [momentSize] the coefficients of the log density of x before the bin
   */
  fit(prior: Float64Array): BinFit {
    const { term, layout } = this;
    const { momentSize, momentOffset } = layout;
    let [current, next] = this.rooms;
    const priorTerms = ({ moments, entropy }: VariationalPosterior): number =>
      dot(prior, 0, moments, momentOffset, momentSize) + entropy[0];

    current.moments.set(prior, momentOffset);
    current.entropy[0] = solveChain(current.moments, layout);
    const predicted = term.expect(current.moments);
    let elbo = (term.bringWithinReach(current) ?? predicted) + priorTerms(current);
    for (let step = 0; ; step++) {
      term.linearise?.(current.moments);
      next.moments.set(prior, momentOffset);
      term.addQuadratic(next.moments);
      next.entropy[0] = solveChain(next.moments, layout);
      let promised = dot(term.evidence, 0, next.moments, momentOffset, momentSize) + priorTerms(next) - elbo;
      if (promised < TOLERANCE || step === MAX_STEPS) break;
      let rise = term.expect(next.moments) + priorTerms(next) - elbo;
      for (
        ;
        !(rise >= SUFFICIENT * promised) && promised > LEAST_STEP && promised < Infinity;
        promised /= 2
      ) {
        halveStep(next, current, layout);
        next.entropy[0] = this.entropyOf(next.moments);
        rise = term.expect(next.moments) + priorTerms(next) - elbo;
      }
      if (!(rise > 0)) break;
      elbo += rise;
      [current, next] = [next, current];
    }
    return {
      moments: current.moments.subarray(momentOffset),
      tangent: term.evidence.subarray(0, momentSize),
      elbo,
    };
  }

  private entropyOf(moments: Float64Array): number {
    const { D, momentOffset, meanOffset } = this.layout;
    const mean = momentOffset + meanOffset;
    for (let i = 0, at = momentOffset; i < D; i++) {
      for (let j = 0; j <= i; j++)
        this.covariance[i * D + j] = moments[at++] - moments[mean + i] * moments[mean + j];
    }
    return 0.5 * (D * (1 + LOG_2PI) + invertInPlace(this.covariance, D));
  }
}
