// From spike times to binned counts.
import { UserError } from '../errors.ts';
import { EDGE_TOLERANCE_SECONDS, firstFrom } from './bins.ts';
import type { Dataset, Series, WindowSpikes } from './dataset.ts';
import type { SparseColumns } from './pca.ts';

/** The most values in one array, which keeps it under Electron's limit of 2 GiB a buffer. */
export const MAX_VALUES = 250_000_000;

/** Consecutive bins of one trial. */
export interface BinRun {
  /** When the first of them starts, on the session's clock. */
  start: number;
  /** Its row in the dataset. */
  row: number;
  bins: number;
}

/** The spikes of a train that fall in a run, as indices [first, end). */
function spikeRange(train: Float64Array, { start, bins }: BinRun, binSeconds: number): [number, number] {
  const first = firstFrom(train, start - EDGE_TOLERANCE_SECONDS);
  return [first, firstFrom(train, start + bins * binSeconds - EDGE_TOLERANCE_SECONDS, first)];
}

export function countSpikes(train: Float64Array, runs: BinRun[], binSeconds: number): number {
  return runs.reduce((count, run) => {
    const [first, end] = spikeRange(train, run, binSeconds);
    return count + end - first;
  }, 0);
}

/** @param runs in the order of their rows */
export function binSpikes(trains: Float64Array[], runs: BinRun[], binSeconds: number): WindowSpikes {
  const offsets = new Int32Array(trains.length + 1);
  trains.forEach((train, unit) => (offsets[unit + 1] = offsets[unit] + countSpikes(train, runs, binSeconds)));
  const bins = new Int32Array(offsets[trains.length]);
  const phases = new Uint8Array(bins.length);
  let at = 0;
  for (const train of trains) {
    for (const run of runs) {
      const [first, end] = spikeRange(train, run, binSeconds);
      const start = run.start - EDGE_TOLERANCE_SECONDS;
      for (let i = first; i < end; i++, at++) {
        const position = (train[i] - start) / binSeconds;
        const bin = Math.min(Math.floor(position), run.bins - 1);
        bins[at] = run.row + bin;
        phases[at] = Math.min(255, 256 * (position - bin));
      }
    }
  }
  return { offsets, bins, phases };
}

/** [bins, units] The square root of each count. */
export function rootCounts(spikes: WindowSpikes, rowCount: number): SparseColumns {
  const { bins } = spikes;
  const offsets = new Int32Array(spikes.offsets.length);
  const rows = new Int32Array(bins.length);
  const values = new Float64Array(bins.length);
  let entries = 0;
  for (let unit = 1; unit < offsets.length; unit++) {
    const end = spikes.offsets[unit];
    for (let i = spikes.offsets[unit - 1]; i < end; entries++) {
      const first = i;
      while (i < end && bins[i] === bins[first]) i++;
      rows[entries] = bins[first];
      values[entries] = Math.sqrt(i - first);
    }
    offsets[unit] = entries;
  }
  return { rowCount, offsets, rows: rows.subarray(0, entries), values: values.subarray(0, entries) };
}

/** A session's dataset as raw counts, [bins, units], with NaN in its missing bins. An array source is left as it is. */
export function countsOf(dataset: Dataset): Series {
  const { population, offsets, inputs, y, channels } = dataset;
  if (!population) return dataset;
  const { spikes } = population;
  const [bins, units] = [y.length / channels, population.units.length];
  if (bins * units > MAX_VALUES) {
    throw new UserError(
      `The counts of ${units} units in ${bins} bins are more than ${MAX_VALUES} values. Use fewer units or longer bins.`,
    );
  }
  const counts = new Float64Array(bins * units);
  for (let unit = 0; unit < units; unit++) {
    for (let i = spikes.offsets[unit]; i < spikes.offsets[unit + 1]; i++)
      counts[spikes.bins[i] * units + unit]++;
  }
  for (let bin = 0; bin < bins; bin++) {
    if (Number.isNaN(y[bin * channels])) counts.fill(NaN, bin * units, (bin + 1) * units);
  }
  return { y: counts, channels: units, offsets, inputs };
}
