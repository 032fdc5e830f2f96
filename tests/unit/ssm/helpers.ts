import { CholeskyDecomposition, inverse, Matrix, solve } from 'ml-matrix';

import { offsetsOf } from '../../../core/data/binning/bins.ts';
import { ImmFilter } from '../../../core/ssm/messages/switching-filter.ts';
import { fitModel } from '../../../core/ssm/fit/fit.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';
import { EStep } from '../../../core/ssm/fit/e-step.ts';
import { flatten, matrixAt, range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { sampleTrials } from '../../../core/ssm/sampling/trials.ts';
import { wholeReadout } from '../../../core/ssm/model.ts';
import { copyToWorkspace } from '../../../core/numerics/kernels.ts';
import { meansOf } from '../../../core/ssm/messages/moments.ts';
import { priorFor } from '../../../core/ssm/priors.ts';
import { Em, localRunner } from '../../../core/ssm/fit/em.ts';

export const fitWithVerdict = (dataset, spec, options = {}) =>
  fitModel(dataset, fitSpec.parse(spec), { threads: 1, ...options });

/** Without the verdict, which takes most of a small fit's time. */
export const fit = (dataset, spec, options) =>
  fitWithVerdict(dataset, { skipVerdict: true, ...spec }, options);

export const perBin = ({ heldOut }) => heldOut.logLikelihood / heldOut.bins;

export const isFiniteThroughout = (value) =>
  typeof value === 'number'
    ? Number.isFinite(value)
    : typeof value !== 'object' || Object.values(value ?? {}).every(isFiniteThroughout);

export const normals = (length, random, scale = 1) =>
  Float64Array.from({ length }, () => scale * random.normal());

function covariance(D, random, scale) {
  const root = Matrix.rand(D, D, { random: random.normal });
  return root.mmul(root.transpose()).div(D).add(Matrix.eye(D)).mul(scale);
}

/** A small model with nothing special about it. `law` is 'slds', 'rslds', 'irslds' or 'path'. */
export function randomModel({ K, D, N, M = 0, law = 'rslds', family = 'gaussian', seed = 0 }) {
  const random = seededRandom(seed);
  const weights = range(K).map(() => 0.5 + random.uniform());
  const total = weights.reduce((a, b) => a + b);
  const drive = {
    initial: Float64Array.from(weights, (weight) => weight / total),
    recurrentWeights: normals(K * (D + M), random, law === 'slds' ? 0 : 0.8),
    recurrentBias: normals(K, random, law === 'slds' ? 0 : 0.5),
  };
  const G = normals(K * K, random, 0.5).map((logit, at) => logit + (at % (K + 1) === 0 ? 2 : 0));
  const flow = () =>
    Matrix.rand(D, D, { random: random.normal })
      .mul(0.15 / Math.sqrt(D))
      .add(Matrix.eye(D, D, 0.65));
  return {
    K,
    D,
    M,
    transitions:
      law === 'irslds' || law === 'path'
        ? {
            kind: 'diffusion',
            ...drive,
            alpha: 0.02,
            beta: 0.2,
            kappa: 1.5,
            lambda: 0.3,
            fixed: [],
            ...(law === 'path' ? { memory: 'path', sigma: 0.7 } : { memory: 'matrix', sigma: 0 }),
          }
        : { kind: 'matrix', ...drive, recurrent: law === 'rslds', G },
    dynamics: {
      A: flatten(...range(K).map(flow)),
      V: normals(K * D * M, random, 0.3),
      b: normals(K * D, random, 0.4),
      Q: flatten(...range(K).map(() => covariance(D, random, 0.05))),
      mu0: normals(D, random),
      Sigma0: flatten(covariance(D, random, 0.4)),
    },
    readouts: [
      wholeReadout({
        family,
        C: normals(N * D, random, family === 'gaussian' ? 1 : 0.3),
        d: normals(N, random, family === 'gaussian' ? 1 : 0.5),
        obsVar: Float64Array.from(range(N), () => 0.2 + 0.3 * random.uniform()),
        ...(family === 'negative-binomial' && { dispersion: new Float64Array(N).fill(0.3) }),
        used: new Uint8Array(N).fill(1),
      }),
    ],
  };
}

export function seriesOf(y, lengths, u = null) {
  const offsets = offsetsOf(lengths);
  const bins = offsets.at(-1);
  return {
    y,
    channels: y.length / bins,
    offsets,
    inputs: u?.length ? { values: u, names: range(u.length / bins).map(String) } : null,
  };
}

/** Every fifth trial is held out, unless there is a test set. */
export function datasetOf(y, lengths, test = null, u = null) {
  const series = seriesOf(y, lengths, u);
  return {
    ...series,
    binSeconds: null,
    population: null,
    trainingBins: Int32Array.from(lengths, (length, i) => (!test && i % 5 === 4 ? 0 : length)),
    test: test && seriesOf(test, [test.length / series.channels]),
  };
}

/** One trial drawn from the model, with random inputs if it takes any. */
export function drawTrial(model, T, seed = 5) {
  const random = seededRandom(seed);
  const u = normals(T * model.M, random);
  const drawn = sampleTrials(model, [T], random, u);
  return { ...drawn, u, series: seriesOf(drawn.y, [T], u) };
}

export const ONE_TRIAL = { from: 0, to: 1 };

export function loadedStep(model, series) {
  const step = new EStep(model, series, ONE_TRIAL);
  step.load(0);
  return step;
}

/** An E-step with one trial loaded, and some q(x) for it. */
export function startedTrial(model, series, seed = 1) {
  const T = series.offsets[1];
  const random = seededRandom(seed);
  const stateProbability = new Float64Array(T * model.K);
  for (let t = 0; t < T; t++) {
    const weights = range(model.K).map(() => random.uniform() + 0.05);
    stateProbability.set(
      weights.map((weight) => weight / weights.reduce((a, b) => a + b)),
      t * model.K,
    );
  }
  const step = loadedStep(model, series);
  const [posterior, spare] = step.posteriors;
  if (!step.emissions.quadratic) new ImmFilter(model).run(step);
  step.startLatents(stateProbability, posterior);
  return { T, step, posterior, spare, stateProbability };
}

export function logNormal(value, mean, spread) {
  const residual = Matrix.sub(value, mean);
  const root = new CholeskyDecomposition(Matrix.add(spread, spread.transpose()).div(2)).lowerTriangularMatrix;
  const logDeterminant = 2 * root.diag().reduce((total, entry) => total + Math.log(entry), 0);
  return -0.5 * (residual.dot(solve(spread, residual)) + logDeterminant + value.rows * Math.log(2 * Math.PI));
}

/** log p(y | z), from the joint Gaussian of all of a trial's values that are not missing. */
export function denseLogLikelihood({ D, M, dynamics, readouts: [emissions] }, y, z, u = null) {
  const N = emissions.d.length;
  const T = z.length;
  // x = mean + spread · (the first latent's deviation, then each step's noise)
  const mean = Matrix.zeros(T * D, 1).setSubMatrix(matrixAt(dynamics.mu0, D, 1), 0, 0);
  const spread = Matrix.eye(T * D);
  const noise = Matrix.zeros(T * D, T * D).setSubMatrix(matrixAt(dynamics.Sigma0, D, D), 0, 0);
  const C = Matrix.zeros(T * N, T * D);
  for (let t = 0; t < T; t++) {
    C.setSubMatrix(matrixAt(emissions.C, N, D), t * N, t * D);
    if (t === 0) continue;
    const A = matrixAt(dynamics.A, D, D, z[t]);
    const before = (matrix, columns) => matrix.subMatrix((t - 1) * D, t * D - 1, 0, columns - 1);
    mean.setSubMatrix(A.mmul(before(mean, 1)).add(matrixAt(dynamics.b, D, 1, z[t])), t * D, 0);
    if (M)
      mean.add(
        Matrix.zeros(T * D, 1).setSubMatrix(
          matrixAt(dynamics.V, D, M, z[t]).mmul(matrixAt(u, M, 1, t)),
          t * D,
          0,
        ),
      );
    spread.setSubMatrix(A.mmul(before(spread, t * D)), t * D, 0);
    noise.setSubMatrix(matrixAt(dynamics.Q, D, D, z[t]), t * D, t * D);
  }
  const seen = range(T * N).filter((at) => !Number.isNaN(y[at]));
  const loading = C.subMatrixRow(seen).mmul(spread);
  return logNormal(
    Matrix.columnVector(seen.map((at) => y[at] - emissions.d[at % N])),
    C.subMatrixRow(seen).mmul(mean),
    loading
      .mmul(noise)
      .mmul(loading.transpose())
      .add(Matrix.diag(seen.map((at) => emissions.obsVar[at % N]))),
  );
}

/** A trial's first bin shares the state of its second. */
export function allPaths(K, T) {
  return range(K ** Math.max(1, T - 1)).map((code) =>
    range(T).map((t) => Math.floor(code / K ** Math.max(0, t - 1)) % K),
  );
}

/**
 * The law's transition matrices for given latents, by the plain K × K recurrence of the influence W.
 * With `path` memory, only the row of the state that `z` is in holds.
 */
export function plainTransitions({ K, D, M, transitions: law }, x, u = null, z = null) {
  const diffuses = law.kind === 'diffusion';
  const U = Matrix.zeros(K, K);
  for (let i = 0; i < K && diffuses; i++) {
    for (let j = 0; j < K; j++) {
      U.set(i, j, (1 - law.lambda) * (i === j ? 1 - 2 * law.beta : Math.abs(i - j) === 1 ? law.beta : 0));
    }
  }
  const leak = Matrix.eye(K).sub(U);
  const [R, r] = [
    leak.mmul(matrixAt(law.recurrentWeights, K, D + M)),
    leak.mmul(matrixAt(law.recurrentBias, K, 1)),
  ];
  const own = diffuses ? Matrix.eye(K, K, law.kappa) : matrixAt(law.G, K, K);
  const advance = (W, t) =>
    W.mmul(U)
      .add(own)
      .addRowVector(
        R.mmul(
          Matrix.columnVector([
            ...x.subarray(t * D, t * D + D),
            ...(M ? u.subarray(t * M + M, t * M + 2 * M) : []),
          ]),
        )
          .add(r)
          .to1DArray(),
      );
  // The steady state solves W = W U + one step from 0.
  let W = advance(Matrix.zeros(K, K), 0).mmul(inverse(leak));
  const alpha = diffuses ? law.alpha : 0;
  return range(x.length / D).map((t) => {
    if (t === 0) return null;
    if (law.memory === 'path' && t > 2) W = Matrix.zeros(K, K).addRowVector(W.getRow(z[t - 2]));
    W = advance(W, t - 1);
    const odds = Matrix.exp(Matrix.eye(K, K, t > 1 && diffuses ? law.sigma : 0).add(W));
    // Bin 1 is entered from no state: π takes the place of G, which is W less its drive.
    if (t === 1) odds.div(Matrix.exp(own.mmul(inverse(leak)))).mulRowVector([...law.initial]);
    return odds
      .divColumnVector(odds.sum('row'))
      .add(alpha)
      .div(1 + K * alpha);
  });
}

/** For each found state, the true state that it stands for, one to one. */
export function matchStates(found, truth) {
  const counts = new Map();
  found.forEach((k, t) => counts.set(k * 100 + truth[t], (counts.get(k * 100 + truth[t]) ?? 0) + 1));
  const match = new Map();
  for (const [pair] of [...counts].sort((a, b) => b[1] - a[1])) {
    const [k, real] = [Math.floor(pair / 100), pair % 100];
    if (!match.has(k) && ![...match.values()].includes(real)) match.set(k, real);
  }
  return match;
}

export function accuracy(found, truth, match = matchStates(found, truth)) {
  return found.filter((k, t) => match.get(k) === truth[t]).length / truth.length;
}

export function largestGap(a, b) {
  if (a.length !== b.length) return Infinity;
  return Array.from(a).reduce((largest, entry, i) => Math.max(largest, Math.abs(entry - b[i])), 0);
}

export function startedDraw(shape, T) {
  const model = randomModel(shape);
  const drawn = drawTrial(model, T);
  return { model, ...drawn, ...startedTrial(model, drawn.series) };
}

/** The moments of given means, with the covariances of `moments`, scaled. */
export function withMeans(moments, means, layout, covarianceScale = 1) {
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

export const slope = (f, h = 1e-5) => (f(h) - f(-h)) / (2 * h);

export async function afterEStep(law) {
  const [K, D, N] = [3, 2, 5];
  const model = randomModel({ K, D, M: 1, N, law });
  const lengths = [40, 1, 25, 2, 60];
  const u = normals(128, seededRandom(4));
  const { y } = sampleTrials(model, lengths, seededRandom(3), u);
  for (let at = 0; at < y.length; at += 7) y[at] = NaN;
  const series = seriesOf(y, lengths, u);
  const problem = { series, prior: priorFor(D, new Float64Array(N).fill(1), null) };
  const run = await new Em(problem).begin(model);
  const boundOf = async (part) =>
    (await localRunner(series).eStep({ ...model, ...part }, run.posterior, null)).elbo[0];
  return { ...run, problem, prior: problem.prior, boundOf };
}

/** The largest slope of `objective` along a random direction in each named parameter. */
export async function steepestSlope(parameters, names, objective) {
  const random = seededRandom(1);
  let steepest = 0;
  for (const name of names) {
    const value = parameters[name];
    const direction = normals(value.length ?? 1, random);
    // Covariances stay symmetric, and probabilities sum to 1.
    if (name === 'Q' || name === 'Sigma0')
      for (let at = 0; at < direction.length; at += 4) direction[at + 1] = direction[at + 2];
    if (name === 'initial') direction[2] = -direction[0] - direction[1];
    const at = (h) =>
      objective({
        ...parameters,
        [name]: value.map?.((entry, i) => entry + h * direction[i]) ?? value * (1 + h),
      });
    steepest = Math.max(steepest, Math.abs((await at(1e-6)) - (await at(-1e-6))) / 2e-6);
  }
  return steepest;
}
