// A dataset's principal components: those that it was made of or, for an array source, those of its channels.
import type { Dataset } from '../../data/dataset.ts';
import { type Eigenpair, leadingEigenpairs } from '../../numerics/eigen.ts';
import { trainingMask } from '../../data/splits/split.ts';
import { UserError } from '../../errors.ts';
import type { Span } from '../../ssm/series.ts';
import { addScaled, dot, invertInPlace, sum } from '../../numerics/dense.ts';
import { addProduct, columnsOf, rowsOf } from '../../numerics/product.ts';

/** The leading components, whose scores are kept. */
const MOST_SCORED = 8;
/** An array source's components, whose variance is found. */
const MOST_FOUND = 30;
/** An array source's covariance takes channels² numbers, and bins × channels² products. */
const MOST_CHANNELS = 2000;
const MOST_PRODUCTS = 2e10;
/** A component with less of the variance than this is rounding. */
const LEAST_SHARE = 1e-10;
const BLOCK_BINS = 1024;

export interface Components {
  /** Each component's share of the variance in the training bins, largest first. */
  varianceExplained: Float64Array;
  /** [bins, the leading components]; NaN where a bin has no data. */
  scores: Float64Array;
  /** Whether some bins lack only some channels, which were then predicted from the others. */
  filledIn: boolean;
}

/** Each channel's mean in the training bins. */
function channelMeans({ y, channels }: Dataset, training: Uint8Array): Float64Array {
  const [means, counts] = [new Float64Array(channels), new Float64Array(channels)];
  for (let bin = 0; bin < training.length; bin++) {
    for (let n = 0; training[bin] && n < channels; n++) {
      if (Number.isNaN(y[bin * channels + n])) continue;
      means[n] += (y[bin * channels + n] - means[n]) / ++counts[n];
    }
  }
  return means;
}

/** What to take for a value of channel n. */
type Reading = (value: number, n: number) => number;

/** Visits some bins a block at a time, so that a large source is never copied whole. */
function eachBlock(
  { y, channels }: Dataset,
  { from, to }: Span,
  read: Reading,
  visit: (block: Float64Array, first: number, bins: number) => void,
): void {
  const size = Math.min(BLOCK_BINS, to - from);
  const block = new Float64Array(size * channels);
  for (let first = from; first < to; first += size) {
    const bins = Math.min(size, to - first);
    for (let at = 0; at < bins * channels; at += channels)
      for (let n = 0; n < channels; n++) block[at + n] = read(y[first * channels + at + n], n);
    visit(block.subarray(0, bins * channels), first, bins);
  }
}

/** aᵀ a over the training bins, for a as `read` gives it. */
function trainingProduct(dataset: Dataset, read: Reading): Float64Array {
  const { offsets, trainingBins, channels } = dataset;
  const total = new Float64Array(channels ** 2);
  for (let trial = 0, from = 0; trial < trainingBins.length; trial++) {
    const to = offsets[trial] + trainingBins[trial];
    if (to === offsets[trial + 1] && trial < trainingBins.length - 1) continue;
    eachBlock(dataset, { from, to }, read, (a, _, bins) =>
      addProduct(
        rowsOf(total, channels),
        columnsOf(a, channels),
        rowsOf(a, channels),
        channels,
        channels,
        bins,
      ),
    );
    from = offsets[trial + 1];
  }
  return total;
}

/**
 * Adds to a bin's scores the part of its missing channels, as the components predict it from the other
 * channels (probabilistic PCA). Left out, that part would shrink the scores toward 0.
 * @param noise the variance that the components leave in each channel
 */
function fillerOf(pairs: Eigenpair[], noise: number): (y: Float64Array, scores: Float64Array) => void {
  const P = pairs.length;
  const [lost, system, weights] = [P * P, P * P, P].map((size) => new Float64Array(size));
  return (y, scores) => {
    lost.fill(0);
    for (let n = 0; n < y.length; n++) {
      if (!Number.isNaN(y[n])) continue;
      for (let i = 0; i < P; i++)
        for (let j = 0; j < P; j++) lost[i * P + j] += pairs[i].vector[n] * pairs[j].vector[n];
    }
    for (let at = 0; at < P * P; at++) system[at] = -lost[at];
    for (let i = 0; i < P; i++)
      system[i * P + i] += 1 + noise / Math.max(pairs[i].value - noise, noise / 100);
    invertInPlace(system, P);
    for (let i = 0; i < P; i++) weights[i] = dot(system, i * P, scores, 0, P);
    for (let i = 0; i < P; i++) scores[i] += dot(lost, i * P, weights, 0, P);
  };
}

