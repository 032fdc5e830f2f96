// The LDS that every fit starts from. It fixes the latents' scale, and with it the priors.
import { Matrix } from 'ml-matrix';
import type { Series } from '../data/dataset.ts';
import type { MatrixLaw, Model } from '../models/model.ts';
import { addScaled } from '../numerics/dense.ts';
import { cholesky, flatten, invert, matrixAt, symmetrised } from '../numerics/matrices.ts';
import type { Channels } from './channels.ts';
import { maximiseDynamics } from './dynamics-term.ts';
import { Em, type Problem, type Run } from './em.ts';
import { guessLatents, type Predictable } from './first-guess.ts';
import { GaussianTerm, maximiseEmissions } from './gaussian-term.ts';
import { layoutOf, unpack, type Layout } from './moments.ts';
import { priorFor, stickyLogOdds, tentative, type Prior } from './prior.ts';
import { binsOf, observationsOf, trialSpans } from './series.ts';
import { emptyStatistics } from './statistics.ts';

const ITERATIONS = 30;
const TOLERANCE = 2e-4; // nats a bin

/** The law that the sticky prior is centred on. */
export function stickyLaw(K: number, D: number, prior: Prior): MatrixLaw {
  return {
    kind: 'matrix',
    recurrent: false,
    initial: new Float64Array(K).fill(1 / K),
    G: flatten(Matrix.eye(K, K, stickyLogOdds(K, prior))),
    gain: new Float64Array(K * D),
    bias: new Float64Array(K),
  };
}

/** The moments of latents that are independent from bin to bin. */
function momentsOf(
  means: Float64Array,
  variances: number[],
  { D, ownAt, meanAt, stride }: Layout,
): Float64Array {
  const moments = new Float64Array((means.length / D) * stride);
  for (let t = 0; t < means.length / D; t++) {
    const own = t * stride + ownAt;
    for (let i = 0, at = own; i < D; i++) {
      const mean = (moments[own + meanAt + i] = means[t * D + i]);
      if (t > 0) addScaled(moments, t * stride + i * D, mean, means, (t - 1) * D, D);
      for (let j = 0; j <= i; j++) moments[at++] = mean * means[t * D + j] + (j === i ? variances[i] : 0);
    }
    moments[own + meanAt + D] = 1;
  }
  return moments;
}

/** An M-step on the guessed latents. */
function guessModel(
  { series, prior }: Problem,
  channels: Channels,
  predictable: Predictable,
  D: number,
): Model {
  const layout = layoutOf(D);
  const { own, ownAt, stride, window } = layout;
  const { means, variances } = guessLatents(predictable, D);
  const moments = momentsOf(means, variances, layout);
  const zeros = (length: number): Float64Array => new Float64Array(length);
  const identity = flatten(Matrix.eye(D));
  const dynamics = { A: zeros(D * D), b: zeros(D), Q: identity, mu0: zeros(D), Sigma0: identity };
  const obsVar = channels.variance.map((variance) => variance || 1);
  const emissions = { C: zeros(series.channels * D), d: channels.mean, obsVar, used: channels.used };

  const statistics = emptyStatistics(1, series.channels, layout);
  const term = new GaussianTerm(emissions, layout, binsOf(series));
  trialSpans(series).forEach(({ from, to }, trial) => {
    term.load(observationsOf(series, trial));
    term.addStatistics(statistics, moments.subarray(from * stride), to - from);
    addScaled(statistics.first, 0, 1, moments, from * stride + ownAt, own);
    for (let t = from + 1; t < to; t++)
      addScaled(statistics.steps, 0, 1, moments, (t - 1) * stride + ownAt, window);
  });
  return {
    K: 1,
    D,
    law: stickyLaw(1, D, prior),
    dynamics: maximiseDynamics(dynamics, statistics, prior, layout),
    emissions: maximiseEmissions(emissions, statistics, prior, layout),
  };
}

/** The same LDS in latents of mean 0 and covariance I. */
function standardise({ model, statistics }: Run): Model {
  const { D, dynamics, emissions } = model;
  const sums = unpack(statistics.vv, 0, D + 1);
  sums.div(sums.get(D, D));
  const mean = sums.subMatrix(0, D - 1, D, D);
  const covariance = sums.subMatrix(0, D - 1, 0, D - 1).sub(mean.mmul(mean.transpose()));
  const back = cholesky(covariance);
  const forth = back.transpose().mmul(invert(covariance).inverse);
  const spread = (flat: Float64Array): Float64Array =>
    flatten(symmetrised(forth.mmul(matrixAt(flat, D, D)).mmul(forth.transpose())));
  const point = (old: Matrix): Float64Array => flatten(forth.mmul(old.sub(mean)));
  const A = matrixAt(dynamics.A, D, D);
  const C = matrixAt(emissions.C, emissions.d.length, D);
  return {
    ...model,
    dynamics: {
      A: flatten(forth.mmul(A).mmul(back)),
      b: point(A.mmul(mean).add(matrixAt(dynamics.b, D, 1))),
      Q: spread(dynamics.Q),
      mu0: point(matrixAt(dynamics.mu0, D, 1)),
      Sigma0: spread(dynamics.Sigma0),
    },
    emissions: {
      ...emissions,
      C: flatten(C.mmul(back)),
      d: flatten(C.mmul(mean).add(matrixAt(emissions.d, C.rows, 1))),
    },
  };
}

export async function startLinear(
  series: Series,
  channels: Channels,
  predictable: Predictable,
  D: number,
  binSeconds: number | null,
): Promise<{ problem: Problem; run: Run }> {
  const rough = { series, prior: tentative(priorFor(D, channels.variance, binSeconds)) };
  const em = new Em(rough);
  const guess = await em.begin(guessModel(rough, channels, predictable, D));
  const model = standardise(await em.advance(guess, ITERATIONS, TOLERANCE));
  const problem = {
    series,
    prior: { ...priorFor(D, channels.variance, binSeconds), noise: model.dynamics.Q },
  };
  return { problem, run: await new Em(problem).begin(model) };
}
