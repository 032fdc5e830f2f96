// q(x) is a Gaussian chain, held as its moments. Bin t has one row:
//
//   [ cross: E[x_t x_{t-1}ᵀ], D × D | own: E[v vᵀ] for v = (x_t, 1), lower triangle by rows ]
//
// The run [own_{t-1} | cross_t | own_t], bin t's "window", holds all that the dynamics need. A quadratic
// log density has its coefficients in the same layout, so its expectation is a dot product, and the
// expected log dynamics, the precision and the sufficient statistics are one matrix product each.
import { Matrix } from 'ml-matrix';

export interface Layout {
  D: number;
  /** Entries in an own block, and where it starts in a row. */
  own: number;
  ownAt: number;
  /** Where E[x_t] starts in an own block: the entries before it are E[x_t x_tᵀ]. */
  meanAt: number;
  stride: number;
  /** Entries in a window. Bin 1's starts at `ownAt`. */
  window: number;
}

export function layoutOf(D: number): Layout {
  const meanAt = (D * (D + 1)) / 2;
  const own = meanAt + D + 1;
  return { D, own, ownAt: D * D, meanAt, stride: D * D + own, window: D * D + 2 * own };
}

/** The variational parameters of some trials, other than q(z), which follows from them. */
export interface Latents {
  moments: Float64Array; // [bins, stride]
  /** [bins, K] The weights that centre the bound on the transition term. */
  centres: Float64Array;
  /** [trials] The entropy of q(x), or a lower bound on it after a shortened step. */
  entropy: Float64Array;
}

export function allocateLatents(
  offsets: Int32Array,
  K: number,
  D: number,
  allocate: (length: number) => Float64Array = (length) => new Float64Array(length),
): Latents {
  const trials = offsets.length - 1;
  const bins = offsets[trials];
  return {
    moments: allocate(bins * layoutOf(D).stride),
    centres: allocate(bins * K),
    entropy: allocate(trials),
  };
}

/** One trial's part, sharing memory with the whole. */
export function latentsOfTrial(
  { moments, centres, entropy }: Latents,
  offsets: Int32Array,
  trial: number,
): Latents {
  const bins = offsets[offsets.length - 1];
  const rows = (all: Float64Array): Float64Array =>
    all.subarray((offsets[trial] * all.length) / bins, (offsets[trial + 1] * all.length) / bins);
  return { moments: rows(moments), centres: rows(centres), entropy: entropy.subarray(trial, trial + 1) };
}

/** [bins, D] */
export function meansOf(moments: Float64Array, { D, ownAt, meanAt, stride }: Layout): Float64Array {
  const bins = moments.length / stride;
  const means = new Float64Array(bins * D);
  for (let t = 0; t < bins; t++) {
    for (let i = 0; i < D; i++) means[t * D + i] = moments[t * stride + ownAt + meanAt + i];
  }
  return means;
}

/** [bins, D] */
export function deviationsOf(moments: Float64Array, layout: Layout): Float64Array {
  const { D, ownAt, stride } = layout;
  return meansOf(moments, layout).map((mean, at) => {
    const i = at % D;
    return Math.sqrt(Math.max(0, moments[((at - i) / D) * stride + ownAt + (i * (i + 3)) / 2] - mean * mean));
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
export function halveStep(next: Latents, previous: Latents, { D, ownAt, meanAt, stride }: Layout): void {
  const { moments } = next;
  const shift = new Float64Array(2 * D); // half the change in the mean of bin t - 1, then of bin t
  for (let row = 0; row < moments.length; row += stride) {
    shift.copyWithin(0, D);
    const mean = row + ownAt + meanAt;
    for (let i = 0; i < D; i++) shift[D + i] = (moments[mean + i] - previous.moments[mean + i]) / 2;
    for (let i = row; i < row + stride; i++) moments[i] = (moments[i] + previous.moments[i]) / 2;
    // Averaging raw moments gives a mixture's, which is wider by the spread of its two means.
    for (let i = 0, at = row + ownAt; i < D; i++) {
      for (let j = 0; j < D; j++) moments[row + i * D + j] -= shift[D + i] * shift[j];
      for (let j = 0; j <= i; j++) moments[at++] -= shift[D + i] * shift[D + j];
    }
  }
  for (let i = 0; i < next.centres.length; i++) next.centres[i] = (next.centres[i] + previous.centres[i]) / 2;
  next.entropy[0] = (next.entropy[0] + previous.entropy[0]) / 2;
}

/** Turns one trial's q(x) into the distribution of the point halfway from x to `targets` [T, D]. */
export function drawHalfway({ moments, entropy }: Latents, targets: Float64Array, layout: Layout): void {
  const { D, ownAt, meanAt, stride } = layout;
  const before = meansOf(moments, layout);
  const after = before.map((mean, at) => (mean + targets[at]) / 2);
  /** The product of two entries of x keeps a quarter of their covariance. */
  const move = (at: number, a: number, b: number): void => {
    moments[at] = (moments[at] - before[a] * before[b]) / 4 + after[a] * after[b];
  };
  for (let row = 0, x = 0; row < moments.length; row += stride, x += D) {
    for (let i = 0, at = row + ownAt; i < D; i++) {
      for (let j = 0; j < D && row > 0; j++) move(row + i * D + j, x + i, x - D + j);
      for (let j = 0; j <= i; j++) move(at++, x + i, x + j);
      moments[row + ownAt + meanAt + i] = after[x + i];
    }
  }
  entropy[0] -= before.length * Math.LN2;
}

export function copyLatents(target: Latents, source: Latents): void {
  target.moments.set(source.moments);
  target.centres.set(source.centres);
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

/** The latents for new states, each of which stands for a group of the old ones. The moments are shared. */
export function regroupCentres(latents: Latents, groups: number[][]): Latents {
  const K = groups.flat().length;
  const bins = latents.centres.length / K;
  const centres = new Float64Array(bins * groups.length);
  groups.forEach((group, k) => {
    for (const state of group) {
      for (let t = 0; t < bins; t++) centres[t * groups.length + k] += latents.centres[t * K + state];
    }
  });
  return { ...latents, centres };
}
