// Spike times that come in coarse steps, as when they were rounded or saved in single precision.
import { UserError } from '../../errors.ts';
import { distinct } from '../../numerics/lists.ts';
import { binsToSeconds, defaultBin } from '../selection/windows.ts';
import { evenlyOf, median, roughly, stepsOf } from '../values.ts';

/** Spike times lie at `origin` plus whole multiples of `seconds`. */
export interface TimeStep {
  seconds: number;
  origin: number;
}

/** In seconds. Sample clocks, and those of 1 ms, are finer. */
const FINEST = 0.0015;
/** A bin of this many steps or more need not hold a whole number of them. */
const MANY_STEPS = 10;
/** In steps: how far a time may lie from its place, as when it was printed with few digits. */
const SLACK = 0.05;
/** Units looked at, the spikes of each, and the least number of intervals that settles it. */
const [UNITS, SPIKES, LEAST_INTERVALS] = [100, 300, 40];

const miss = (seconds: number, step: number): number => Math.abs(seconds / step - Math.round(seconds / step));

/** Sharpens a step by ever longer distances, each of which it already places rightly. */
function sharpened(step: number, distances: Iterable<number>): number {
  let reach = 1;
  for (const distance of distances) {
    const steps = Math.round(distance / step);
    if (steps > reach && steps <= 8 * reach && miss(distance, step) < 4 * SLACK)
      [step, reach] = [distance / steps, steps];
  }
  return step;
}

/** null where the times are fine enough for any bin. Single precision is coarsest at the end, so that is looked at. */
export function findTimeStep(trains: Float64Array[]): TimeStep | null {
  const some = trains.filter((_, unit) => unit % Math.ceil(trains.length / UNITS) === 0);
  const ends = some.map((train) => [...new Set(train.subarray(-SPIKES))]);
  const intervalsOf = (times: number[]): number[] => stepsOf(times).filter((interval) => interval > 1e-7);
  const times = distinct(ends.flat()).slice(-SPIKES);
  const intervals = intervalsOf(times).sort((a, b) => a - b);
  if (intervals.length < LEAST_INTERVALS) return null;
  // A few intervals may be off the steps, between trials that were rounded each on its own.
  const shortest = intervals[Math.floor(0.03 * intervals.length)];
  for (let parts = 1; parts <= MANY_STEPS && shortest / parts >= FINEST; parts++) {
    const isShortest = (interval: number): boolean =>
      miss(interval, shortest / parts) < SLACK && interval < 1.2 * shortest && interval >= shortest;
    const rough = median(intervals.filter(isShortest)) / parts;
    const fitting = intervals.filter(
      (interval) => miss(interval, rough) < SLACK * Math.min(3, interval / rough),
    );
    if (fitting.length < 0.95 * intervals.length) continue;
    // Trains that tick like a clock were made so, and not rounded.
    const ticks = (own: number[]): boolean =>
      new Set(intervalsOf(own).map((step) => Math.round(step / rough))).size < 2;
    if (ends.every(ticks) && !some.some((train) => train.some((time, i) => time === train[i - 1])))
      return null;
    const origin = times[times.length - 1];
    const spread = some.flatMap((train) => evenlyOf(train, SPIKES));
    const distances = Float64Array.from([...times, ...spread], (time) => Math.abs(origin - time)).sort();
    const sharp = sharpened(rough, distances);
    const round = roughly(sharp, 4);
    const isRound = Math.abs(round / sharp - 1) * distances[distances.length - 1] < SLACK * sharp;
    return { seconds: isRound ? round : binsToSeconds(1, sharp), origin };
  }
  return null;
}

/** A train with its times exactly on the steps, so that those on the edges of bins all fall the same way. */
export const onSteps = (train: Float64Array, { seconds, origin }: TimeStep): Float64Array =>
  train
    .map((time) =>
      miss(time - origin, seconds) < SLACK ? origin + Math.round((time - origin) / seconds) * seconds : time,
    )
    .sort();

/** Bins that hold now more steps and now fewer have a rhythm of their own, which a model takes for states. */
export function requireWholeSteps(binSeconds: number, step: number): void {
  const steps = binSeconds / step;
  if (steps >= MANY_STEPS || (steps > 0.5 && miss(binSeconds, step) < 1e-4)) return;
  const near = [Math.floor(steps), Math.ceil(steps)].filter((count) => count > 0);
  const shown = (count: number): number => roughly(count * step, 7);
  throw new UserError(
    `The spike times come in steps of ${shown(1)} s, as when they are rounded or saved in single precision. Bins of ${binSeconds} s would hold ${steps < 1 ? 'a step or none' : 'now more steps and now fewer'}, which would pass for states. Use ${near.map(shown).join(' or ')} s, or save the times more finely.`,
  );
}

/** The bin nearest to the one wanted that suits the steps. */
export const binOnSteps = (wanted: number, step: number): number =>
  wanted / step >= MANY_STEPS ? wanted : defaultBin(step, wanted);
