// Sources that come trial by trial: their events, and the made-up clock that their trials are laid on.
import type { Trials } from '../../data/session/session.ts';
import { NONE, type TimeUnit } from '../../data/source/guesses.ts';
import { median, rangeOf, rises, roughly, sampleOf } from '../../data/values.ts';
import { PER_SECOND, toSeconds } from '../clock.ts';
import { DURATION, findNamed, isNamed, listNames, START, STOP } from '../names.ts';
import type { Reading } from '../reading.ts';
import {
  type Bound,
  BOUNDS,
  columnsWithRole,
  conditionsOf,
  decideEvents,
  freeColumns,
  isCounter,
  looksLikeEvent,
  numericNames,
  timesOf,
  type TrialTable,
  unitOf,
} from '../trials/trials.ts';

/** The least time between two trials on the made-up clock. */
const GAP_SECONDS = 10;
const BIN_NUMBER = /(^|_)(idx|bins?|index|frames?)($|_)/;
const AMOUNT =
  /contrast|coheren|angle|direction|speed|velocity|prob|size|amp|value|volume|freq|weight|score|gain|dist/;
/** The event at the origin of a source's own times, where trials start before it. */
const TIME_ZERO = 'time_zero';

export interface Extent {
  /** Seconds from a trial's zero to its start, and to the end of the longest. */
  from: number;
  to: number;
  /** How many of the source's bins or samples make a second. */
  samples?: number;
  /** The number of its first bin. */
  firstIndex: number;
  /** How many of the spike times' own unit make a second, where the source has spike times. */
  spikesPerSecond?: number;
}

function namedBound(table: TrialTable, role: Bound, names: string[], reading: Reading): string | undefined {
  const given = columnsWithRole(table, role, reading).find((name) => names.includes(name));
  return given ?? findNamed(freeColumns(table, names, reading), BOUNDS[role]);
}

/** The columns that hold times: by their roles and names or, where they lay loose beside the spikes, by their values. */
function timedColumns(table: TrialTable, { from, to, spikesPerSecond }: Extent, reading: Reading): string[] {
  const numeric = numericNames(table);
  const given = (['start', 'stop', 'event'] as const).flatMap((role) =>
    columnsWithRole(table, role, reading),
  );
  const liesInTrials = (name: string): boolean => {
    const times = sampleOf(timesOf(table, name)).map((time) => time / (spikesPerSecond ?? NaN));
    const isVaried = 2 * new Set(times).size > times.length && !isCounter(table, name);
    const isWithin = times.every((time) => time >= from && time <= to);
    return isVaried && isWithin && median(times.map(Math.abs)) > (to - from) / 20;
  };
  const timed = freeColumns(table, numeric, reading).filter(
    (name) =>
      isNamed(name, START, STOP, /_bins?$/) ||
      looksLikeEvent(name, timesOf(table, name)) ||
      (table.loose && !isNamed(name, DURATION, AMOUNT) && liesInTrials(name)),
  );
  // Trials are often cut around the first of several numbered events, which then has one value.
  const stemOf = (name: string): string => name.replace(/\d+$/, '#');
  const isSibling = (name: string): boolean =>
    /\d$/.test(name) &&
    timed.some((other) => stemOf(other) === stemOf(name)) &&
    new Set(sampleOf(timesOf(table, name))).size === 1;
  return numeric.filter((name) => given.includes(name) || timed.includes(name) || isSibling(name));
}

/** Events on the session's clock are of use only once it is known what time a trial's zero was. */
function chooseZero(
  table: TrialTable,
  absolute: string[],
  from: number,
  reading: Reading,
): string | undefined {
  const start = namedBound(table, 'start', absolute, reading);
  if (!absolute.some((name) => name !== start && !isNamed(name, STOP)) && !reading.choices.trialStart)
    return start;
  const name = reading.decide('trialStart', {
    known: `The spikes are timed within each trial, from ${roughly(from)} s, and ${listNames(absolute)} on the session's clock. The column chosen is taken as each trial's time 0.`,
    options: [...numericNames(table), NONE],
    best: start ?? NONE,
    settled: start !== undefined && from >= 0,
  });
  return name === NONE ? undefined : name;
}

