import { inverse, Matrix, CholeskyDecomposition } from 'ml-matrix';
import { describe, expect, it } from 'vitest';

import { ImmFilter } from '../../../core/ssm/messages/switching-filter.ts';
import { halveStep, layoutOf, meansOf, unpack } from '../../../core/ssm/messages/moments.ts';

import { matrixAt, range } from '../../../core/numerics/matrices.ts';

import {
  allPaths,
  denseLogLikelihood,
  drawTrial,
  largestGap,
  loadedStep,
  plainTransitions,
  randomModel,
  startedTrial,
  startedDraw,
  withMeans,
  slope,
} from './helpers.ts';

describe('the latent posterior', () => {
  it.each([
    { K: 3, D: 3, N: 4, T: 7 },
    { K: 3, D: 2, M: 2, N: 4, T: 6 },
    { K: 2, D: 1, N: 1, T: 2 },
    { K: 1, D: 5, N: 6, T: 1 },
  ])('matches a dense solve for %o', ({ T, ...shape }) => {
    const { K, D, M, N } = shape;
    const model = randomModel(shape);
    const { y, u, series } = drawTrial(model, T);
    if (T > 5) y.fill(NaN, 2 * N - 1, 3 * N);
    const { posterior, stateProbability } = startedTrial(model, series);

    const {
      dynamics,
      readouts: [emissions],
    } = model;
    const precision = Matrix.zeros(T * D, T * D);
    const pull = Matrix.zeros(T * D, 1);
    const at = (block, t) => Matrix.zeros(block.rows, T * D).setSubMatrix(block, 0, t * D);
    const addFactor = (map, target, covariance, weight = 1) => {
      const weighted = map.transpose().mmul(inverse(covariance)).mul(weight);
      precision.add(weighted.mmul(map));
      pull.add(weighted.mmul(target));
    };
    addFactor(at(Matrix.eye(D), 0), matrixAt(dynamics.mu0, D, 1), matrixAt(dynamics.Sigma0, D, D));
    for (let t = 0; t < T; t++) {
      for (const n of range(N).filter((channel) => !Number.isNaN(y[t * N + channel]))) {
        addFactor(
          at(matrixAt(emissions.C, 1, D, n), t),
          new Matrix([[y[t * N + n] - emissions.d[n]]]),
          new Matrix([[emissions.obsVar[n]]]),
        );
      }
      for (let k = 0; k < K && t > 0; k++) {
        const map = at(Matrix.eye(D), t).sub(at(matrixAt(dynamics.A, D, D, k), t - 1));
        const driven = M ? matrixAt(dynamics.V, D, M, k).mmul(matrixAt(u, M, 1, t)) : 0;
        addFactor(
          map,
          matrixAt(dynamics.b, D, 1, k).add(driven),
          matrixAt(dynamics.Q, D, D, k),
          stateProbability[t * K + k],
        );
      }
    }
    const covariance = inverse(precision);
    const mean = covariance.mmul(pull);
    const second = mean.mmul(mean.transpose()).add(covariance);

    const layout = layoutOf(D);
    const block = (s, t) => second.subMatrix(s * D, s * D + D - 1, t * D, t * D + D - 1).to1DArray();
    expect(largestGap(meansOf(posterior.moments, layout), mean.to1DArray())).toBeLessThan(1e-10);
    for (let t = 0; t < T; t++) {
      const row = t * layout.stride;
      expect(
        largestGap(unpack(posterior.moments, row + layout.momentOffset, D).to1DArray(), block(t, t)),
      ).toBeLessThan(1e-10);
      if (t > 0)
        expect(largestGap(posterior.moments.subarray(row, row + D * D), block(t, t - 1))).toBeLessThan(1e-10);
    }
    const root = new CholeskyDecomposition(Matrix.add(precision, precision.transpose()).div(2))
      .lowerTriangularMatrix;
    const entropy = root
      .diag()
      .reduce((total, entry) => total + 0.5 * Math.log(2 * Math.PI * Math.E) - Math.log(entry), 0);
    expect(posterior.entropy[0]).toBeCloseTo(entropy, 9);
  });

  it('halves a step in means and covariances', () => {
    const { model, series, posterior } = startedDraw({ K: 3, D: 2, N: 3 }, 5);
    const layout = layoutOf(2);
    const other = startedTrial(model, series, 9).posterior;
    const [a, b] = [posterior, other].map(({ moments }) => meansOf(moments, layout));
    const middle = a.map((entry, i) => (entry + b[i]) / 2);
    const [first, second] = [posterior, other].map(({ moments }) => withMeans(moments, middle, layout));
    halveStep(posterior, other, layout);
    expect(
      largestGap(
        posterior.moments,
        first.map((entry, i) => (entry + second[i]) / 2),
      ),
    ).toBeLessThan(1e-12);
  });
});

