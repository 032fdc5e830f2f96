// A clock that starts again, as when two recordings are put end to end. Their times then lie over each other.
import { UserError } from '../../errors.ts';
import { sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { greatest, median, roughly, stepsOf } from '../values.ts';
import type { Trials } from './session.ts';
import { intersect, type Span, totalSeconds, unite } from './spans.ts';

/** Trials that go back more often than this are simply in no order, and so are spikes of which this share does. */
const [MOST_RESTARTS, MOST_FALLING] = [20, 0.25];
/** The fewest spikes and trials that show anything. */
const [LEAST_SPIKES, LEAST_TRIALS] = [20, 3];

/** How many are looked at. */
const UNITS = 50;

const ADVICE = 'Save each recording apart, or add to the later times the length of what came before.';
const shown = (time: number): number => roughly(time, 4);

/** The indices at which times fall back by over half of the way that they had come. */
function restartsIn(times: ArrayLike<number>): number[] {
  const restarts: number[] = [];
  for (let i = 1, begin = times[0]; i < times.length; i++) {
    if (!(times[i] < (begin + times[i - 1]) / 2)) continue;
    restarts.push(i);
    begin = times[i];
  }
  return restarts;
}

function isOrdered(train: Float64Array): boolean {
  let falls = 0;
  for (let i = 1; i < train.length; i++) if (train[i] < train[i - 1]) falls++;
  return falls < MOST_FALLING * train.length;
}

/** Whether a train runs twice through the same time. Trials that are stored out of order do not. */
function runsTwice(train: Float64Array): boolean {
  const restarts = restartsIn(train);
  if (restarts.length === 0) return false;
  const edges = [0, ...restarts, train.length];
  const runs = edges.slice(1).map((end, run) => train.subarray(edges[run], end));
  // Each run's time is that between its close spikes: runs that take turns, as conditions do, have long waits.
  const covered = runs.map((run) => {
    const pairs = Array.from(run.subarray(1), (time, i): Span => [run[i], time]);
    const usual = median(stepsOf(run));
    return unite(pairs.filter(([from, to]) => to - from <= 3 * usual));
  });
  const seconds = covered.map(totalSeconds);
  return sum(seconds) - totalSeconds(unite(covered.flat())) > 0.25 * (sum(seconds) - greatest(seconds));
}

/**
 * Refuses trains of which nearly all run twice through the same time. A few may, where clusters were merged.
 * @param trains on the session's clock, in the source's own order
 */
export function requireOneClock(trains: Float64Array[], name: string): void {
  const telling = trains
    .filter(({ length }) => length >= LEAST_SPIKES)
    .slice(0, UNITS)
    .filter(isOrdered);
  const twice = telling.filter(runsTwice);
  if (twice.length < Math.max(2, 0.8 * telling.length)) return;
  const [at] = restartsIn(twice[0]);
  throw new UserError(
    `The spike times in ${name} go back, from ${shown(twice[0][at - 1])} to ${shown(twice[0][at])}, and run through the same time again. The clock seems to restart, as when recordings are put end to end, and they would lie over each other. ${ADVICE} If the times count from each trial's start, name the column of trials (--roles NAME=trial).`,
  );
}

/** Why the trials cannot be on one clock; null if they can. A table that is sorted by condition goes back too, but its trials stay apart. */
export function trialRestart({ start, stop, events }: Trials): string | null {
  const columns = [start, stop, ...events.map(({ times }) => times)];
  const anchors = columns.find((times) => 2 * times.filter(Number.isFinite).length > times.length) ?? start;
  const rows = range(anchors.length).filter((row) => Number.isFinite(anchors[row]));
  const times = rows.map((row) => anchors[row]);
  const restarts = restartsIn(times);
  if (
    restarts.length === 0 ||
    restarts.length > MOST_RESTARTS ||
    times.length < LEAST_TRIALS * (restarts.length + 1)
  )
    return null;
  const spacing = median(stepsOf(times).filter((step) => step > 0));
  const least = spacing / (2 * (restarts.length + 1));
  const spans = rows.map((row): Span => [
    anchors[row],
    stop[row] > anchors[row] ? stop[row] : anchors[row] + least,
  ]);
  const edges = [0, ...restarts, spans.length];
  const runs = edges.slice(1).map((end, run) => spans.slice(edges[run], end));
  // Trials that overlap their own neighbours may overlap any others.
  if (runs.some((run) => totalSeconds(unite(run)) < 0.9 * totalSeconds(run))) return null;
  const at = runs.findIndex((run, i) => {
    const [own, earlier] = [run, runs.slice(0, i).flat()].map(unite);
    return (
      i > 0 &&
      totalSeconds(intersect(own, earlier)) > 0.15 * Math.min(totalSeconds(own), totalSeconds(earlier))
    );
  });
  if (at < 0) return null;
  const row = edges[at];
  return `The trials' times go back at trial ${rows[row] + 1}, from ${shown(times[row - 1])} to ${shown(times[row])} s, and the later trials lie over the earlier ones. The clock seems to restart, as when recordings are put end to end. ${ADVICE}`;
}
