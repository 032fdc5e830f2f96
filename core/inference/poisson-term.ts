// Poisson counts with a log link. Under a Gaussian q(x), E exp(c · x + d) = exp(c · m + d + ½ cᵀ Σ c).
import type { PoissonEmissions } from '../models/model.ts';
import { addScaled, dot, invertInPlace } from '../numerics/dense.ts';
import { logFactorial } from '../numerics/distributions.ts';
import { workspace } from '../numerics/kernels.ts';
import { flatten } from '../numerics/matrices.ts';
import { addProduct, columnsOf, rowsOf, setProduct } from '../numerics/product.ts';
import { expInPlace } from '../numerics/rows.ts';
import { EmissionTerm, partsOf } from './emission-term.ts';
import { solveChain } from './latent-chain.ts';
import {
  addSquare,
  allocateLatents,
  halveStep,
  multiplyPacked,
  unpack,
  type Latents,
  type Layout,
} from './moments.ts';
import type { Prior } from './prior.ts';

/** exp of more than this is no count that anyone recorded. The cap keeps a wild trial step finite. */
const MAX_LOG_RATE = 200;
/** For one bin's posterior. The tolerance is in nats. */
const BIN = { steps: 100, halvings: 30, tolerance: 1e-3 };

/** Sums over bins, for v = (m, 1): of count · v, of rate · (Σ, v), and of rate · m mᵀ. */
function sumsOf(sums: Float64Array, N: number, { D, own, meanAt }: Layout): Float64Array[] {
  return partsOf(sums, N * (D + 1), N * own, N * meanAt);
}

export class PoissonTerm extends EmissionTerm {
  override readonly sumsLength: number;
  /** [T, N] After `expect`: the expected counts, and 0 where a count is missing or its unit is not used. */
  readonly rates: Float64Array;

  private readonly emissions: PoissonEmissions;
  private readonly N: number;
  /** [N, own] log rate = this · (Σ's lower triangle, m, 1). */
  private readonly weights: Float64Array;
  private readonly central: Float64Array; // [T, own] (Σ's lower triangle, m, 1)
  private readonly counts: Float64Array; // [T, N]; 0 where `rates` is
  private readonly linear: Float64Array; // [T, D + 1] the coefficients of Σ_n y (c · x + d) − log y!
  private y: Float64Array = new Float64Array();
  private oneBin: { term: PoissonTerm; latents: Latents[] } | null = null;

  constructor(emissions: PoissonEmissions, layout: Layout, maxBins: number) {
    super(layout, maxBins);
    const { D, own, meanAt } = layout;
    const { C, d } = emissions;
    const N = (this.N = d.length);
    this.emissions = emissions;
    this.sumsLength = N * (D + 1 + own + meanAt);
    this.weights = workspace(N * own);
    for (let n = 0; n < N; n++) {
      addSquare(this.weights, n * own, 0.5, C, n * D, D);
      addScaled(this.weights, n * own + meanAt, 1, C, n * D, D);
      this.weights[n * own + meanAt + D] = d[n];
    }
    this.rates = workspace(maxBins * N);
    this.counts = workspace(maxBins * N);
    this.central = workspace(maxBins * own);
    this.linear = workspace(maxBins * (D + 1));
  }

  override load(y: Float64Array): void {
    const { N, counts, linear, weights } = this;
    const { D, own, meanAt } = this.layout;
    const { used } = this.emissions;
    this.y = y;
    linear.fill(0, 0, (y.length / N) * (D + 1));
    for (let t = 0; t < y.length / N; t++) {
      for (let n = 0; n < N; n++) {
        const count = (counts[t * N + n] = used[n] * y[t * N + n] || 0);
        if (count === 0) continue;
        addScaled(linear, t * (D + 1), count, weights, n * own + meanAt, D + 1);
        linear[t * (D + 1) + D] -= logFactorial(count);
      }
    }
  }

  override expect(moments: Float64Array): number {
    const { N, y, rates, central } = this;
    const { D, own, ownAt, meanAt, stride } = this.layout;
    const { used } = this.emissions;
    const T = moments.length / stride;
    let value = 0;
    for (let t = 0; t < T; t++) {
      const from = t * stride + ownAt;
      const mean = from + meanAt;
      for (let i = 0, at = 0; i < D; i++) {
        for (let j = 0; j <= i; j++, at++)
          central[t * own + at] = moments[from + at] - moments[mean + i] * moments[mean + j];
      }
      for (let i = meanAt; i < own; i++) central[t * own + i] = moments[from + i];
      value += dot(this.linear, t * (D + 1), moments, mean, D + 1);
    }
    setProduct(rates, rowsOf(central, own), columnsOf(this.weights, own), T, N, own);
    expInPlace(rates, 0, T * N, -MAX_LOG_RATE, MAX_LOG_RATE);
    for (let at = 0; at < T * N; at += N) {
      for (let n = 0; n < N; n++) {
        if (used[n] && y[at + n] >= 0) value -= rates[at + n];
        else rates[at + n] = 0;
      }
    }
    return value;
  }

