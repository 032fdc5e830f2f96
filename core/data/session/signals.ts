// Sampled signals, such as calcium traces: when they were sampled, and their means over bins.
import { UserError } from '../../errors.ts';
import { type Bins, firstFrom } from '../binning/bins.ts';
import type { Signals } from './session.ts';
import type { Spans } from './spans.ts';

/** What a selection needs to know of a session's signals. */
export interface Sampling {
  kind: string;
  samples: number;
  /** The mean time from one sample to the next. */
  seconds: number;
}

/** Samples as ticks of an even clock, which skips a tick for each dropped frame. */
export interface SampleClock {
  seconds: number;
  ticks: Float64Array; // [samples], rising whole numbers
  /** When it ran. */
  spans: Spans;
}

/** A step of more ticks than this is a break in the recording. */
const LONGEST_STEP = 5;
/** A step counts as a further tick once it is this much of a tick too long. */
const LATE = 0.75;
/** A bin this close to a whole number of samples, as a share of its width, is made of whole ones. */
const NEARLY_WHOLE = 0.005;
/** In samples: how far bins of whole samples may stray from their times before a sample is skipped or repeated. */
const STRAY = 0.9;

export function sampleClock(times: Float64Array): SampleClock {
  const steps = times.slice(1).map((time, i) => time - times[i]);
  const usual = steps.toSorted()[(steps.length - 1) >> 1];
  if (!(usual > 0)) throw new UserError('The signals need two samples or more, at times that rise.');
  const ticks = new Float64Array(times.length);
  const runs: Spans = [[times[0], times[0]]];
  let [elapsed, counted] = [0, 0];
  steps.forEach((step, i) => {
    const count = Math.max(1, Math.floor(step / usual + 1 - LATE));
    ticks[i + 1] = ticks[i] + count;
    if (count > LONGEST_STEP) runs.push([times[i + 1], times[i + 1]]);
    else [runs[runs.length - 1][1], elapsed, counted] = [times[i + 1], elapsed + step, counted + count];
  });
  const seconds = Number((elapsed / counted).toPrecision(11));
  return { seconds, ticks, spans: runs.map(([first, last]) => [first - seconds / 2, last + seconds / 2]) };
}

/** How many samples make a bin: a whole number where it is nearly one. Refuses a bin of less than one. */
export function samplesPerBin(binSeconds: number, sampleSeconds: number): number {
  const ratio = binSeconds / sampleSeconds;
  const samples = Math.abs(Math.round(ratio) / ratio - 1) <= NEARLY_WHOLE ? Math.round(ratio) : ratio;
  if (samples >= 1) return samples;
  const least = Number(sampleSeconds.toPrecision(6));
  throw new UserError(
    `The source has a value every ${least} s, so bins of ${binSeconds} s would repeat them. Use ${least} s or more.`,
  );
}

/** Some columns of a row-major table. */
export interface Columns {
  values: Float32Array | Float64Array; // [rows, width]
  width: number;
  chosen: number[];
}

/**
 * Writes each chosen column's mean over the ticks from `from` to `to`, and NaN where it has no value there.
 * A row lasts for one tick, and one that is partly inside counts by that part.
 * @param ticks [rows] each row's tick; without them, its index
 * @param out [chosen]
 */
export function meanInto(
  out: Float64Array,
  { values, width, chosen }: Columns,
  from: number,
  to: number,
  ticks?: Float64Array,
): void {
  const [first, end] = [Math.floor(from + 1e-9), Math.ceil(to - 1e-9)].map((tick) =>
    ticks ? firstFrom(ticks, tick) : tick,
  );
  for (let column = 0; column < chosen.length; column++) {
    let [sum, weights] = [0, 0];
    for (let row = first; row < end; row++) {
      const value = values[row * width + chosen[column]];
      if (!Number.isFinite(value)) continue;
      const tick = ticks ? ticks[row] : row;
      const weight = Math.min(to, tick + 1) - Math.max(from, tick);
      sum += weight * value;
      weights += weight;
    }
    out[column] = sum / weights;
  }
}

/**
 * Bins of whole samples take them one after another, untouched: blending neighbours by a share that differs from
 * trial to trial would make some trials smoother than others.
 * @returns [rows, units] each bin's mean; NaN in rows of no run
 */
export function binSignals({ times, values }: Signals, units: number[], onto: Bins): Float64Array {
  const { runs, binSeconds, rows } = onto;
  const { seconds, ticks } = sampleClock(times);
  const samples = samplesPerBin(binSeconds, seconds);
  const columns = { values, width: values.length / times.length, chosen: units };
  const tickAt = (time: number): number => {
    const next = Math.min(firstFrom(times, time), times.length - 1);
    const nearest = next > 0 && time - times[next - 1] < times[next] - time ? next - 1 : next;
    return ticks[nearest] + 0.5 + (time - times[nearest]) / seconds;
  };
  const y = new Float64Array(rows * units.length).fill(NaN);
  for (const { start, row, bins } of runs) {
    for (let bin = 0, from = NaN; bin < bins; bin++, from += samples) {
      const due = tickAt(start + bin * binSeconds);
      // A sample on an edge belongs to the later bin.
      if (!(Math.abs(from - due) < STRAY)) from = Number.isInteger(samples) ? Math.round(due - 1e-6) : due;
      const at = (row + bin) * units.length;
      meanInto(y.subarray(at, at + units.length), columns, from, from + samples, ticks);
    }
  }
  return y;
}
