// A switching decoder: the default's state and tuning, with a momentum for each of a few regimes of movement, on the
// engine's causal filter.
import { Matrix } from 'ml-matrix';
import { lengthsOf } from '../data/binning/bins.ts';
import { greatest } from '../data/values.ts';
import { argMax, dot, invertInPlace, sum } from '../numerics/dense.ts';
import { withWorkspace } from '../numerics/kernels.ts';
import { cholesky, flatten, invert, matrixAt, range, symmetrised } from '../numerics/matrices.ts';
import { columnsOf, crossProduct, productOf, rowsOf } from '../numerics/product.ts';
import type { Emissions } from '../ssm/emissions/families.ts';
import { GaussianTerm } from '../ssm/emissions/gaussian.ts';
import { layoutOf } from '../ssm/messages/moments.ts';
import { ImmFilter } from '../ssm/messages/switching-filter.ts';
import { type Model, wholeReadout } from '../ssm/model.ts';
import { trialSpans } from '../ssm/series.ts';
import type { Decoder, DecoderModel } from './decoder.ts';
import { featuresOf } from './features.ts';
import type { Block } from './movement.ts';
import type { Settings } from './result.ts';
import type { Training } from './training.ts';

const K = 4;
const ROUNDS = 3;
/** Each regime also learns from all the bins, as if they were this many of its own. */
const POOLED_BINS = 30;
/** Added to Q, which is singular where the state holds later bins: in the filter, and when bins are dealt to regimes. */
const JITTER = { filter: 1e-6, dealing: 1e-3 };

/** s' ~ N(slope [S, S + 1] · (s, 1), Q). */
interface Regime {
  slope: Matrix;
  Q: Matrix;
}

/** @param moments of (s, 1, s') */
function regress(moments: Matrix, S: number): Regime {
  const across = moments.subMatrix(S + 1, 2 * S, 0, S);
  const slope = across.mmul(
    invert(moments.subMatrix(0, S, 0, S).add(Matrix.eye(S + 1, S + 1, JITTER.filter))).inverse,
  );
  const left = moments.subMatrix(S + 1, 2 * S, S + 1, 2 * S).sub(slope.mmul(across.transpose()));
  return { slope, Q: symmetrised(left).add(Matrix.eye(S, S, JITTER.filter)) };
}

/** [pairs] The log density of each row (s, 1, s') of `pairs`, up to a constant. */
function logDensities(pairs: Float64Array, { slope, Q }: Regime): Float64Array {
  const S = Q.rows;
  const [width, count] = [2 * S + 1, pairs.length / (2 * S + 1)];
  const { inverse, logDeterminant } = invert(Matrix.eye(S, S, JITTER.dealing).add(Q));
  const miss = new Matrix(S, width)
    .setSubMatrix(Matrix.mul(slope, -1), 0, 0)
    .setSubMatrix(Matrix.eye(S), 0, S + 1);
  const whitened = productOf(pairs, rowsOf(flatten(miss.transpose().mmul(cholesky(inverse))), S), count, S);
  return new Float64Array(count).map(
    (_, i) => -0.5 * (logDeterminant + dot(whitened, i * S, whitened, i * S, S)),
  );
}

