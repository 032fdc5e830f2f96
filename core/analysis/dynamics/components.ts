// A dataset's principal components: those that it was made of or, for an array source, those of its channels.
import { fitDensePca, projectDense } from '../../data/preprocessing/dense-pca.ts';
import type { Dataset } from '../../data/dataset.ts';
import { trainingMask } from '../../data/splits/split.ts';
import { UserError } from '../../errors.ts';
import { addScaled, dot, invertInPlace, sum } from '../../numerics/dense.ts';

/** The leading components, whose scores are kept. */
const MOST_SCORED = 8;
/** An array source's components, whose variance is found. */
const MOST_FOUND = 30;
/** An array source's covariance takes channels² numbers, and bins × channels² products. */
const MOST_CHANNELS = 2000;
const MOST_PRODUCTS = 2e10;

export interface Components {
  /** Each component's share of the variance in the training bins, largest first. */
  varianceExplained: Float64Array;
  /** [bins, the leading components]; NaN where a bin has no data. */
  scores: Float64Array;
  /** Whether some bins lack only some channels, which were then predicted from the others. */
  filledIn: boolean;
}

/**
 * Adds to a bin's scores the part of its missing channels, as the components predict it from the other
 * channels (probabilistic PCA). Left out, that part would shrink the scores toward 0.
 * @param noise the variance that the components leave in each channel
 */
function fillerOf(
  loadings: Float64Array,
  variances: Float64Array,
  noise: number,
): (y: Float64Array, scores: Float64Array) => void {
  const P = variances.length;
  const [lost, system, weights] = [P * P, P * P, P].map((size) => new Float64Array(size));
  return (y, scores) => {
    lost.fill(0);
    for (let n = 0; n < y.length; n++) {
      if (!Number.isNaN(y[n])) continue;
      for (let i = 0; i < P; i++)
        for (let j = 0; j < P; j++) lost[i * P + j] += loadings[n * P + i] * loadings[n * P + j];
    }
    for (let at = 0; at < P * P; at++) system[at] = -lost[at];
    for (let i = 0; i < P; i++) system[i * P + i] += 1 + noise / Math.max(variances[i] - noise, noise / 100);
    invertInPlace(system, P);
    for (let i = 0; i < P; i++) weights[i] = dot(system, i * P, scores, 0, P);
    for (let i = 0; i < P; i++) scores[i] += dot(lost, i * P, weights, 0, P);
  };
}

function componentsOfChannels(dataset: Dataset): Components {
  const { y, channels: N, offsets, trainingBins } = dataset;
  const bins = y.length / N;
  const seen = new Int32Array(bins);
  for (let bin = 0; bin < bins; bin++)
    for (let n = 0; n < N; n++) if (!Number.isNaN(y[bin * N + n])) seen[bin]++;
  const training = trainingMask(offsets, trainingBins, new Uint8Array(seen.map(Math.sign)));
  for (const row of dataset.withheld ?? []) training[row] = 0;
  const filledIn = seen.some((count) => count > 0 && count < N);

  const { means, loadings: all, varianceExplained, total } = fitDensePca(y, N, training, MOST_FOUND);
  const P = Math.min(varianceExplained.length, MOST_SCORED);
  const loadings = new Float64Array(N * P).map(
    (_, at) => all[Math.floor(at / P) * varianceExplained.length + (at % P)],
  );
  const scores = projectDense(y, { means, loadings });
  const variances = varianceExplained.subarray(0, P).map((share) => share * total);
  const fill = fillerOf(
    loadings,
    variances,
    Math.max((total - sum(variances)) / Math.max(N - P, 1), 1e-6 * total),
  );
  for (let bin = 0; bin < bins; bin++) {
    if (seen[bin] === 0) scores.fill(NaN, bin * P, (bin + 1) * P);
    else if (seen[bin] < N) fill(y.subarray(bin * N, (bin + 1) * N), scores.subarray(bin * P, (bin + 1) * P));
  }
  return { varianceExplained, scores, filledIn };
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
