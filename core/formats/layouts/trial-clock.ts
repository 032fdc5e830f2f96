// Sources that come trial by trial: their events, and the made-up clock that their trials are laid on.
import { NONE, type TimeUnit } from '../../data/guesses.ts';
import type { TrialEvent, Trials } from '../../data/session.ts';
import { median } from '../../data/windows.ts';
import { UserError } from '../../errors.ts';
import { PER_SECOND, toSeconds } from '../clock.ts';
import { findNamed, isNamed, listNames, START, STOP, TRIAL_ID, unitInName } from '../names.ts';
import { type Reading, roughly } from '../reading.ts';
import { rangeOf, rises, sampleOf } from '../samples.ts';
import { cellsOf, type Column, type Table } from '../table.ts';
import { conditionsOf, looksLikeEvent, numericNames, rowsOf, timesOf, type TrialTable } from '../trials.ts';

/** The least time between two trials on the made-up clock. */
const GAP_SECONDS = 10;
const BIN_NUMBER = /(^|_)(idx|bins?|index|frames?)($|_)/;
/** The event at the origin of a source's own times, where trials start before it. */
const TIME_ZERO = 'time_zero';

/** In seconds from each trial's own zero. */
export interface OwnTimes {
  events: TrialEvent[];
  conditions: Trials['conditions'];
  /** NaN where the table does not say. */
  start: Float64Array;
  stop: Float64Array;
}

export interface Extent {
  /** Seconds from a trial's zero to its start, and to the end of the longest. */
  from: number;
  to: number;
  /** How many of the source's bins or samples make a second. */
  samples?: number;
  /** The number of its first bin. */
  firstIndex: number;
}

/** The table's rows for the spikes' trials, by id where both have ids, with what the spikes' own table adds. */
export function matchRows(table: TrialTable | null, own: Table | undefined, trials: number): TrialTable {
  if (!table) return { columns: own ?? new Map() };
  const key = findNamed([...table.columns.keys()], String, TRIAL_ID);
  const [[, ids] = [], ...more] = own ?? [];
  // Where trials are numbered anew in each condition, the other columns that both have tell them apart.
  const shared =
    ids && new Set(cellsOf(ids)).size < trials ? more.filter(([name]) => table.columns.has(name)) : [];
  const keysOf = (columns: (Column | undefined)[]): string[] =>
    Array.from(columns[0] ?? [], (_, row) => JSON.stringify(columns.map((column) => column?.[row])));
  const keys =
    ids && key !== undefined
      ? keysOf([key, ...shared.map(([name]) => name)].map((name) => table.columns.get(name)))
      : undefined;
  const rows = keys && keysOf([ids, ...shared.map(([, column]) => column)]).map((id) => keys.indexOf(id));
  if (rows ? rows.includes(-1) || new Set(rows).size < trials : rowsOf(table) !== trials) {
    throw new UserError(
      `The spikes have ${trials} trials, which do not match the ${rowsOf(table)} rows of the table of trials. Give both a column "trial" with the same numbers, or choose another table.`,
    );
  }
  const columns = [...table.columns].map(
    ([name, column]) => [name, rows?.map((row) => column[row]) ?? column] as const,
  );
  return { columns: new Map([...(own ?? []), ...columns]) };
}

/** Events on the session's clock are of use only once it is known what time a trial's zero was. */
function chooseZero(
  table: TrialTable,
  absolute: string[],
  { from }: Extent,
  reading: Reading,
): string | undefined {
  const start = findNamed(absolute, String, START);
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

export function readOwnTimes(table: TrialTable, trials: number, extent: Extent, reading: Reading): OwnTimes {
  const none = (): Float64Array => new Float64Array(trials).fill(NaN);
  const numeric = numericNames(table);
  const timed = numeric.filter(
    (name) =>
      [START, STOP, /_bins?$/].some((pattern) => isNamed(name, pattern)) ||
      looksLikeEvent(name, timesOf(table, name)),
  );
  const absolute = timed.filter((name) => {
    const times = sampleOf(timesOf(table, name));
    return times.length > 4 && rises(times) && times[times.length - 1] - times[0] > extent.to - extent.from;
  });
  const zero = chooseZero(table, absolute, extent, reading);
  const origins = timesOf(table, zero);
  const usable = timed.filter((name) => name !== zero && (zero !== undefined || !absolute.includes(name)));
  const [start, stop] = [START, STOP].map((pattern) =>
    zero && extent.from < 0 && isNamed(zero, START) ? undefined : findNamed(usable, String, pattern),
  );
  const options = numeric.filter((name) => ![zero, start, stop].includes(name));
  const best = usable.filter((name) => options.includes(name));
  const names =
    options.length === 0
      ? []
      : reading.decide('events', {
          known: 'Columns were taken by their names.',
          options,
          best,
          settled: true,
        });

  const own = (name: string): Float64Array =>
    timesOf(table, name).map((time, trial) => (absolute.includes(name) ? time - origins[trial] : time));
  const namedUnit = (name: string): TimeUnit | undefined =>
    extent.samples && isNamed(name, BIN_NUMBER) ? 'samples' : unitInName(name);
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
    const [least, most] = rangeOf([unnamed]).map(roughly);
    unit = reading.decide('trialTimeUnit', {
      known: `Times in a trial run from ${least} to ${most}, and trials last up to ${roughly(extent.to - extent.from)} s.${fitting.length > 0 ? ` That fits ${fitting.join(' or ')}.` : ''}${all.includes('samples') ? ` Samples are the source's own, numbered from ${extent.firstIndex}.` : ''}`,
      options: all,
      best: fitting[0] ?? 's',
      settled: fitting.length === 1,
    });
  }
  const seconds = (name: string | undefined): Float64Array => {
    if (name === undefined) return none();
    const used = namedUnit(name) ?? unit;
    const times = toSeconds(own(name), per(used));
    const isBin = used === 'samples' && !absolute.includes(name);
    return isBin ? times.map((time) => time - extent.firstIndex / per(used) + extent.from) : times;
  };
  return {
    start: seconds(start),
    stop: seconds(stop),
    events: names.map((name) => ({ name, times: seconds(name) })),
    conditions: conditionsOf(table, [zero, start, stop, ...names]),
  };
}

/**
 * Lays trials one after another, each starting on a whole multiple of `grid` seconds.
 * @param from [trials] seconds from each trial's zero to its start, and `to` to its end
 */
export function layOut(from: number[], to: number[], { events, conditions }: OwnTimes, grid: number): Trials {
  const gap = to.reduce((most, end, trial) => Math.max(most, end - from[trial]), GAP_SECONDS);
  const start = Float64Array.from(from, (_, trial) => trial * Math.ceil((2 * gap) / grid) * grid);
  const zeros = start.map((time, trial) => time - from[trial]);
  const place = ({ name, times }: TrialEvent): TrialEvent => ({
    name,
    times: times.map((time, trial) => time + zeros[trial]),
  });
  return {
    start,
    stop: zeros.map((zero, trial) => zero + to[trial]),
    events: [
      ...(from.some((time) => time < 0) ? [{ name: TIME_ZERO, times: zeros }] : []),
      ...events.map(place),
    ],
    conditions,
  };
}
