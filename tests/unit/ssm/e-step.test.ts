import { inverse, Matrix, CholeskyDecomposition } from 'ml-matrix';
import { describe, expect, it } from 'vitest';

import { ImmFilter } from '../../../core/ssm/messages/switching-filter.ts';
import { transitionsLogPrior } from '../../../core/ssm/transitions/prior.ts';
import { transitionsGradient, movedTransitions } from '../../../core/ssm/transitions/m-step.ts';
import { halveStep, layoutOf, meansOf, unpack } from '../../../core/ssm/messages/moments.ts';
import { priorFor } from '../../../core/ssm/priors.ts';

import { TransitionTerm } from '../../../core/ssm/transitions/transition-term.ts';

import { copyToWorkspace } from '../../../core/numerics/kernels.ts';
import { matrixAt, range } from '../../../core/numerics/matrices.ts';

import {
  allPaths,
  denseLogLikelihood,
  drawTrial,
  largestGap,
  loadedStep,
  logNormal,
  plainTransitions,
  randomModel,
  startedTrial,
} from './helpers.ts';

function trial(shape, T) {
  const model = randomModel(shape);
  const drawn = drawTrial(model, T);
  return { model, ...drawn, ...startedTrial(model, drawn.series) };
}

/** The moments of given means, with the covariances of `moments`, scaled. */
function withMeans(moments, means, layout, covarianceScale = 1) {
  const { D, momentOffset, meanOffset, stride } = layout;
  const old = meansOf(moments, layout);
  const out = copyToWorkspace(moments);
  const move = (at, a, b) =>
    (out[at] = covarianceScale * (moments[at] - old[a] * old[b]) + means[a] * means[b]);
  for (let t = 0; t < means.length / D; t++) {
    for (let i = 0, at = t * stride + momentOffset; i < D; i++) {
      out[t * stride + momentOffset + meanOffset + i] = means[t * D + i];
      for (let j = 0; j <= i; j++) move(at++, t * D + i, t * D + j);
      for (let j = 0; j < D && t > 0; j++) move(t * stride + i * D + j, t * D + i, (t - 1) * D + j);
    }
  }
  return out;
}

