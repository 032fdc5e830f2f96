import { inverse, Matrix, CholeskyDecomposition } from 'ml-matrix';
import { describe, expect, it } from 'vitest';
import { EStep } from '../../../core/inference/e-step.ts';
import { lawGradient, lawLogPrior, movedLaw } from '../../../core/inference/law-step.ts';
import { halveStep, layoutOf, meansOf, unpack } from '../../../core/inference/moments.ts';
import { priorFor } from '../../../core/inference/prior.ts';
import { emptyStatistics } from '../../../core/inference/statistics.ts';
import { TransitionTerm } from '../../../core/inference/transition-term.ts';
import { sampleTrials } from '../../../core/models/sample.ts';
import { matrixAt, range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import {
  allPaths,
  denseLogLikelihood,
  largestGap,
  plainTransitions,
  randomModel,
  startedTrial,
} from './helpers.ts';

function trial(shape, T) {
  const model = randomModel(shape);
  const { y, x } = sampleTrials(model, [T], seededRandom(5));
  return { model, y, x, ...startedTrial(model, y) };
}

/** The moments of given means, with the covariances of `moments`, scaled. */
function withMeans(moments, means, layout, covarianceScale = 1) {
  const { D, ownAt, meanAt, stride } = layout;
  const old = meansOf(moments, layout);
  const out = moments.slice();
  const move = (at, a, b) =>
    (out[at] = covarianceScale * (moments[at] - old[a] * old[b]) + means[a] * means[b]);
  for (let t = 0; t < means.length / D; t++) {
    for (let i = 0, at = t * stride + ownAt; i < D; i++) {
      out[t * stride + ownAt + meanAt + i] = means[t * D + i];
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
    { K: 2, D: 1, N: 1, T: 2 },
    { K: 1, D: 5, N: 6, T: 1 },
  ])('matches a dense solve for %o', ({ T, ...shape }) => {
    const { K, D, N } = shape;
    const model = randomModel(shape);
    const { y } = sampleTrials(model, [T], seededRandom(2));
    if (T > 5) y.fill(NaN, 2 * N - 1, 3 * N);
    const { latents, stateProbability } = startedTrial(model, y);

    const { dynamics, emissions } = model;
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
        addFactor(
          map,
          matrixAt(dynamics.b, D, 1, k),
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
    expect(largestGap(meansOf(latents.moments, layout), mean.to1DArray())).toBeLessThan(1e-10);
    for (let t = 0; t < T; t++) {
      const row = t * layout.stride;
      expect(
        largestGap(unpack(latents.moments, row + layout.ownAt, D).to1DArray(), block(t, t)),
      ).toBeLessThan(1e-10);
      if (t > 0)
        expect(largestGap(latents.moments.subarray(row, row + D * D), block(t, t - 1))).toBeLessThan(1e-10);
    }
    const root = new CholeskyDecomposition(Matrix.add(precision, precision.transpose()).div(2))
      .lowerTriangularMatrix;
    const entropy = root
      .diag()
      .reduce((total, entry) => total + 0.5 * Math.log(2 * Math.PI * Math.E) - Math.log(entry), 0);
    expect(latents.entropy[0]).toBeCloseTo(entropy, 9);
  });

  it('halves a step in means and covariances', () => {
    const { model, y, latents } = trial({ K: 3, D: 2, N: 3 }, 5);
    const layout = layoutOf(2);
    const other = startedTrial(model, y, 9).latents;
    const [a, b] = [latents, other].map(({ moments }) => meansOf(moments, layout));
    const middle = a.map((entry, i) => (entry + b[i]) / 2);
    const [first, second] = [latents, other].map(({ moments }) => withMeans(moments, middle, layout));
    halveStep(latents, other, layout);
    expect(
      largestGap(
        latents.moments,
        first.map((entry, i) => (entry + second[i]) / 2),
      ),
    ).toBeLessThan(1e-12);
  });
});

describe('the bound', () => {
  it('is the exact likelihood for an LDS', () => {
    const { model, y, step, latents, T } = trial({ K: 1, D: 3, N: 4 }, 9);
    expect(step.updateStates(latents)).toBeCloseTo(denseLogLikelihood(model, y, new Array(T).fill(0)), 9);
  });

  it("rises towards an SLDS's exact likelihood, and stays below it", () => {
    const { model, y, x, step, latents, spare, T } = trial({ K: 2, D: 2, N: 6, law: 'slds' }, 6);
    const P = plainTransitions(model, x);
    const likelihood = allPaths(2, T).map((z) =>
      z.reduce((p, k, t) => p * (t ? P[t].get(z[t - 1], k) : 1), Math.exp(denseLogLikelihood(model, y, z))),
    );
    const exact = Math.log(likelihood.reduce((a, b) => a + b));
    let bound = -Infinity;
    for (let i = 0, [from, to] = [latents, spare]; i < 20; i++, [from, to] = [to, from]) {
      const next = step.updateStates(from);
      expect(next).toBeGreaterThanOrEqual(bound - 1e-9);
      bound = next + step.updateLatents(from, to);
    }
    expect(bound).toBeLessThan(exact);
    expect(bound).toBeGreaterThan(exact - 1.5);
  });
});

describe.each(['rslds', 'irslds'])('the transitions of an %s', (law) => {
  const shape = { K: 4, D: 3, N: 3, law };
  const layout = layoutOf(3);

  it('match the plain K × K recurrence', () => {
    const { model, x, latents, T } = trial(shape, 12);
    const term = new TransitionTerm(model.law, layout, T);
    term.evaluate({ ...latents, moments: withMeans(latents.moments, x, layout, 0) }, T, true);
    const { E, lead, normaliser, softmaxShare, floor } = term.edges;
    const plain = plainTransitions(model, x);
    for (let t = 1; t < T; t++) {
      const P = E.map(
        (odds, at) =>
          (softmaxShare * (t > 1 ? odds : 1) * lead[t * 4 + (at % 4)]) / normaliser[t * 4 + (at >> 2)] +
          floor,
      );
      expect(largestGap(P, plain[t].to1DArray())).toBeLessThan(1e-12);
    }
  });

  it('have the gradient in q(x) of finite differences', () => {
    const { model, step, latents, T } = trial(shape, 7);
    step.updateStates(latents);
    const term = new TransitionTerm(model.law, layout, T);
    const valueAt = (moments) => {
      term.evaluate({ ...latents, moments }, T, true);
      // `expect` leaves out a shift of the logits that cancels between entering and leaving.
      return term.expect(step.states, T);
    };
    valueAt(latents.moments);
    const quadratic = new Float64Array(latents.moments.length);
    term.addQuadratic(quadratic, latents.moments, T);
    latents.moments.forEach((_, at) => {
      if ((at + 1) % layout.stride === 0) return; // the constant 1
      expect(quadratic[at]).toBeCloseTo(
        slope((h) => valueAt(latents.moments.with(at, latents.moments[at] + h))),
        7,
      );
    });
  });

  it('have the gradient in their parameters of finite differences', () => {
    const { model, y, step, latents, T } = trial(shape, 9);
    const prior = priorFor(3, new Float64Array(3), 0.02);
    const statistics = emptyStatistics(4, 3, layout);
    step.updateStates(latents);
    step.addLawStatistics(statistics, latents);
    const objectiveAt = (change) => {
      const moved = movedLaw(model.law, change);
      const other = new EStep({ ...model, law: moved }, T);
      other.load(y);
      return other.updateStates(latents) + lawLogPrior(moved, prior);
    };
    const gradient = lawGradient(model.law, statistics, prior);
    expect(gradient).toHaveLength(law === 'irslds' ? 17 : 32);
    gradient.forEach((entry, at) => {
      expect(entry).toBeCloseTo(
        slope((h) => objectiveAt(new Float64Array(gradient.length).with(at, h))),
        6,
      );
    });
  });
});
