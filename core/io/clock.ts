// Which unit times are in. Few files say, but neurons and trials keep to a pace that tells.
import { spikeExtent } from '../data/session/session.ts';
import { TIME_UNITS, type TimeUnit } from '../data/source/guesses.ts';
import { median, roughly, sampleOf, shareOf, stepsOf, totalLength } from '../data/values.ts';
import { unitInName } from './names.ts';
import type { Reading } from './reading.ts';

/** What a source says of its own times. */
export interface Stated {
  unit: TimeUnit;
  /** Says where, as in "NWB times are seconds." */
  why: string;
}

export interface ClockEvidence {
  /** Per unit, rising, in the file's own unit. */
  trains: Float64Array[];
  spikeUnit?: Stated;
  /** Whether `trains` only give a binned recording's extent, in seconds. */
  binned?: boolean;
  /** One time a trial. */
  anchor?: ArrayLike<number>;
  trialUnit?: Stated;
  sampleRate?: { hertz: number; why: string };
}

/** How many of each unit make a second. */
export type PerSecond = (unit: TimeUnit) => number;

export const PER_SECOND = { s: 1, ms: 1e3, us: 1e6 };
const USUAL_SAMPLE_RATE = 30_000;
const LIKELY_SAMPLE_RATES = [10_000, 20_000, 30_000, 40_000];
/** In seconds: the median time between a unit's spikes, and between trials. */
const SPIKE_INTERVAL = [0.002, 10] as const;
const TRIAL_INTERVAL = [0.1, 600] as const;
/** Samples may have fractions, as after a sorter has interpolated. That is in doubt where milliseconds would give units slower than this. */
const SLOW_INTERVAL_MS = 500;
const INTERVALS_SEEN = 20_000;

/** The unit that a column's type or name states. */
export function statedUnit({ field, inSeconds }: { field: string; inSeconds?: boolean }): Stated | undefined {
  if (inSeconds) return { unit: 's', why: `The type of "${field}" states its unit.` };
  const unit = unitInName(field);
  return unit && { unit, why: `The name "${field}" says so.` };
}

function spikePace(trains: Float64Array[]): { interval: number; whole: boolean } {
  const step = Math.ceil(totalLength(trains) / INTERVALS_SEEN);
  const intervals: number[] = [];
  for (const train of trains) {
    for (let i = 1; i < train.length; i += step)
      if (train[i] > train[i - 1]) intervals.push(train[i] - train[i - 1]);
  }
  const firsts = trains.flatMap((train) => train[0] ?? []);
  return { interval: median(intervals), whole: [...intervals, ...firsts].every(Number.isInteger) };
}

/** Asks for the sample rate only if something is in samples. */
export function perSecond(reading: Reading, sampleRate?: ClockEvidence['sampleRate']): PerSecond {
  const unknown = 'Times are in samples, and the source gives no rate. Neuropixels record about 30000.';
  const { hertz: best, why: known } = sampleRate ?? { hertz: USUAL_SAMPLE_RATE, why: unknown };
  return (unit) =>
    unit === 'samples'
      ? reading.decide('sampleRate', { known, best, settled: sampleRate !== undefined })
      : PER_SECOND[unit];
}