const slope = (f, h = 1e-5) => (f(h) - f(-h)) / (2 * h);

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
    const { model, series, posterior } = trial({ K: 3, D: 2, N: 3 }, 5);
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
    const { model, series, step, posterior, spare } = trial({ K: 3, D: 2, N: 6 }, 30);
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
    const { model, y, u, step, posterior, T } = trial({ K: 1, D: 3, M, N: 4 }, 9);
    expect(step.updateStates(posterior)).toBeCloseTo(
      denseLogLikelihood(model, y, new Array(T).fill(0), u),
      9,
    );
  });

  it.each([
    [3, 4000],
    [32, 70],
  ])("is the causal filter's likelihood for an LDS with D = %i over %i bins", (D, T) => {
    const { model, step, posterior } = trial({ K: 1, D, N: D + 1 }, T);
    const { logPredictive } = new ImmFilter(model).run(step);
    expect(step.updateStates(posterior)).toBeCloseTo(
      logPredictive.reduce((a, b) => a + b),
      7,
    );
  });

  it("rises towards an SLDS's exact likelihood, and stays below it", () => {
    const { model, y, x, step, posterior, spare, T } = trial({ K: 2, D: 2, N: 6, law: 'slds' }, 6);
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

describe.each(['rslds', 'irslds'])('the transitions of an %s', (law) => {
  const shape = { K: 4, D: 3, N: 3, law };
  const layout = layoutOf(3);

  it('match the plain K × K recurrence', () => {
    const { model, x, posterior, T } = trial(shape, 12);
    const term = new TransitionTerm(model.transitions, layout, T);
    term.evaluate({ ...posterior, moments: withMeans(posterior.moments, x, layout, 0) }, T, true);
    const { expLogits, normaliser, softmaxShare, floor } = term.edges;
    const plain = plainTransitions(model, x);
    for (let t = 1; t < T; t++) {
      const P = term.edges.odds.E.map(
        (odds, at) =>
          (softmaxShare * (t > 1 ? odds : 1) * expLogits[t * 4 + (at % 4)]) / normaliser[t * 4 + (at >> 2)] +
          floor,
      );
      expect(largestGap(P, plain[t].to1DArray())).toBeLessThan(1e-12);
    }
  });

  it('have the gradient in q(x) of finite differences', () => {
    const { model, step, posterior, T } = trial(shape, 7);
    step.updateStates(posterior);
    const term = new TransitionTerm(model.transitions, layout, T);
    const valueAt = (moments) => {
      term.evaluate({ ...posterior, moments }, T, true);
      // `expect` leaves out a shift of the logits that cancels between entering and leaving.
      return term.expect(step.states, T);
    };
    valueAt(posterior.moments);
    const quadratic = new Float64Array(posterior.moments.length);
    term.addQuadratic(quadratic, posterior.moments, T);
    posterior.moments.forEach((_, at) => {
      if ((at + 1) % layout.stride === 0) return; // the constant 1
      expect(quadratic[at]).toBeCloseTo(
        slope((h) => valueAt(posterior.moments.with(at, posterior.moments[at] + h))),
        7,
      );
    });
  });

  it('have the gradient in their parameters of finite differences', () => {
    const { model, series, step, posterior } = trial({ ...shape, M: 1 }, 9);
    const prior = priorFor(3, new Float64Array(3), 0.02);
    const statistics = step.emptyStatistics();
    step.updateStates(posterior);
    step.addTransitionStatistics(statistics);
    const objectiveAt = (change) => {
      const moved = movedTransitions(model.transitions, change);
      return (
        loadedStep({ ...model, transitions: moved }, series).updateStates(posterior) +
        transitionsLogPrior(moved, prior)
      );
    };
    const gradient = transitionsGradient(model.transitions, statistics, prior);
    expect(gradient).toHaveLength(law === 'irslds' ? 22 : 36);
    gradient.forEach((entry, at) => {
      expect(entry).toBeCloseTo(
        slope((h) => objectiveAt(new Float64Array(gradient.length).with(at, h))),
        6,
      );
    });
  });
});

describe('Poisson emissions', () => {
  it('have the expectation of quadrature', () => {
    const { model, y, step, posterior, T } = trial({ K: 2, D: 1, N: 3, family: 'poisson' }, 4);
    const { C, d } = model.readouts[0];
    let expected = 0;
    for (let t = 0; t < T; t++) {
      const [square, mean] = posterior.moments.subarray(4 * t + 1);
      for (let e = -10; e < 10; e += 0.01) {
        const x = mean + e * Math.sqrt(square - mean ** 2);
        const logPoisson = (n) =>
          range(y[3 * t + n]).reduce(
            (sum, i) => sum + C[n] * x + d[n] - Math.log(i + 1),
            -Math.exp(C[n] * x + d[n]),
          );
        expected +=
          ((0.01 * Math.exp(-0.5 * e * e)) / Math.sqrt(2 * Math.PI)) *
          (logPoisson(0) + logPoisson(1) + logPoisson(2));
      }
    }
    expect(step.emissions.expect(posterior.moments)).toBeCloseTo(expected, 9);
  });
});

describe.each([
  { law: 'irslds', M: 2 },
  { law: 'rslds', family: 'poisson' },
])('E-steps for %o', (options) => {
  it('end where finite differences of the bound vanish in every mean', () => {
    const { step, posterior, spare, y } = trial({ K: 3, D: 2, N: 5, ...options }, 8);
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

describe('path memory', () => {
  it.each([
    { kappa: 1.5, sigma: 0.7 },
    { kappa: -1, sigma: 3 },
    { kappa: 0.8, sigma: 0, lambda: 0 },
  ])('gives state probabilities within 0.02 of enumeration for %o', (scalars) => {
    const [K, D, T] = [3, 2, 7];
    const layout = layoutOf(D);
    const gaps = range(6).flatMap((seed) => {
      const model = randomModel({ K, D, N: 2, law: 'path', seed });
      Object.assign(model.transitions, scalars);
      // Noisy dynamics leave the states in doubt, so that the memory matters.
      model.dynamics.Q = model.dynamics.Q.map((entry) => 8 * entry);
      const { x, series } = drawTrial(model, T, seed);
      const { step, posterior } = startedTrial(model, series);
      step.updateStates({ ...posterior, moments: withMeans(posterior.moments, x, layout, 0) });

      const { A, b, Q } = model.dynamics;
      const likelihood = (t, k) =>
        Math.exp(
          logNormal(
            matrixAt(x, D, 1, t),
            matrixAt(A, D, D, k)
              .mmul(matrixAt(x, D, 1, t - 1))
              .add(matrixAt(b, D, 1, k)),
            matrixAt(Q, D, D, k),
          ),
        );
      const likelihoods = range(T).map((t) => range(K).map((k) => t && likelihood(t, k)));
      const exact = new Float64Array(T * K);
      for (const z of allPaths(K, T)) {
        const P = plainTransitions(model, x, null, z);
        const weight = z.reduce(
          (product, k, t) => product * (t ? P[t].get(z[t - 1], k) * likelihoods[t][k] : 1),
          1,
        );
        z.forEach((k, t) => (exact[t * K + k] += weight));
      }
      const total = exact[0] + exact[1] + exact[2];
      return Array.from(exact, (weight, at) => Math.abs(weight / total - step.states.probability[at]));
    });
    expect(gaps.reduce((a, b) => a + b) / gaps.length).toBeLessThan(0.02);
  });
});
