// q(x) is a Gaussian chain, held as its moments. Bin t has one row:
//
//   [ cross: E[x_t x_{t-1}ᵀ], D × D | block: E[v vᵀ] for v = (x_t, 1), lower triangle by rows ]
//
// The run [block_{t-1} | cross_t | block_t], bin t's "window", holds all that the dynamics need. A quadratic
// log density has its coefficients in the same layout, so its expectation is a dot product, and the
// expected log dynamics, the precision and the sufficient statistics are one matrix product each.
import { Matrix } from 'ml-matrix';

export interface Layout {
  D: number;
  /** Entries in a moment block, and where it starts in a row. */
  momentSize: number;
  momentOffset: number;
  /** Where E[x_t] starts in a moment block: the entries before it are E[x_t x_tᵀ]. */
  meanOffset: number;
  stride: number;
  /** Entries in a window. Bin 1's starts at `momentOffset`. */
  window: number;
}

export function layoutOf(D: number): Layout {
  const meanOffset = (D * (D + 1)) / 2;
  const momentSize = meanOffset + D + 1;
  return {
    D,
    momentSize,
    momentOffset: D * D,
    meanOffset,
    stride: D * D + momentSize,
    window: D * D + 2 * momentSize,
  };
}

/** The variational parameters of some trials, other than q(z), which follows from them. */
export interface VariationalPosterior {
  moments: Float64Array; // [bins, stride]
  /** [bins, K] The weights of the point at which the softmax is bounded (transition-term.ts). */
  softmaxBoundWeights: Float64Array;
  /** [trials] The entropy of q(x), or a lower bound on it after a shortened step. */
  entropy: Float64Array;
}

export function allocatePosterior(
  offsets: Int32Array,
  K: number,
  D: number,
  allocate: (length: number) => Float64Array = (length) => new Float64Array(length),
): VariationalPosterior {
  const trials = offsets.length - 1;
  const bins = offsets[trials];
  return {
    moments: allocate(bins * layoutOf(D).stride),
    softmaxBoundWeights: allocate(bins * K),
    entropy: allocate(trials),
  };
}

/** One trial's part, sharing memory with the whole. */
export function posteriorOfTrial(
  { moments, softmaxBoundWeights, entropy }: VariationalPosterior,
  offsets: Int32Array,
  trial: number,
): VariationalPosterior {
  const bins = offsets[offsets.length - 1];
  const rows = (all: Float64Array): Float64Array =>
    all.subarray((offsets[trial] * all.length) / bins, (offsets[trial + 1] * all.length) / bins);
  return {
    moments: rows(moments),
    softmaxBoundWeights: rows(softmaxBoundWeights),
    entropy: entropy.subarray(trial, trial + 1),
  };
}

/** [bins, D] */
export function meansOf(
  moments: Float64Array,
  { D, momentOffset, meanOffset, stride }: Layout,
): Float64Array {
  const bins = moments.length / stride;
  const means = new Float64Array(bins * D);
  for (let t = 0; t < bins; t++) {
    for (let i = 0; i < D; i++) means[t * D + i] = moments[t * stride + momentOffset + meanOffset + i];
  }
  return means;
}

/** [bins, D] */
export function deviationsOf(moments: Float64Array, layout: Layout): Float64Array {
  const { D, momentOffset, stride } = layout;
  return meansOf(moments, layout).map((mean, at) => {
    const i = at % D;
    return Math.sqrt(
      Math.max(0, moments[((at - i) / D) * stride + momentOffset + (i * (i + 3)) / 2] - mean * mean),
    );
  });
}

/** The symmetric [n, n] matrix whose lower triangle starts at `at`. */
export function unpack(packed: Float64Array, at: number, n: number): Matrix {
  const matrix = new Matrix(n, n);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) matrix.set(i, j, packed[at]).set(j, i, packed[at++]);
  }
  return matrix;
}

/** Adds the coefficients of scale · vᵀ M v, for a symmetric M. */
export function addQuadratic(packed: Float64Array, at: number, scale: number, M: Matrix): void {
  for (let i = 0; i < M.rows; i++) {
    for (let j = 0; j <= i; j++) packed[at++] += (i === j ? scale : 2 * scale) * M.get(i, j);
  }
}