/** Centred, not scaled. Each covariance is from the training bins that have both of its channels. */
function componentsOfChannels(dataset: Dataset): Components {
  const { y, channels: N, offsets, trainingBins } = dataset;
  const bins = y.length / N;
  const seen = new Int32Array(bins);
  for (let bin = 0; bin < bins; bin++)
    for (let n = 0; n < N; n++) if (!Number.isNaN(y[bin * N + n])) seen[bin]++;
  const training = trainingMask(offsets, trainingBins, new Uint8Array(seen.map(Math.sign)));
  const learned = dataset.withheld ? { ...dataset, y: y.slice() } : dataset;
  for (const row of dataset.withheld ?? []) {
    training[row] = 0;
    learned.y.fill(NaN, row * N, (row + 1) * N);
  }
  const filledIn = seen.some((count) => count > 0 && count < N);

  const means = channelMeans(dataset, training);
  const centred: Reading = (value, n) => value - means[n] || 0;
  const counts = filledIn
    ? trainingProduct(learned, (value) => +!Number.isNaN(value))
    : new Float64Array(N * N).fill(sum(training));
  const covariance = trainingProduct(learned, centred).map((total, at) => total / Math.max(counts[at], 1));
  const trace = sum(covariance.filter((_, at) => at % (N + 1) === 0));
  const found = trace > 0 ? leadingEigenpairs(covariance, N, MOST_FOUND) : [];
  const pairs = found.filter(({ value }) => value > LEAST_SHARE * trace);
  const variances = Float64Array.from(pairs, ({ value }) => value);

  const P = Math.min(pairs.length, MOST_SCORED);
  const scored = pairs.slice(0, P).map(({ value, vector }) => {
    const largest = vector.reduce((most, entry) => (Math.abs(entry) > Math.abs(most) ? entry : most));
    return { value, vector: vector.map((entry) => Math.sign(largest) * entry) };
  });
  const loadings = new Float64Array(N * P).map((_, at) => scored[at % P].vector[Math.floor(at / P)]);
  const scores = new Float64Array(bins * P);
  eachBlock(dataset, { from: 0, to: bins }, centred, (block, first, count) =>
    addProduct(rowsOf(scores, P, first * P), rowsOf(block, N), rowsOf(loadings, P), count, P, N),
  );

  const left = (trace - sum(variances.subarray(0, P))) / Math.max(N - P, 1);
  const fill = fillerOf(scored, Math.max(left, 1e-6 * trace));
  for (let bin = 0; bin < bins; bin++) {
    if (seen[bin] === 0) scores.fill(NaN, bin * P, (bin + 1) * P);
    else if (seen[bin] < N) fill(y.subarray(bin * N, (bin + 1) * N), scores.subarray(bin * P, (bin + 1) * P));
  }
  // Covariances from different bins need not agree, and their eigenvalues can then pass the trace.
  const total = Math.max(trace, sum(variances));
  return { varianceExplained: variances.map((value) => value / total), scores, filledIn };
}

/** A sentence, if this is an array source whose components would take too long to find. */
export function tooWideForComponents({ y, channels, population, projection }: Dataset): string | null {
  const bins = y.length / channels;
  const most = Math.min(MOST_CHANNELS, Math.floor(Math.sqrt(MOST_PRODUCTS / bins)));
  if (population || projection || channels <= most) return null;
  return `In ${bins} bins, principal components are found for at most ${most} channels, and this source has ${channels}. Fitting does not need them.`;
}

export function principalComponents(dataset: Dataset): Components {
  const { y, channels } = dataset;
  const projection = dataset.population?.projection ?? dataset.projection;
  const refusal = tooWideForComponents(dataset);
  if (refusal) throw new UserError(refusal);
  if (!projection) return componentsOfChannels(dataset);
  const P = Math.min(channels, MOST_SCORED);
  const scores = new Float64Array((y.length / channels) * P);
  for (let bin = 0; bin * P < scores.length; bin++) addScaled(scores, bin * P, 1, y, bin * channels, P);
  return { varianceExplained: projection.varianceExplained, scores, filledIn: false };
}
