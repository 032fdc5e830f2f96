// From a table with a row a trial to its bounds, events and conditions.
import type { TrialCondition, Trials } from '../../data/session/session.ts';
import { NONE, type TimeUnit } from '../../data/source/guesses.ts';
import type { Role } from '../../data/source/inventory.ts';
import { median, rises, sampleOf, shareOf, stepsOf } from '../../data/values.ts';
import { type PerSecond, type Stated, statedUnit, toSeconds } from '../clock.ts';
import { cellsOf, type Column, isNumeric, numbersOf, type Table } from '../containers/table.ts';
import type { Variable } from '../containers/variables.ts';
import type { Named } from '../inventory.ts';
import {
  DURATION,
  EVENT,
  isNamed,
  listNames,
  PERHAPS_EVENT,
  START,
  STOP,
  TIME,
  TRIAL_ID,
  unitInName,
} from '../names.ts';
import type { Reading } from '../reading.ts';

type Item = Named & { inSeconds?: boolean };

export interface TrialTable {
  /** What the inventory calls the table. Its columns are listed there as `name.column`, with their roles. */
  name?: string;
  columns: Table;
  /** The variable behind a column, where that is not `name.column`. */
  items?: Map<string, Item>;
  /** Its pandas index, which may hold the trials' ids. */
  index?: Variable;
  /** Whether its columns lay loose beside spikes that are timed within each trial, so that they may be such times. */
  loose?: boolean;
  unit?: Stated;
  /** Where the format says which columns bound a trial. */
  bounds?: { start: string; stop: string; why: string };
  /** Where the format says which columns are events, all on the session's clock. */
  events?: { names: string[]; why: string };
}

/** Columns, by name. */
export interface Bounds {
  start: string | undefined;
  stop: string | undefined;
  /** The start, or else the first event that rises from trial to trial. */
  anchor: string | undefined;
}

/** A relative event lies within this many trials' lengths of its trial's start. */
const NEAR_TRIALS = 3;
const ONSET = /onset|_on(_times?)?$/;

/** What a trial's bounds are called. */
export const BOUNDS = { start: START, stop: STOP };
export type Bound = keyof typeof BOUNDS;

export const rowsOf = ({ columns }: TrialTable): number => [...columns.values()][0]?.length ?? 0;

export const itemOf = ({ name, items }: TrialTable, column: string): Item =>
  items?.get(column) ?? { name: name ? `${name}.${column}` : column, field: column };

/** The unit that a column's type or name states. */
export const unitOf = (table: TrialTable, column: string | undefined): Stated | undefined =>
  column === undefined
    ? undefined
    : statedUnit({ field: column, inSeconds: itemOf(table, column).inSeconds });

/** The columns that the user gave a role. */
export const columnsWithRole = (table: TrialTable, role: Role, { inventory }: Reading): string[] =>
  [...table.columns.keys()].filter((column) => inventory.roleOf(itemOf(table, column)) === role);

/** Those of `names` that the user gave no role. */
export const freeColumns = (table: TrialTable, names: string[], { inventory }: Reading): string[] =>
  names.filter((column) => !inventory.roleOf(itemOf(table, column)));

/** Records the guess of which columns are events. A column's role counts before the answer to it. */
export function decideEvents(
  table: TrialTable,
  evidence: { known: string; options: string[]; best: string[] },
  reading: Reading,
): string[] {
  const given = columnsWithRole(table, 'event', reading).filter((name) => evidence.options.includes(name));
  const withRoles = (names: string[]): string[] =>
    [...new Set([...names, ...given])].filter(
      (name) => given.includes(name) || freeColumns(table, [name], reading).length > 0,
    );
  const { choices } = reading;
  choices.events &&= withRoles(choices.events);
  return reading.decide('events', { ...evidence, best: withRoles(evidence.best) });
}

export const numericNames = ({ columns }: TrialTable): string[] =>
  [...columns].filter(([, column]) => isNumeric(column)).map(([name]) => name);

/** A copy, with NaN for what is missing. All NaN for no column. */
export function timesOf(table: TrialTable, name: string | undefined): Float64Array {
  const column = name === undefined ? undefined : table.columns.get(name);
  if (!column) return new Float64Array(rowsOf(table)).fill(NaN);
  return Float64Array.from(numbersOf(column, `The trials' ${name}`), (time) =>
    Number.isFinite(time) ? time : NaN,
  );
}

/** Without rounding noise: a rig's 1 − 0.8 must be the same condition as its 0.2. */
function conditionValues(column: Column): TrialCondition['values'] {
  const digits = column instanceof Float32Array ? 7 : 12;
  return cellsOf(column).map((cell) =>
    typeof cell === 'number' && !Number.isInteger(cell) ? Number(cell.toPrecision(digits)) : cell,
  );
}

