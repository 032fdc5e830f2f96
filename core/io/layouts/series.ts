// What lies on the spikes' clock among the variables that nothing else took: behaviour, repeated events and labelled intervals.
import {
  type RepeatedEvent,
  runsOfLabels,
  type SessionMarks,
  tidyIntervals,
} from '../../data/session/marks.ts';
import type { BehaviourSeries } from '../../data/session/session.ts';
import { rangeOf, rises, sideBySide } from '../../data/values.ts';
import { groupBy } from '../../numerics/lists.ts';
import type { Beside, Pace, Parts } from '../assemble.ts';
import { makeSeries, MAX_COLUMNS, MAX_VALUES } from '../behaviour.ts';
import { PER_SECOND, statedUnit, toSeconds } from '../clock.ts';
import { type NdArray, type Numbers, sizeOf, toRowMajor } from '../containers/npy.ts';
import {
  cellsIn,
  hasTwoColumns,
  holdsNumbers,
  isVector,
  type Numeric,
  rowMajor,
  sidesOf,
  type Value,
  type Variable,
} from '../containers/variables.ts';
import {
  DURATION,
  EVENT,
  isNamed,
  listNames,
  PERHAPS_EVENT,
  SPIKES,
  START,
  STOP,
  TIME,
  UNITS,
} from '../names.ts';
import type { Reading } from '../reading.ts';
import { admit, isIndex, plays } from '../roles.ts';
import { EVENT_LABEL } from '../trials/trial-columns.ts';
import { cleanTrain } from '../units/spike-trains.ts';
import { rowCount, tablesAmong } from './trial-tables.ts';

const TIME_ENDING = /[_ .]?(t|ts|times?|timestamps?)$/i;
const MIN_SAMPLES = 10;

/** As [samples, columns], whichever way it was stored. null where it has no axis of that many samples. */
export function asSamples(value: Value, samples: number): NdArray<Numbers> | null {
  const size = sizeOf(value.shape);
  const width = size / samples;
  if (value.kind !== 'numbers' || value.shape.length > 2 || !value.shape.includes(samples)) return null;
  if (width < 1 || width > MAX_COLUMNS || size > MAX_VALUES) return null;
  const shape = [samples, width];
  return { data: value.shape[0] === samples ? rowMajor(value) : toRowMajor(rowMajor(value), shape), shape };
}

/** How many of a vector's times make a second: by the unit that it states, or else by the one that brings its last nearest to the end. */
function scaleOf(clock: Numeric, { scales, end }: Pace, reading: Reading): number {
  const last = rangeOf([clock.value.stored()])[1];
  const misfit = (scale: number): number => Math.abs(Math.log(last / scale / end));
  const stated = statedUnit(clock)?.unit;
  const scale =
    stated && stated !== 'samples'
      ? PER_SECOND[stated]
      : [1, 1000, ...scales].reduce((best, other) => (misfit(other) < misfit(best) ? other : best));
  if (scale !== 1)
    reading.notes.push(`${clock.name} was divided by ${scale} to give seconds, like the spikes'.`);
  return scale;
}

/** Behaviour is a vector of times, with arrays of as many rows beside it. */
function findSeries(found: Variable[], pace: Pace, reading: Reading): BehaviourSeries[] {
  const { inventory } = reading;
  const variables = admit(found, reading).filter((item) => !isIndex(item) && !inventory.isUsed(item));
  const byGroup = groupBy(variables, ({ group }) => group);
  return variables.filter(holdsNumbers).flatMap((clock) => {
    const samples = sizeOf(clock.value.shape);
    const bare = plays(clock, 'time', TIME);
    if (!(bare || plays(clock, 'time', /_(t|ts|times?|timestamps?)$/)) || !isVector(clock.value)) return [];
    const prefix = bare ? '' : clock.field.replace(TIME_ENDING, '');
    const beside = (byGroup.get(clock.group) ?? []).filter(
      (item) =>
        item !== clock &&
        item.value.shape.includes(samples) &&
        (item.role ? item.role === 'behaviour' : item.field.startsWith(prefix) && !isNamed(item.field, TIME)),
    );
    const given = clock.role !== undefined || beside.some(({ role }) => role);
    const members = beside.filter(holdsNumbers);
    if (members.length === 0 || (samples < MIN_SAMPLES && !given)) return [];
    const problem =
      samples > MAX_VALUES
        ? `It has over ${MAX_VALUES} samples, which is the limit.`
        : !given &&
          !rises(clock.value.stored()) &&
          `${clock.name} does not rise, as the times of samples do.`;
    if (problem) {
      inventory.skip([clock, ...beside], problem);
      return [];
    }
    const texts = beside.filter(({ value }) => value.kind === 'text');
    inventory.skip(texts, 'It holds text, so it is no behaviour.');
    if (texts.length > 0)
      reading.notes.push(
        `These hold text, and were not read as behaviour: ${listNames(texts.map(({ name }) => name))}.`,
      );

    const times = toSeconds(new Float64Array(clock.value.stored()), scaleOf(clock, pace, reading));
    const vectors = members.filter(({ value }) => isVector(value));
    const together = vectors.length <= MAX_COLUMNS && (clock.group || prefix) ? vectors : [];
    inventory.use(clock, 'time');
    inventory.use(together, 'behaviour');
    const apart = members.flatMap((member) => {
      if (together.includes(member)) return [];
      const array = asSamples(member.value, samples);
      if (array) inventory.use(member, 'behaviour');
      else inventory.skip(member, `It is too large for behaviour, which has up to ${MAX_COLUMNS} columns.`);
      return array ? [makeSeries(member.name, times, array)] : [];
    });
    if (together.length === 0) return apart;
    const name = [clock.group, prefix].filter(Boolean).join('.');
    const columns = together.map(({ field }) => field);
    const parts = together.map(({ value }) => value.stored());
    const array = { data: sideBySide(parts, samples), shape: [samples, parts.length] };
    return [makeSeries(name, times, array, null, columns), ...apart];
  });
}