/** Regimes begin as quartiles of how fast the kinematics change. Then each bin goes to its likeliest, given the last bin's. */
function fitRegimes(
  training: Training,
  settings: Settings,
  { S, basis }: DecoderModel,
): { regimes: Regime[]; G: Float64Array } {
  const { D } = training.block;
  const bins = training.known.length;
  const [stacked, now] = [training.states(settings), training.standardised()];
  const states = productOf(stacked, columnsOf(basis, basis.length / S), bins, S);
  const rows = range(bins).filter((row) => training.paired[row]);
  const width = 2 * S + 1;
  const pairsOf = (own: number[]): Float64Array => {
    const pairs = new Float64Array(own.length * width).fill(1);
    own.forEach((row, i) => {
      pairs.set(states.subarray(row * S, (row + 1) * S), i * width);
      pairs.set(states.subarray((row + 1) * S, (row + 2) * S), i * width + S + 1);
    });
    return pairs;
  };
  const sumsOf = (pairs: Float64Array): Matrix =>
    pairs.length > 0
      ? matrixAt(crossProduct(pairs, pairs, pairs.length / width), width, width)
      : Matrix.zeros(width, width);
  const all = pairsOf(rows);
  const pooled = sumsOf(all).mul(POOLED_BINS / rows.length);

  const speeds = rows.map((row) =>
    Math.hypot(...range(D).map((i) => now[(row + 1) * D + i] - now[row * D + i])),
  );
  const regimeOf = new Int32Array(rows.length);
  range(rows.length)
    .sort((a, b) => speeds[a] - speeds[b])
    .forEach((pair, rank) => (regimeOf[pair] = (K * rank) / rows.length));
  const follows = (pair: number): boolean => rows[pair - 1] === rows[pair] - 1;
  for (let round = 0; ; round++) {
    const regimes = range(K).map((k) => {
      const own = rows.filter((_, pair) => regimeOf[pair] === k);
      const sums = sumsOf(pairsOf(own)).add(pooled);
      return regress(sums.div(own.length + POOLED_BINS), S);
    });
    const moves = new Float64Array(K * K).fill(1);
    regimeOf.forEach((k, pair) => follows(pair) && moves[regimeOf[pair - 1] * K + k]++);
    const G = moves.map((count, at) =>
      Math.log(count / sum(moves.subarray(at - (at % K), at - (at % K) + K))),
    );
    if (round === ROUNDS) return { regimes, G };
    const densities = regimes.map((regime) => logDensities(all, regime));
    const odds = new Float64Array(K);
    for (let pair = 0; pair < rows.length; pair++) {
      for (let k = 0; k < K; k++)
        odds[k] = densities[k][pair] + (follows(pair) ? G[regimeOf[pair - 1] * K + k] : 0);
      regimeOf[pair] = argMax(odds, 0, K);
    }
  }
}

/** Finds each bin's mean state: the mixture's prediction, as one Gaussian, blended with the bin's spikes. */
class BlendingTerm extends GaussianTerm {
  private readonly blended = new Float64Array(this.layout.D ** 2);
  private readonly slope = new Float64Array(this.layout.D);
  private readonly state = new Float64Array(this.layout.D);

  blend(t: number, prior: Float64Array): Float64Array {
    const { D, momentSize, meanOffset } = this.layout;
    const { evidence, blended, slope, state } = this;
    for (let i = 0, at = 0; i < D; i++) {
      slope[i] = prior[meanOffset + i] + evidence[t * momentSize + meanOffset + i];
      for (let j = 0; j <= i; j++, at++)
        blended[i * D + j] = (j === i ? -2 : -1) * (prior[at] + evidence[t * momentSize + at]);
    }
    invertInPlace(blended, D);
    for (let i = 0; i < D; i++) state[i] = dot(blended, i * D, slope, 0, D);
    return state;
  }
}

/** [test bins, D] It is causal. @param decoder the default decoder, fitted with these settings */
export function switchingEstimate(
  training: Training,
  settings: Settings,
  decoder: Decoder,
  test: Block,
): Float64Array {
  const { S, R, noise, start, features, weights } = decoder.model;
  const { regimes, G } = fitRegimes(training, settings, decoder.model);
  const emissions: Emissions<'gaussian'> = {
    family: 'gaussian',
    C: flatten(Matrix.eye(R, S)),
    d: new Float64Array(R),
    used: new Uint8Array(R).fill(1),
    obsVar: noise,
  };
  const none = new Float64Array(0);
  const model: Model = {
    K,
    D: S,
    M: 0,
    transitions: {
      kind: 'matrix',
      recurrent: false,
      G,
      initial: new Float64Array(K).fill(1 / K),
      recurrentWeights: new Float64Array(K * S),
      recurrentBias: new Float64Array(K),
    },
    dynamics: {
      A: flatten(...regimes.map(({ slope }) => slope.subMatrix(0, S - 1, 0, S - 1))),
      b: flatten(...regimes.map(({ slope }) => slope.getColumnVector(S))),
      Q: flatten(...regimes.map(({ Q }) => Q)),
      V: none,
      mu0: start?.mean ?? new Float64Array(S),
      Sigma0: start?.covariance ?? flatten(Matrix.eye(S)),
    },
    readouts: [wholeReadout(emissions)],
  };
  const bins = test.times.length;
  const evidence = productOf(featuresOf(features, test), rowsOf(weights, R), bins, R);
  const estimate = new Float64Array(bins * test.D);
  withWorkspace(() => {
    const term = new BlendingTerm(emissions, layoutOf(S), greatest([...lengthsOf(test.offsets)]));
    const filter = new ImmFilter(model);
    for (const { from, to } of trialSpans(test)) {
      term.load(evidence.subarray(from * R, to * R));
      filter.run({
        T: to - from,
        emissions: term,
        u: none,
        onPrediction: (t, prior) => decoder.read(term.blend(t, prior), estimate, (from + t) * test.D),
      });
    }
  });
  return estimate;
}