describe('the bound', () => {
  it('stays a bound under a law so sharp that its weights underflow', () => {
    const { model, series, step, posterior, spare } = startedDraw({ K: 3, D: 2, N: 6 }, 30);
    const sharp = loadedStep(
      {
        ...model,
        transitions: {
          ...model.transitions,
          recurrentWeights: model.transitions.recurrentWeights.map((gain) => 300 * gain),
        },
      },
      series,
    );
    const before = sharp.updateStates(posterior);
    const after = before + sharp.updateLatents(posterior, spare);
    expect(after).toBeLessThan(step.updateStates(posterior));
    expect(sharp.updateStates(spare)).toBeGreaterThanOrEqual(before);
  });

  it.each([0, 2])('is the exact likelihood for an LDS with %i inputs', (M) => {
    const { model, y, u, step, posterior, T } = startedDraw({ K: 1, D: 3, M, N: 4 }, 9);
    expect(step.updateStates(posterior)).toBeCloseTo(
      denseLogLikelihood(model, y, new Array(T).fill(0), u),
      9,
    );
  });

  it.each([
    [3, 4000],
    [32, 70],
  ])("is the causal filter's likelihood for an LDS with D = %i over %i bins", (D, T) => {
    const { model, step, posterior } = startedDraw({ K: 1, D, N: D + 1 }, T);
    const { logPredictive } = new ImmFilter(model).run(step);
    expect(step.updateStates(posterior)).toBeCloseTo(
      logPredictive.reduce((a, b) => a + b),
      7,
    );
  });

  it("rises towards an SLDS's exact likelihood, and stays below it", () => {
    const { model, y, x, step, posterior, spare, T } = startedDraw({ K: 2, D: 2, N: 6, law: 'slds' }, 6);
    const P = plainTransitions(model, x);
    const likelihood = allPaths(2, T).map((z) =>
      z.reduce((p, k, t) => p * (t ? P[t].get(z[t - 1], k) : 1), Math.exp(denseLogLikelihood(model, y, z))),
    );
    const exact = Math.log(likelihood.reduce((a, b) => a + b));
    let elbo = -Infinity;
    for (let i = 0, [from, to] = [posterior, spare]; i < 20; i++, [from, to] = [to, from]) {
      const next = step.updateStates(from);
      expect(next).toBeGreaterThanOrEqual(elbo - 1e-9);
      elbo = next + step.updateLatents(from, to);
    }
    expect(elbo).toBeLessThan(exact);
    expect(elbo).toBeGreaterThan(exact - 1.5);
  });
});

describe.each([
  { law: 'irslds', M: 2 },
  { law: 'rslds', family: 'poisson' },
])('E-steps for %o', (options) => {
  it('end where finite differences of the bound vanish in every mean', () => {
    const { step, posterior, spare, y } = startedDraw({ K: 3, D: 2, N: 5, ...options }, 8);
    y[7] = NaN;
    step.load(0);
    const layout = layoutOf(2);
    const steepest = () => {
      const means = meansOf(posterior.moments, layout);
      const boundAt = (moved) =>
        step.updateStates({ ...posterior, moments: withMeans(posterior.moments, moved, layout) });
      return Math.max(...means.map((mean, at) => Math.abs(slope((h) => boundAt(means.with(at, mean + h))))));
    };
    expect(steepest()).toBeGreaterThan(0.1);
    for (let i = 0, [from, to] = [posterior, spare]; i < 200; i++, [from, to] = [to, from]) {
      step.updateStates(from);
      step.updateLatents(from, to);
    }
    expect(steepest()).toBeLessThan(1e-3);
  });
});