const LABEL = /(^|_)(labels?|stages?|states?|names?|types?|tags?|behaviou?rs?|bouts?|epochs?)$/;
const INTERVALS = /intervals$|(^|_)(bouts|epochs|periods|ripples|spindles)$|state$/;
const MAX_KINDS = 200;

const isStages = ({ role, field }: Variable): boolean =>
  role === 'label' || isNamed(field, /(stage|state)s?$/);

/** Call it after `findSeries`. */
export function findMarks(found: Variable[], pace: Pace, reading: Reading): SessionMarks & Beside {
  const { inventory } = reading;
  const all = admit(found, reading).filter((item) => !isIndex(item));
  const marks: SessionMarks & { chosen: RepeatedEvent[] } = { repeatedEvents: [], intervals: [], chosen: [] };
  const secondsOf = (item: Numeric, scale = scaleOf(item, pace, reading)): Float64Array =>
    toSeconds(new Float64Array(item.value.stored()), scale);

  const addIntervals = (name: string, start: Float64Array, stop: Float64Array, label?: Variable): void => {
    const labels = label ? cellsIn(label).map((cell) => String(cell ?? '')) : Array.from(start, () => name);
    if (label) inventory.use(label, 'label');
    marks.intervals.push(tidyIntervals({ name, start, stop, labels }));
  };

  const addEvents = (item: Numeric, label?: Variable): void => {
    const times = secondsOf(item);
    const cells = label ? cellsIn(label) : [];
    const kinds = groupBy([...times.keys()], (row) =>
      label ? cells[row] : (isNamed(item.field, TIME) && item.group) || item.field,
    );
    if (kinds.size > MAX_KINDS) return inventory.skip(item, `It has over ${MAX_KINDS} kinds of event.`);
    inventory.use(item, item.role ?? 'event', 'It may happen any number of times.');
    if (label) inventory.use(label, label.role ?? 'other', 'It names the event of each row.');
    for (const [kind, rows] of kinds) {
      if (kind === null || kind === '') continue;
      const isTaken = marks.repeatedEvents.some(({ name }) => name === String(kind));
      const event: RepeatedEvent = {
        name: isTaken ? `${item.name} ${kind}` : String(kind),
        times: cleanTrain(Float64Array.from(rows, (row) => times[row])),
      };
      marks.repeatedEvents.push(event);
      if (item.role) marks.chosen.push(event);
    }
  };

  for (const table of tablesAmong(all)) {
    const { group } = table[0];
    const free = table.filter((item) => !inventory.isUsed(item));
    const numeric = free.filter(holdsNumbers);
    const [start] = inventory.withRole('start', numeric, START, /_(start|begin|onset)s?(_times?)?$/);
    const [stop] = inventory.withRole('stop', numeric, STOP, /_(stop|end|offset)s?(_times?)?$/);
    const length = numeric.find((item) => !item.role && isNamed(item.field, /^(duration|dur|length)$/));
    const [label] = inventory.withRole('label', free, LABEL, EVENT_LABEL);
    const clock = table.filter(holdsNumbers).find((item) => plays(item, 'time', TIME));
    const until = stop ?? length;
    if (start && until) {
      const scale = scaleOf(stop ?? start, pace, reading);
      const starts = secondsOf(start, scale);
      const stops = secondsOf(until, scale).map((time, row) => (stop ? time : starts[row] + time));
      inventory.use(start, 'start');
      inventory.use(until, 'stop');
      const name = group || (label ?? start).field.replace(/_(label|start|begin|onset).*$/, '');
      addIntervals(name, starts, stops, label ?? free.find(({ value }) => value.kind === 'text'));
    } else if (clock && label && isStages(label) && rises(clock.value.stored())) {
      const times = secondsOf(clock);
      const last = 2 * times[times.length - 1] - times[times.length - 2];
      marks.intervals.push(runsOfLabels(group || label.field, cellsIn(label), [...times, last]));
      inventory.use(clock, 'time');
      inventory.use(label, 'label');
    } else {
      const isEvent = (item: Numeric): boolean => {
        if (item.role) return item.role === 'event';
        if (isNamed(group, SPIKES, UNITS) || isNamed(item.field, SPIKES, DURATION) || rowCount(item) < 2)
          return false;
        const named = isNamed(item.field, TIME)
          ? group !== '' && numeric.length === 1
          : isNamed(item.field, EVENT, PERHAPS_EVENT, /^(lick|reward|tone|puff)s$/);
        return named && (label !== undefined || rises(item.value.stored()));
      };
      const events = numeric.filter(isEvent);
      for (const item of events) addEvents(item, events.length === 1 && label !== item ? label : undefined);
    }
  }

  for (const item of all.filter(holdsNumbers)) {
    if (!hasTwoColumns(item.value) || inventory.isUsed(item) || !plays(item, 'label', INTERVALS)) continue;
    const scale = scaleOf(item, pace, reading);
    const [start, stop] = sidesOf(item.value, true).map((side) => toSeconds(side, scale));
    if (!start.every((time, row) => time <= stop[row])) continue;
    inventory.use(item, 'label', 'Each row is an interval.');
    addIntervals(item.field, start, stop);
  }
  return marks;
}

/** The behaviour and the marks among the variables that nothing else took. @param series those that may be behaviour */
export function findBeside(variables: Variable[], reading: Reading, series = variables): Parts['beside'] {
  return (pace) => ({ behaviour: findSeries(series, pace, reading), ...findMarks(variables, pace, reading) });
}
