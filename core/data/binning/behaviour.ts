// Brings a behaviour series onto a dataset's bins, by its timestamps.
import type { BinnedBehaviour } from '../dataset.ts';
import type { BehaviourSeries } from '../session/session.ts';
import { circlesOf, ontoCircle, shortWay } from './angles.ts';
import { type Bins, firstFrom } from './bins.ts';
import { binSpikes, denseCounts } from './counts.ts';

/** In an evenly sampled series, a step this many times the usual one is a gap. */
const GAP_STEPS = 5;
const STEPS_LOOKED_AT = 10_000;
/** In bins: the stretch around the centre that stands for the centre itself. */
const LEAST_REACH = 1e-6;
/** A half, less rounding: a series may begin at the very centre of a bin. */
const LEAST_COVER = 0.49;
/** Of all the behaviour that a dataset keeps. */
const MAX_KEPT_VALUES = 10_000_000;

/**
 * The usual step between samples, and the longest that may be bridged. An uneven series, like a wheel's, is sampled
 * when it changes: it has no gaps.
 */
function paceOf(timestamps: Float64Array): { usual: number; longest: number } {
  const length = Math.min(timestamps.length - 1, STEPS_LOOKED_AT);
  const steps = Float64Array.from({ length }, (_, i) => {
    const sample = Math.floor((i * (timestamps.length - 1)) / length);
    return timestamps[sample + 1] - timestamps[sample];
  }).sort();
  const usual = steps[length >> 1];
  const even = steps[Math.floor(0.85 * length)] < 2 * steps[Math.floor(0.15 * length)];
  return { usual, longest: even ? GAP_STEPS * usual : Infinity };
}

/**
 * Each bin's mean of the straight lines between samples. It leaves half a step at each edge to the neighbours, so
 * a fast series is averaged, a slow one is interpolated at the centre, and one with a sample a bin is kept as it is.
 * An angle goes the short way round.
 * @returns [rows, columns]; NaN where the series covers less than half of a bin, and in rows of no run
 */
export function resampleBehaviour(
  series: BehaviourSeries,
  bins: Bins,
  circles = circlesOf(series),
): Float64Array {
  const { runs, binSeconds, rows } = bins;
  const { timestamps, values, columns } = series;
  const width = columns.length;
  const binned = new Float64Array(rows * width).fill(NaN);
  const { usual, longest } = paceOf(timestamps);
  const reach = Math.max(binSeconds - usual, LEAST_REACH * binSeconds);
  for (const run of runs) {
    for (let bin = 0; bin < run.bins; bin++) {
      const start = run.start + (bin + 0.5) * binSeconds - reach / 2;
      const stop = start + reach;
      const first = Math.max(1, firstFrom(timestamps, start));
      for (let column = 0; column < width; column++) {
        const circle = circles[column];
        let level = NaN;
        let area = 0;
        let seconds = 0;
        for (let i = first; i < timestamps.length && timestamps[i - 1] < stop; i++) {
          const step = timestamps[i] - timestamps[i - 1];
          const from = Math.max(start, timestamps[i - 1]);
          const to = Math.min(stop, timestamps[i]);
          const before = values[(i - 1) * width + column];
          const change = shortWay(values[i * width + column] - before, circle);
          if (to <= from || step > longest || !Number.isFinite(change)) continue;
          level = circle && seconds > 0 ? level + shortWay(before - level, circle) : before;
          area += (to - from) * (level + (change * ((from + to) / 2 - timestamps[i - 1])) / step);
          seconds += to - from;
        }
        if (seconds >= LEAST_COVER * reach)
          binned[(run.row + bin) * width + column] = ontoCircle(area / seconds, circle);
      }
    }
  }
  return binned;
}

/** Licks come as a series that has one value throughout, and says all in its timestamps. */
const isTally = ({ values, columns }: BehaviourSeries): boolean =>
  columns.length === 1 && values[0] > 0 && values.every((value) => value === values[0]);

/** Every column that was measured inside the windows, as far as there is room, and a note on any that had none. */
export function binBehaviour(
  all: BehaviourSeries[],
  bins: Bins,
): { behaviour: BinnedBehaviour[]; notes: string[] } {
  const { rows } = bins;
  const behaviour: BinnedBehaviour[] = [];
  const leftOut: string[] = [];
  for (const series of all) {
    const { name, columns, unit } = series;
    if ((behaviour.length + columns.length) * rows > MAX_KEPT_VALUES) {
      leftOut.push(name);
      continue;
    }
    if (isTally(series)) {
      behaviour.push({
        name,
        unit: 'count',
        values: denseCounts(binSpikes([series.timestamps], bins), rows),
      });
      continue;
    }
    const binned = resampleBehaviour(series, bins);
    columns.forEach((column, index) => {
      const values = new Float64Array(rows).map((_, row) => binned[row * columns.length + index]);
      if (values.some(Number.isFinite))
        behaviour.push({ name: columns.length === 1 ? name : `${name} ${column}`, unit, values });
    });
  }
  const note = `A dataset keeps at most ${MAX_KEPT_VALUES} values of behaviour, so its trials are shown without ${leftOut.join(', ')}.`;
  return { behaviour, notes: leftOut.length > 0 ? [note] : [] };
}