/** Accounts for every column. Those that are neither a bound nor an event are conditions. */
export function conditionsOf(
  table: TrialTable,
  times: { start: (string | undefined)[]; stop: string | undefined; events: string[] },
  { inventory }: Reading,
): TrialCondition[] {
  return [...table.columns].flatMap(([name, column]) => {
    const item = itemOf(table, name);
    const timeRole = times.start.includes(name)
      ? 'start'
      : name === times.stop
        ? 'stop'
        : times.events.includes(name) && 'event';
    const isId = inventory.withRole('trial', [item], TRIAL_ID).length > 0;
    if (!inventory.has(item.name)) inventory.found(item, [column.length]);
    if (timeRole === 'stop' && times.start.some((start) => start && itemOf(table, start) === item))
      inventory.use(item, 'start', 'It holds the ends too.');
    else inventory.use(item, timeRole || (isId ? 'trial' : 'condition'));
    return timeRole ? [] : [{ name, values: conditionValues(column) }];
  });
}

/** Whether a column's name is an event's. Flags such as laser_on, and labels such as stim, are none. */
export function looksLikeEvent(name: string, values: ArrayLike<number>): boolean {
  if (isNamed(name, DURATION)) return false;
  const known = sampleOf(values);
  if (known.length > 0 && known.every((value) => value === 0 || value === 1) && !/times?$/i.test(name))
    return false;
  if (isNamed(name, EVENT, TIME) || unitInName(name)) return true;
  return isNamed(name, PERHAPS_EVENT) && new Set(known).size > Math.max(4, known.length / 2);
}

/** Whether a column merely numbers the trials. */
export const isCounter = (table: TrialTable, name: string): boolean =>
  isNamed(name, TRIAL_ID) || stepsOf(sampleOf(timesOf(table, name))).every((step) => step === 1);

export function findBounds(table: TrialTable, reading: Reading): Bounds {
  const numeric = numericNames(table);
  const bound = (role: Bound): string | undefined => {
    const [id, stated] = [role === 'start' ? 'trialStart' : 'trialStop', table.bounds?.[role]] as const;
    const [given] = columnsWithRole(table, role, reading);
    if (given) reading.answer(id, given);
    const named = freeColumns(table, [...table.columns.keys()], reading).filter((name) =>
      stated ? name === stated : isNamed(name, BOUNDS[role]),
    );
    // A table may have both a start and a stimulus "onset".
    const plain = named.filter((name) => !/onset|offset/i.test(name));
    const best = plain.length > 0 ? plain : named;
    const name = reading.decide(id, {
      known:
        best.length === 0
          ? 'No column is named so.'
          : (table.bounds?.why ?? `It is named so: ${listNames(best)}.`),
      options: [...numeric, NONE],
      best: best[0] ?? NONE,
      settled: best.length <= 1,
    });
    return name === NONE ? undefined : name;
  };
  const [start, stop] = [bound('start'), bound('stop')];
  const events = (reading.choices.events ?? table.events?.names)?.filter((name) => numeric.includes(name));
  const free = freeColumns(table, numeric, reading);
  const timed = [
    ...(events ?? free.filter((name) => looksLikeEvent(name, timesOf(table, name)))),
    ...columnsWithRole(table, 'event', reading).filter((name) => numeric.includes(name)),
  ];
  const rising = (names: string[]): string | undefined => names.find((name) => rises(timesOf(table, name)));
  // Whole numbers in small steps are ids, though some may be skipped.
  const mayBeTimes = (name: string): boolean => {
    const values = sampleOf(timesOf(table, name));
    return name !== stop && (!values.every(Number.isInteger) || median(stepsOf(values)) >= 100);
  };
  const unnamed = events ? [] : free.filter(mayBeTimes);
  return { start, stop, anchor: start ?? rising(timed) ?? timed[0] ?? rising(unnamed) };
}

