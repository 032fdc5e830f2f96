// Channels on which the held-out data are nothing like the training data.
import { range } from '../../numerics/matrices.ts';
import type { Series } from '../dataset.ts';

/** In training standard deviations. One such channel costs a Gaussian model hundreds of nats a bin. */
export const OUTLYING_DEVIATIONS = 30;

/**
 * The columns whose held-out values are, in root mean square, that far from their training mean.
 * A column that is constant in training has no scale, and is not among them.
 * @param training [bins] 1 where a fit learns from a bin
 */
export function outlyingColumns({ y, channels }: Series, training: Uint8Array): number[] {
  const meansOf = (of: (value: number, column: number) => number, part: number): Float64Array => {
    const [sums, counts] = [new Float64Array(channels), new Float64Array(channels)];
    training.forEach((flag, bin) => {
      for (let column = 0; flag === part && column < channels; column++) {
        const value = y[bin * channels + column];
        if (Number.isNaN(value)) continue;
        sums[column] += of(value, column);
        counts[column]++;
      }
    });
    return sums.map((sum, column) => sum / counts[column]);
  };
  const means = meansOf((value) => value, 1);
  const [within, beyond] = [1, 0].map((part) =>
    meansOf((value, column) => (value - means[column]) ** 2, part),
  );
  return range(channels).filter(
    (column) => within[column] > 0 && beyond[column] > OUTLYING_DEVIATIONS ** 2 * within[column],
  );
}