/** Adds the coefficients of scale · (w · v)², for the n entries of w from `wAt`. */
export function addSquare(
  packed: Float64Array,
  at: number,
  scale: number,
  w: Float64Array,
  wAt: number,
  n: number,
): void {
  for (let i = 0; i < n; i++) {
    const scaled = scale * w[wAt + i];
    for (let j = 0; j < i; j++) packed[at++] += 2 * scaled * w[wAt + j];
    packed[at++] += scaled * w[wAt + i];
  }
}

/**
 * Moves `next` halfway back to `previous` (one trial of each), in means and covariances.
 * Entropy is concave in those, so the mean of the two entropies is a lower bound on the new one.
 */
export function halveStep(
  next: VariationalPosterior,
  previous: VariationalPosterior,
  { D, momentOffset, meanOffset, stride }: Layout,
): void {
  const { moments } = next;
  const shift = new Float64Array(2 * D); // half the change in the mean of bin t - 1, then of bin t
  for (let row = 0; row < moments.length; row += stride) {
    shift.copyWithin(0, D);
    const mean = row + momentOffset + meanOffset;
    for (let i = 0; i < D; i++) shift[D + i] = (moments[mean + i] - previous.moments[mean + i]) / 2;
    for (let i = row; i < row + stride; i++) moments[i] = (moments[i] + previous.moments[i]) / 2;
    // Averaging raw moments gives a mixture's, which is wider by the spread of its two means.
    for (let i = 0, at = row + momentOffset; i < D; i++) {
      for (let j = 0; j < D; j++) moments[row + i * D + j] -= shift[D + i] * shift[j];
      for (let j = 0; j <= i; j++) moments[at++] -= shift[D + i] * shift[D + j];
    }
  }
  for (let i = 0; i < next.softmaxBoundWeights.length; i++)
    next.softmaxBoundWeights[i] = (next.softmaxBoundWeights[i] + previous.softmaxBoundWeights[i]) / 2;
  next.entropy[0] = (next.entropy[0] + previous.entropy[0]) / 2;
}

/** Turns one trial's q(x) into the distribution of the point halfway from x to `targets` [T, D]. */
export function drawHalfway(
  { moments, entropy }: VariationalPosterior,
  targets: Float64Array,
  layout: Layout,
): void {
  const { D, momentOffset, meanOffset, stride } = layout;
  const before = meansOf(moments, layout);
  const after = before.map((mean, at) => (mean + targets[at]) / 2);
  /** The product of two entries of x keeps a quarter of their covariance. */
  const move = (at: number, a: number, b: number): void => {
    moments[at] = (moments[at] - before[a] * before[b]) / 4 + after[a] * after[b];
  };
  for (let row = 0, x = 0; row < moments.length; row += stride, x += D) {
    for (let i = 0, at = row + momentOffset; i < D; i++) {
      for (let j = 0; j < D && row > 0; j++) move(row + i * D + j, x + i, x - D + j);
      for (let j = 0; j <= i; j++) move(at++, x + i, x + j);
      moments[row + momentOffset + meanOffset + i] = after[x + i];
    }
  }
  entropy[0] -= before.length * Math.LN2;
}

export function copyPosterior(target: VariationalPosterior, source: VariationalPosterior): void {
  target.moments.set(source.moments);
  target.softmaxBoundWeights.set(source.softmaxBoundWeights);
  target.entropy.set(source.entropy);
}

/** out = M v, for a symmetric [n, n] M held as its lower triangle. */
export function multiplyPacked(
  out: Float64Array,
  outAt: number,
  M: Float64Array,
  at: number,
  v: Float64Array,
  vAt: number,
  n: number,
): void {
  for (let i = 0; i < n; i++) {
    const vi = v[vAt + i];
    let total = 0;
    for (let j = 0; j < i; j++, at++) {
      total += M[at] * v[vAt + j];
      out[outAt + j] += M[at] * vi;
    }
    out[outAt + i] = total + M[at++] * vi;
  }
}

/** q(x) for new states, each of which stands for a group of the old ones. The moments are shared. */
export function regroupStates(posterior: VariationalPosterior, groups: number[][]): VariationalPosterior {
  const K = groups.flat().length;
  const bins = posterior.softmaxBoundWeights.length / K;
  const softmaxBoundWeights = new Float64Array(bins * groups.length);
  groups.forEach((group, k) => {
    for (const state of group) {
      for (let t = 0; t < bins; t++)
        softmaxBoundWeights[t * groups.length + k] += posterior.softmaxBoundWeights[t * K + state];
    }
  });
  return { ...posterior, softmaxBoundWeights };
}