/** Trials for spikes on the session's clock. A column whose name ends in a unit is in that unit. */
export function readTrials(
  table: TrialTable,
  bounds: Bounds,
  unit: TimeUnit,
  per: PerSecond,
  reading: Reading,
): Trials {
  const seconds = (name: string | undefined): Float64Array => {
    const own = reading.choices.trialTimeUnit ? undefined : unitOf(table, name)?.unit;
    return toSeconds(timesOf(table, name), name === undefined ? 1 : per(own ?? unit));
  };
  const [start, stop, anchor] = [bounds.start, bounds.stop, bounds.anchor].map(seconds);
  const spacing = median(stepsOf(sampleOf(anchor).sort((a, b) => a - b)));
  const length =
    Math.max(spacing || 0, median(sampleOf(stop.map((time, trial) => time - start[trial]))) || 0) || Infinity;
  const share = (times: Float64Array, test: (time: number, trial: number) => boolean): number =>
    shareOf(
      [...times.keys()].filter((trial) => Number.isFinite(times[trial] + anchor[trial])),
      (trial) => test(times[trial], trial),
    );
  const inOwnTrial = (times: Float64Array): boolean =>
    share(
      times,
      (time, trial) =>
        time >= anchor[trial] - length && time <= (stop[trial] || anchor[trial] + 9 * length) + length,
    ) >= 0.8;
  const isSmall = (times: Float64Array): boolean =>
    share(times, (time) => Math.abs(time) <= NEAR_TRIALS * length) >= 0.9;
  const keepsStep = (times: Float64Array): boolean =>
    inOwnTrial(times) && (!isSmall(times) || share(times, (time, trial) => time >= anchor[trial]) >= 0.9);
  const fitsTrial = (times: Float64Array): boolean =>
    share(times, (time) => time >= 0 && time <= length) >= 0.9;

  const options = numericNames(table).filter((name) => name !== bounds.start && name !== bounds.stop);
  const columns = options.map((name) => {
    const raw = timesOf(table, name);
    const named = looksLikeEvent(name, raw) || itemOf(table, name).inSeconds === true;
    const timed =
      named ||
      reading.choices.events?.includes(name) ||
      columnsWithRole(table, 'event', reading).includes(name);
    // Scaling a condition such as n_samples must not ask for a sample rate.
    let times = timed ? seconds(name) : toSeconds(raw, bounds.anchor ? per(unit) : 1);
    // Rigs often log events in milliseconds, beside bounds in seconds.
    const scaled = times.map((time) => time / 1000);
    const inMs =
      timed &&
      unit === 's' &&
      !unitOf(table, name) &&
      !isSmall(times) &&
      !keepsStep(times) &&
      (keepsStep(scaled) || (fitsTrial(scaled) && !rises(times)));
    if (inMs) times = scaled;
    const known = sampleOf(times);
    const [small, follows] = [isSmall(times), keepsStep(times)];
    const onSession = named
      ? follows || known.length === 0 || (!small && rises(times))
      : follows && !small && known.length >= 5 && !isCounter(table, name);
    return { name, times, named, inMs, onSession, relative: !follows && small && bounds.start !== undefined };
  });
  // Beside events on the session's clock, a small "time" is a duration, though an onset never is.
  const absolute = columns.filter(({ onSession, times }) => onSession && times.some(Number.isFinite));
  const found = columns.filter(
    (column) =>
      column.onSession ||
      (column.named && column.relative && (absolute.length === 0 || isNamed(column.name, ONSET))),
  );
  const doubtful = [...table.columns.keys()].filter(
    (name) =>
      isNamed(name, EVENT) &&
      /time|onset/i.test(name) &&
      ![bounds.start, bounds.stop, ...found.map((column) => column.name)].includes(name),
  );
  const known =
    table.events?.why ??
    `Columns were taken by their names, and by times that keep step with the trials.${doubtful.length > 0 ? ` These hold text or do not keep step, and were left as conditions: ${listNames(doubtful)}.` : ''}`;
  const best = table.events?.names.filter((name) => options.includes(name)) ?? found.map(({ name }) => name);
  const names = decideEvents(table, { known, options, best }, reading);

  const events = columns.filter(({ name }) => names.includes(name));
  for (const { name } of events.filter(({ inMs }) => inMs))
    reading.notes.push(`${name} was read as milliseconds: as seconds, it would miss its trials.`);
  const relative = events.filter((event) => event.relative && !table.events);
  if (events.length > 0 && bounds.start !== undefined) {
    const clock = reading.decide('eventClock', {
      known:
        relative.length > 0
          ? `${listNames(relative.map(({ name }) => name))}: as times on the session's clock, these would miss their trials. They stay as small as a trial is long, so they count from ${bounds.start}.`
          : "The events keep step with their trials' starts.",
      options: ['session', 'trial'],
      best: relative.length > 0 ? 'trial' : 'session',
    });
    const fromStart = clock === 'session' ? [] : relative.length > 0 ? relative : events;
    for (const event of fromStart) event.times = event.times.map((time, trial) => time + start[trial]);
  }
  const shift = reading.decide('trialShift', {
    known: "The trials are taken to be on the spikes' clock. If their times are 25 s too late, give -25.",
    best: 0,
  });
  const shifted = (times: Float64Array): Float64Array =>
    shift === 0 ? times : times.map((time) => time + shift);
  return {
    start: shifted(start),
    stop: shifted(stop),
    events: events.map(({ name, times }) => ({ name, times: shifted(times) })),
    conditions: conditionsOf(table, { start: [bounds.start], stop: bounds.stop, events: names }, reading),
  };
}