  override linearise(moments: Float64Array): void {
    const { N, evidence, central, linear, rates } = this;
    const { D, own, ownAt, meanAt, stride } = this.layout;
    const T = moments.length / stride;
    setProduct(evidence, rowsOf(rates, N), rowsOf(this.weights, own), T, own, N);
    for (let t = 0; t < T; t++) {
      const row = t * own;
      const mean = row + meanAt;
      for (let i = 0; i < D; i++) evidence[mean + i] = linear[t * (D + 1) + i] - evidence[mean + i];
      // The curvature Σ_n rate c cᵀ, about the mean.
      for (let i = 0, at = row; i < D; i++) {
        for (let j = 0; j <= i; j++, at++) {
          evidence[mean + i] += evidence[at] * central[mean + j];
          evidence[mean + j] += evidence[at] * central[mean + i];
          evidence[at] = -evidence[at];
        }
      }
      // The constant makes the tangent's expectation the term's own.
      let value = dot(linear, t * (D + 1), central, mean, D + 1);
      for (let n = 0; n < N; n++) value -= rates[t * N + n];
      evidence[mean + D] = value - dot(evidence, row, moments, t * stride + ownAt, own - 1);
    }
  }

  override lineariseBin(t: number, prior: Float64Array): void {
    const { N, layout } = this;
    const { D, own, ownAt } = layout;
    const { term, latents } = (this.oneBin ??= {
      term: new PoissonTerm(this.emissions, layout, 1),

      latents: [0, 1].map(() => allocateLatents(Int32Array.of(0, 1), 0, D, workspace)),
    });
    let [current, next] = latents;
    const solve = (into: Latents, withEvidence: boolean): void => {
      into.moments.set(prior, ownAt);
      if (withEvidence) term.addQuadratic(into.moments);
      into.entropy[0] = solveChain(into.moments, layout);
    };
    const boundAt = ({ moments, entropy }: Latents): number =>
      term.expect(moments) + dot(prior, 0, moments, ownAt, own) + entropy[0];

    term.load(this.y.subarray(t * N, (t + 1) * N));
    solve(current, false);
    let bound = boundAt(current);
    for (let step = 0, rise = Infinity; step < BIN.steps && rise > BIN.tolerance; step++) {
      term.linearise(current.moments);
      solve(next, true);
      rise = boundAt(next) - bound;
      for (let halvings = 0; !(rise > -1e-9) && halvings < BIN.halvings; halvings++) {
        halveStep(next, current, layout);
        rise = boundAt(next) - bound;
      }
      if (Number.isNaN(rise)) break;
      bound += rise;
      [current, next] = [next, current];
    }
    this.evidence.set(term.evidence, t * own);
  }

  override addStatistics(sums: Float64Array, moments: Float64Array): void {
    const { N, rates, central, evidence: outer } = this;
    const { D, own, meanAt, stride } = this.layout;
    const T = moments.length / stride;
    const [byCount, byRate, outerByRate] = sumsOf(sums, N, this.layout);
    for (let t = 0; t < T; t++) {
      const mean = t * own + meanAt;
      for (let i = 0, at = t * own; i < D; i++)
        for (let j = 0; j <= i; j++) outer[at++] = central[mean + i] * central[mean + j];
    }
    addProduct(rowsOf(byCount, D + 1), columnsOf(this.counts, N), rowsOf(central, own, meanAt), N, D + 1, T);
    addProduct(rowsOf(byRate, own), columnsOf(rates, N), rowsOf(central, own), N, own, T);
    addProduct(rowsOf(outerByRate, meanAt), columnsOf(rates, N), rowsOf(outer, own), N, meanAt, T);
  }
}

export function poissonLogPrior({ C }: PoissonEmissions, { strength }: Prior): number {
  return (-0.5 * dot(C, 0, C, 0, C.length)) / strength.loading ** 2;
}

/** `length` times a Newton step for each unit, which the caller must check. No entry moves by more than 1. */
export function improvePoisson(
  emissions: PoissonEmissions,
  sums: Float64Array,
  { strength }: Prior,
  layout: Layout,
  length: number,
): PoissonEmissions {
  const { D, own, meanAt } = layout;
  const N = emissions.d.length;
  const [byCount, byRate, outerByRate] = sumsOf(sums, N, layout);
  const [C, d] = [emissions.C.slice(), emissions.d.slice()];
  const ridge = strength.loading ** -2;
  const spread = new Float64Array(D + 1);
  for (let n = 0; n < N; n++) {
    if (!emissions.used[n]) continue;
    multiplyPacked(spread, 0, byRate, n * own, C, n * D, D);
    const gradient = spread.map(
      (entry, i) =>
        byCount[n * (D + 1) + i] - byRate[n * own + meanAt + i] - (i < D ? entry + ridge * C[n * D + i] : 0),
    );
    const packed = byRate.slice(n * own, (n + 1) * own);
    addScaled(packed, 0, 1, outerByRate, n * meanAt, meanAt);
    const inverse = flatten(unpack(packed, 0, D + 1));
    for (let i = 0; i <= D; i++) inverse[i * (D + 2)] += ridge;
    invertInPlace(inverse, D + 1);
    const step = gradient.map((_, i) => dot(inverse, i * (D + 1), gradient, 0, D + 1));
    const scale = length / Math.max(1, ...step.map(Math.abs));
    addScaled(C, n * D, scale, step, 0, D);
    d[n] += scale * step[D];
  }
  return { ...emissions, C, d };
}
