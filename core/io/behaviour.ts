import type { BehaviourSeries } from '../data/session/session.ts';
import { selectBlocks } from '../numerics/matrices.ts';
import type { NdArray, Numbers } from './containers/npy.ts';

/** Anything wider is a recording of many channels or pixels. */
export const MAX_COLUMNS = 16;
/** In one series, and in all that are read of an NWB file unasked. */
export const MAX_VALUES = 25_000_000;

/** x, y and z for a position; otherwise numbered. */
export function columnNames(path: string, count: number): string[] {
  const name = path.split(/[./]/).at(-1) ?? path;
  if (count === 1) return [name];
  const spatial = count <= 3 && /pos|vel|cursor|hand|finger|eye|xy/i.test(name);
  return Array.from({ length: count }, (_, column) => (spatial ? 'xyz'[column] : `${name}_${column}`));
}

/** Leaves out samples with no time, and puts the rest in order. */
export function makeSeries(
  name: string,
  times: ArrayLike<number>,
  { data, shape }: NdArray<Numbers>,
  unit: string | null = null,
  columns = columnNames(name, shape[1] ?? 1),
): BehaviourSeries {
  let [timestamps, values]: Float64Array[] = [new Float64Array(times), new Float64Array(data)];
  if (!timestamps.every((time, i) => Number.isFinite(time) && !(time < timestamps[i - 1]))) {
    const order = Uint32Array.from(timestamps.keys())
      .filter((row) => Number.isFinite(times[row]))
      .sort((a, b) => times[a] - times[b]);
    timestamps = Float64Array.from(order, (row) => times[row]);
    values = selectBlocks(values, columns.length, [...order]);
  }
  return { name, timestamps, values, columns, unit };
}
