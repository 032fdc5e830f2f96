// Negative binomial counts with a log link: mean μ = exp(c · x + d), and variance μ + φ μ² for the unit's dispersion φ.
// With r = 1 / φ and ψ = c · x + d − log r, log p(y) = log (Γ(y + r) / Γ(r) y!) + y ψ − (y + r) softplus(ψ).
// Under a q(x) that gives ψ the mean m and the variance v, the last term is bounded by Jensen's inequality: for any a,
//
//   E softplus(ψ)  ≤  a² v / 2 + softplus(m + (1 − 2 a) v / 2)
//
// We take a = sigmoid(m), which makes it exact to first order in v.
import { randomGamma, randomPoisson } from 'd3-random';
import { addScaled, sum } from '../../numerics/dense.ts';
import { digammaRise, logMultisets } from '../../numerics/distributions.ts';
import { copyToWorkspace, kernels, pointerTo, workspace } from '../../numerics/kernels.ts';
import { columnsOf, rowsOf, setProduct } from '../../numerics/product.ts';
import type { Layout } from '../messages/moments.ts';
import type { Exogenous } from '../series.ts';
import type { EmissionFamily } from './emission-term.ts';
import type { Emissions } from './families.ts';
import { atMeanCounts, loadingsLogPrior, LogLinkTerm, newtonStep, sumsLength } from './log-link.ts';

type NegativeBinomial = Emissions<'negative-binomial'>;

/** A fit starts at the first. The least is Poisson for any count that a bin holds. */
const DISPERSION = { first: 0.1, least: 1e-6 };

/** The sums that follow those of the log link: of each unit's slope in log r, and of its square. */
const dispersionSums = (sums: Float64Array, N: number): Float64Array => sums.subarray(-2 * N);

class NegativeBinomialTerm extends LogLinkTerm {
  private readonly used: Uint8Array;
  private readonly shapes: Float64Array; // [N] r
  private readonly logShapes: Float64Array;
  private readonly y: Float64Array; // [T, N]; NaN also where a unit is not used
  private readonly constants: Float64Array; // [T] the terms that x does not enter
  private readonly values: Float64Array; // [T] the others
  /** [T, N] After `expect`: the slope of those others in log r. */
  private readonly shapeSlopes: Float64Array;

  constructor(emissions: NegativeBinomial, layout: Layout, maxBins: number) {
    super(emissions, layout, maxBins);
    this.used = emissions.used;
    this.shapes = copyToWorkspace(emissions.dispersion.map((phi) => 1 / phi));
    this.logShapes = copyToWorkspace(this.shapes.map(Math.log));
    [this.y, this.shapeSlopes] = [0, 1].map(() => workspace(maxBins * this.N));
    [this.constants, this.values] = [0, 1].map(() => workspace(maxBins));
  }

  override load(given: Float64Array, exogenous?: Exogenous): void {
    const { N, y, used, shapes, logShapes, constants } = this;
    this.offsets = exogenous?.emissionOffsets;
    y.set(given);
    for (let t = 0, at = 0; at < given.length; t++) {
      let constant = 0;
      for (let n = 0; n < N; n++, at++) {
        if (!used[n]) y[at] = NaN;
        else if (y[at] > 0) constant += y[at] === 1 ? logShapes[n] : logMultisets(y[at], shapes[n]);
      }
      constants[t] = constant;
    }
  }

  override expect(moments: Float64Array): number {
    const { N, central, weights, offsets, values, shapeSlopes: means, counts: halfVariances } = this;
    const { D, momentSize, meanOffset } = this.layout;
    const T = this.centre(moments);
    const from = (at: number, width: number, out: Float64Array): void =>
      setProduct(out, rowsOf(central, momentSize, at), columnsOf(weights, momentSize, at), T, N, width);
    from(0, meanOffset, halfVariances);
    from(meanOffset, D + 1, means);
    if (offsets) addScaled(means, 0, 1, offsets, 0, T * N);
    const tables = [this.y, means, halfVariances, this.shapes, this.logShapes, values, this.rates];
    kernels.negativeBinomial(...tables.map((table) => pointerTo(table)), T, N);
    addScaled(values, 0, 1, this.constants, 0, T);
    return sum(values.subarray(0, T));
  }

  override expectBin(t: number): number {
    return this.values[t];
  }

  override linearise(moments: Float64Array): void {
    const { N, linear, counts, weights } = this;
    const { D, momentSize, meanOffset, stride } = this.layout;
    const T = moments.length / stride;
    setProduct(linear, rowsOf(counts, N), rowsOf(weights, momentSize, meanOffset), T, D + 1, N);
    super.linearise(moments);
  }

  override expectedCounts(T: number): Float64Array {
    const means = this.shapeSlopes.subarray(0, T * this.N);
    this.setMeans(means, T);
    return means.map((mean, at) => (Number.isNaN(this.y[at]) ? 0 : mean));
  }

  override addStatistics(sums: Float64Array, moments: Float64Array): void {
    super.addStatistics(sums, moments);
    const { N, y, shapes, shapeSlopes } = this;
    const own = dispersionSums(sums, N);
    for (let at = 0; at < (moments.length / this.layout.stride) * N; at += N) {
      for (let n = 0; n < N; n++) {
        const count = y[at + n];
        const slope = shapeSlopes[at + n] + (count > 0 ? shapes[n] * digammaRise(count, shapes[n]) : 0);
        own[n] += slope;
        own[N + n] += slope * slope;
      }
    }
  }
}

export const negativeBinomial: EmissionFamily<NegativeBinomial> = {
  initialise: (channels, D) => ({
    family: 'negative-binomial',
    ...atMeanCounts(channels, D),
    dispersion: channels.mean.map(() => DISPERSION.first),
  }),
  term: (emissions, layout, maxBins) => new NegativeBinomialTerm(emissions, layout, maxBins),
  sumsLength: (N, layout) => sumsLength(N, layout) + 2 * N,

  /** log φ takes a step of at most 1, with the summed squares of its slopes as its curvature. */
  mStep(emissions, sums, prior, layout, length) {
    const N = emissions.d.length;
    const { power, rate } = prior.strength.dispersion;
    const own = dispersionSums(sums, N);
    const dispersion = emissions.dispersion.map((phi, n) => {
      const step = (power - rate * phi - own[n]) / (power + rate * phi + own[N + n]);
      return Math.max(DISPERSION.least, phi * Math.exp((length * step) / Math.max(1, Math.abs(step))));
    });
    return { ...newtonStep(emissions, sums, prior, layout, length), dispersion };
  },

  logPrior(emissions, prior) {
    const { power, rate } = prior.strength.dispersion;
    const ofEach = emissions.dispersion.map((phi) => power * Math.log(phi) - rate * phi);
    return loadingsLogPrior(emissions, prior) + sum(ofEach);
  },

  sampler({ dispersion }, { uniform }) {
    const [gamma, withMean] = [randomGamma.source(uniform), randomPoisson.source(uniform)];
    return (mean, n) => withMean(gamma(1 / dispersion[n], mean * dispersion[n])())();
  },
};