/** The trials, in seconds from each one's own zero. */
export function readOwnTimes(table: TrialTable, trials: number, extent: Extent, reading: Reading): Trials {
  const numeric = numericNames(table);
  const timed = timedColumns(table, extent, reading);
  const absolute = timed.filter((name) => {
    const stated = unitOf(table, name)?.unit;
    const perSecond = stated && stated !== 'samples' ? PER_SECOND[stated] : (extent.spikesPerSecond ?? 1);
    const times = sampleOf(timesOf(table, name));
    const span = times[times.length - 1] - times[0];
    // Trials may be sorted by an event, which then rises too, but stays within them.
    const isWithin = times.every((time) => time / perSecond >= extent.from && time / perSecond <= extent.to);
    return (
      times.length > 4 &&
      rises(times) &&
      span > extent.to - extent.from &&
      !(isWithin && !isNamed(name, START))
    );
  });
  const zero = chooseZero(table, absolute, extent.from, reading);
  const origins = timesOf(table, zero);
  const usable = timed.filter((name) => name !== zero && (zero !== undefined || !absolute.includes(name)));
  const [start, stop] = (['start', 'stop'] as const).map((role) =>
    zero && extent.from < 0 && isNamed(zero, START) ? undefined : namedBound(table, role, usable, reading),
  );
  const options = numeric.filter((name) => ![zero, start, stop].includes(name));
  const best = usable.filter((name) => options.includes(name));
  const known = `Columns were taken by their names${table.loose ? ', and by values that lie within the trials' : ''}.`;
  const names = options.length === 0 ? [] : decideEvents(table, { known, options, best }, reading);

  const own = (name: string): Float64Array =>
    timesOf(table, name).map((time, trial) => (absolute.includes(name) ? time - origins[trial] : time));
  const namedUnit = (name: string): TimeUnit | undefined =>
    extent.samples && isNamed(name, BIN_NUMBER) ? 'samples' : unitOf(table, name)?.unit;
  const per = (unit: TimeUnit): number => ({ ...PER_SECOND, samples: extent.samples ?? NaN })[unit];
  const unnamed = [...names, start, stop].flatMap((name) =>
    name === undefined || namedUnit(name) ? [] : sampleOf(own(name)),
  );
  let unit: TimeUnit = 's';
  if (unnamed.some((time) => time !== 0)) {
    const all: TimeUnit[] =
      extent.samples && extent.samples !== 1e3 ? ['s', 'ms', 'us', 'samples'] : ['s', 'ms', 'us'];
    const typical = median(unnamed.map(Math.abs).filter((time) => time > 0));
    const reach = Math.max(-extent.from, extent.to);
    const fitting = all.filter(
      (option) =>
        (option !== 'samples' || unnamed.every(Number.isInteger)) &&
        typical / per(option) <= 3 * reach &&
        typical / per(option) >= reach / 200,
    );
    const [least, most] = rangeOf([unnamed]).map((time) => roughly(time));
    unit = reading.decide('trialTimeUnit', {
      known: `Times in a trial run from ${least} to ${most}, and trials last up to ${roughly(extent.to - extent.from)} s.${fitting.length > 0 ? ` That fits ${fitting.join(' or ')}.` : ''}${all.includes('samples') ? ` Samples are the source's own, numbered from ${extent.firstIndex}.` : ''}`,
      options: all,
      best: fitting[0] ?? 's',
      settled: fitting.length === 1,
    });
  }
  const seconds = (name: string | undefined): Float64Array => {
    if (name === undefined) return new Float64Array(trials).fill(NaN);
    const used = namedUnit(name) ?? unit;
    const times = toSeconds(own(name), per(used));
    const isBin = used === 'samples' && !absolute.includes(name);
    return isBin ? times.map((time) => time - extent.firstIndex / per(used) + extent.from) : times;
  };
  return {
    start: seconds(start),
    stop: seconds(stop),
    events: names.map((name) => ({ name, times: seconds(name) })),
    conditions: conditionsOf(table, { start: [zero, start], stop, events: names }, reading),
  };
}

/**
 * Lays trials one after another, each starting on a whole multiple of `grid` seconds.
 * @param from [trials] seconds from each trial's zero to its start, and `to` to its end
 */
export function layOut(from: number[], to: number[], { events, conditions }: Trials, grid: number): Trials {
  const gap = to.reduce((most, end, trial) => Math.max(most, end - from[trial]), GAP_SECONDS);
  const start = Float64Array.from(from, (_, trial) => trial * Math.ceil((2 * gap) / grid) * grid);
  const zeros = start.map((time, trial) => time - from[trial]);
  const ownZero = from.some((time) => time < 0) ? [{ name: TIME_ZERO, times: zeros }] : [];
  const placed = events.map(({ name, times }) => ({ name, times: times.map((time, i) => time + zeros[i]) }));
  const stop = zeros.map((zero, trial) => zero + to[trial]);
  return { start, stop, events: [...ownZero, ...placed], conditions };
}
