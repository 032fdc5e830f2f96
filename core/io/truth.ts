// The states and latents that a simulation or a sample was drawn with. They are only shown, and never reach a fit.
import type { Truth } from '../data/source/summary.ts';
import { holdsNumbers, rowMajor, type Variable } from './containers/variables.ts';

const [MOST_BINS, MOST_STATES] = [10_000, 32];

/** The first bins of the arrays `z` and `x`, where both have a row for each bin of these trials. */
export function truthOf(variables: Variable[], offsets: Int32Array): Truth | undefined {
  const bins = offsets[offsets.length - 1];
  const [z, x] = ['z', 'x'].map(
    (wanted) => variables.filter(holdsNumbers).find(({ name }) => name === wanted)?.value,
  );
  if (z?.shape.join() !== String(bins) || x?.shape.length !== 2 || x.shape[0] !== bins) return undefined;
  const kept = Math.min(bins, MOST_BINS);
  const states = Int32Array.from(rowMajor(z).subarray(0, kept));
  if (states.some((state) => state < 0 || state >= MOST_STATES)) return undefined;
  return {
    offsets: Int32Array.of(...offsets.filter((start) => start < kept), kept),
    z: states,
    x: Float64Array.from(rowMajor(x).subarray(0, kept * x.shape[1])),
  };
}