/** Settles both units together: a pair counts if each pace is possible, and best if the trials lie among the spikes. */
export function settleUnits(
  reading: Reading,
  evidence: ClockEvidence,
): { spikeUnit: TimeUnit; trialUnit: TimeUnit } {
  const { choices } = reading;
  const hertz = choices.sampleRate ?? evidence.sampleRate?.hertz;
  const rates = hertz ? [hertz] : LIKELY_SAMPLE_RATES;
  const per = (unit: TimeUnit, rate: number): number => (unit === 'samples' ? rate : PER_SECOND[unit]);
  const possible = (
    interval: number,
    maySample: boolean,
    [least, most]: readonly number[],
    stated?: Stated,
  ): TimeUnit[] => {
    const units = TIME_UNITS.filter((unit) => maySample || unit !== 'samples');
    const paced = units.filter((unit) =>
      rates.some((rate) => interval / per(unit, rate) >= least && interval / per(unit, rate) <= most),
    );
    // What a source states stands, unless its whole pace is that of a finer unit.
    if (stated && (stated.unit !== 's' || !(interval > 5 * most) || paced.length === 0)) return [stated.unit];
    if (stated) return [stated.unit, ...paced];
    // Beside a stated rate, milliseconds are in doubt only if the units would then fire at least once a second.
    const sampled =
      (choices.sampleRate !== undefined && (whole || interval > SLOW_INTERVAL_MS)) ||
      (hertz !== undefined && interval > PER_SECOND.ms);
    if (sampled && paced.includes('samples') && most === SPIKE_INTERVAL[1]) return ['samples'];
    return paced.length > 0 ? paced : units;
  };

  const trains = evidence.trains.filter((train) => train.length > 0);
  const [begin, end] = spikeExtent(trains);
  const { interval, whole } = spikePace(trains);
  const fractional = !whole && (interval > SLOW_INTERVAL_MS || choices.sampleRate !== undefined);
  const anchors = sampleOf(evidence.anchor ?? []).sort((a, b) => a - b);
  const spacing = median(stepsOf(anchors));
  const spikeUnits: TimeUnit[] = evidence.binned
    ? ['s']
    : choices.timeUnit
      ? [choices.timeUnit]
      : possible(interval, whole || fractional, SPIKE_INTERVAL, evidence.spikeUnit);
  const trialUnits = choices.trialTimeUnit
    ? [choices.trialTimeUnit]
    : possible(
        spacing,
        anchors.every(Number.isInteger) || (fractional && spikeUnits.includes('samples')),
        TRIAL_INTERVAL,
        evidence.trialUnit,
      );

  const pairs = spikeUnits.flatMap((spikeUnit) => trialUnits.map((trialUnit) => ({ spikeUnit, trialUnit })));
  const overlapping = (least: number): typeof pairs =>
    pairs.filter(({ spikeUnit, trialUnit }) =>
      rates.some((rate) => {
        const times = anchors.map(
          (time) => (time / per(trialUnit, rate) + (choices.trialShift ?? 0)) * per(spikeUnit, rate),
        );
        const extent = (times.at(-1) ?? NaN) - times[0];
        return (
          shareOf(times, (time) => time >= begin && time <= end) >= 0.5 && extent >= least * (end - begin)
        );
      }),
    );
  const fitting = [overlapping(0.25), overlapping(0.01)].find((some) => some.length > 0);

  const decide = (side: 'spikeUnit' | 'trialUnit', facts: string): TimeUnit => {
    const [id, stated] = [side === 'spikeUnit' ? 'timeUnit' : 'trialTimeUnit', evidence[side]] as const;
    const distinct = [...new Set((fitting ?? pairs).map((pair) => pair[side]))];
    const contradicted = stated !== undefined && distinct[0] !== stated.unit;
    const settled = distinct.length === 1 && !contradicted;
    const verdict = choices[id]
      ? ''
      : ` That fits ${distinct.length === 1 ? 'only ' : ''}${distinct.join(' or ')}${fitting ? ', with the trials among the spikes' : ''}.`;
    const known = stated && settled ? stated.why : `${stated ? `${stated.why} But: ` : ''}${facts}${verdict}`;
    return reading.decide(id, { known, options: TIME_UNITS, best: distinct[0], settled });
  };
  const pace = Number.isNaN(interval) ? '' : `, and a unit's spikes are typically ${roughly(interval)} apart`;
  const spikeUnit = evidence.binned
    ? 's'
    : decide('spikeUnit', `Spike times run from ${roughly(begin)} to ${roughly(end)}${pace}.`);
  if (anchors.length === 0) return { spikeUnit, trialUnit: evidence.trialUnit?.unit ?? spikeUnit };
  const facts = `Trials run from ${roughly(anchors[0])} to ${roughly(anchors[anchors.length - 1])}${anchors.length > 1 ? `, typically ${roughly(spacing)} apart` : ''}.`;
  return { spikeUnit, trialUnit: decide('trialUnit', facts) };
}

/** In place. Dividing gives the nearest float64 to the true time, which multiplying by an inverse does not. */
export function toSeconds(times: Float64Array, unitsPerSecond: number): Float64Array {
  if (unitsPerSecond !== 1) for (let i = 0; i < times.length; i++) times[i] /= unitsPerSecond;
  return times;
}
