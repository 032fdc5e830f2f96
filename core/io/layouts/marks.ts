// Repeated events and labelled intervals, among the variables that nothing else took.
import { forEachRun } from '../../data/segments.ts';
import type { LabelledIntervals, RepeatedEvent } from '../../data/session/marks.ts';
import { groupBy } from '../../numerics/lists.ts';
import type { FoundMarks } from '../assemble.ts';
import { toSeconds } from '../clock.ts';
import { DURATION, EVENT, isNamed, PERHAPS_EVENT, SPIKES, START, STOP, TIME, UNITS } from '../names.ts';
import type { Reading } from '../reading.ts';
import { admit, isIndex, plays } from '../roles.ts';
import { rises } from '../samples.ts';
import { cleanTrain } from '../units/spike-trains.ts';
import { type Cell, cellsOf } from '../containers/table.ts';
import { EVENT_LABEL } from '../trials/trial-columns.ts';
import {
  columnOf,
  holdsNumbers,
  isColumn,
  type NumberValue,
  sidesOf,
  type Variable,
} from '../containers/variables.ts';
import { scaleOf } from './series.ts';
import { rowCount } from './trial-tables.ts';

type Numeric = Variable<NumberValue>;

const LABEL = /(^|_)(labels?|stages?|states?|names?|types?|tags?|behaviou?rs?|bouts?|epochs?)$/;
const INTERVALS = /intervals$|(^|_)(bouts|epochs|periods|ripples|spindles)$|state$/;
const MAX_KINDS = 200;

const isLabel = (cell: Cell): cell is string | number => cell !== null && cell !== '';

/**
 * A label for each sample, as an interval for each run of one label.
 * @param edges [samples + 1] when each sample starts, and the last ends
 */
export function intervalsOf(name: string, cells: Cell[], edges: ArrayLike<number>): LabelledIntervals {
  const runs: [number, number][] = [];
  forEachRun(cells, (cell, first, end) => isLabel(cell) && runs.push([first, end]));
  return {
    name,
    start: Float64Array.from(runs, ([first]) => edges[first]),
    stop: Float64Array.from(runs, ([, end]) => edges[end]),
    labels: runs.map(([first]) => String(cells[first])),
  };
}

/** Takes `scales` and `end` as `scaleOf` does. Call it after `findSeries`. */
export function findMarks(found: Variable[], scales: number[], end: number, reading: Reading): FoundMarks {
  const { inventory } = reading;
  const all = admit(found, reading).filter((item) => !isIndex(item));
  const marks: Required<FoundMarks> = { repeatedEvents: [], intervals: [], chosen: [] };
  const secondsOf = (item: Numeric, scale = scaleOf(item, scales, end, reading)): Float64Array =>
    toSeconds(new Float64Array(item.value.stored()), scale);

  const addIntervals = (name: string, start: Float64Array, stop: Float64Array, label?: Variable): void => {
    const cells = label && cellsOf(columnOf(label.value));
    const rows = [...start.keys()]
      .filter((row) => start[row] < stop[row] && (!cells || isLabel(cells[row])))
      .sort((a, b) => start[a] - start[b]);
    if (label) inventory.use(label, 'label');
    marks.intervals.push({
      name,
      start: Float64Array.from(rows, (row) => start[row]),
      stop: Float64Array.from(rows, (row) => stop[row]),
      labels: rows.map((row) => String(cells?.[row] ?? name)),
    });
  };

  const addEvents = (item: Numeric, label?: Variable): void => {
    const times = secondsOf(item);
    const cells = label ? cellsOf(columnOf(label.value)) : [];
    const kinds = groupBy([...times.keys()], (row) =>
      label ? cells[row] : (isNamed(item.field, TIME) && item.group) || item.field,
    );
    if (kinds.size > MAX_KINDS) return inventory.skip(item, `It has over ${MAX_KINDS} kinds of event.`);
    inventory.use(item, item.role ?? 'event', 'It may happen any number of times.');
    if (label) inventory.use(label, label.role ?? 'other', 'It names the event of each row.');
    for (const [kind, rows] of kinds) {
      if (!isLabel(kind)) continue;
      const isTaken = marks.repeatedEvents.some(({ name }) => name === String(kind));
      const event: RepeatedEvent = {
        name: isTaken ? `${item.name} ${kind}` : String(kind),
        times: cleanTrain(Float64Array.from(rows, (row) => times[row])),
      };
      marks.repeatedEvents.push(event);
      if (item.role) marks.chosen.push(event);
    }
  };

  const tables = groupBy(
    all.filter(({ value }) => isColumn(value)),
    (item) => `${rowCount(item)} ${item.group}`,
  );
  for (const table of tables.values()) {
    const { group } = table[0];
    const free = table.filter((item) => !inventory.isUsed(item));
    const numeric = free.filter(holdsNumbers);
    const [start, stop] = [
      inventory.withRole('start', numeric, START, /_(start|begin|onset)s?(_times?)?$/)[0],
      inventory.withRole('stop', numeric, STOP, /_(stop|end|offset)s?(_times?)?$/)[0],
    ];
    const length = numeric.find((item) => !item.role && isNamed(item.field, /^(duration|dur|length)$/));
    const [label] = inventory.withRole('label', free, LABEL, EVENT_LABEL);
    const clock = table.filter(holdsNumbers).find((item) => plays(item, 'time', TIME));
    const until = stop ?? length;
    if (start && until) {
      const scale = scaleOf(stop ?? start, scales, end, reading);
      const starts = secondsOf(start, scale);
      const stops = secondsOf(until, scale).map((time, row) => (stop ? time : starts[row] + time));
      inventory.use(start, 'start');
      inventory.use(until, 'stop');
      addIntervals(
        group || (label ?? start).field.replace(/_(label|start|begin|onset).*$/, ''),
        starts,
        stops,
        label ?? free.find(({ value }) => value.kind === 'text'),
      );
    } else if (
      clock &&
      label &&
      (label.role === 'label' || isNamed(label.field, /(stage|state)s?$/)) &&
      rises(clock.value.stored())
    ) {
      const times = secondsOf(clock);
      const last = 2 * times[times.length - 1] - times[times.length - 2];
      marks.intervals.push(
        intervalsOf(group || label.field, cellsOf(columnOf(label.value)), [...times, last]),
      );
      inventory.use(clock, 'time');
      inventory.use(label, 'label');
    } else {
      const isOfSpikes = isNamed(group, SPIKES) || isNamed(group, UNITS);
      const isEvent = (item: Numeric): boolean => {
        if (item.role) return item.role === 'event';
        if (isOfSpikes || isNamed(item.field, SPIKES) || isNamed(item.field, DURATION) || rowCount(item) < 2)
          return false;
        const named = isNamed(item.field, TIME)
          ? group !== '' && numeric.length === 1
          : [EVENT, PERHAPS_EVENT, /^(lick|reward|tone|puff)s$/].some((pattern) =>
              isNamed(item.field, pattern),
            );
        return named && (label !== undefined || rises(item.value.stored()));
      };
      const events = numeric.filter(isEvent);
      for (const item of events) addEvents(item, events.length === 1 && label !== item ? label : undefined);
    }
  }

  const isPairs = (item: Variable): item is Numeric =>
    holdsNumbers(item) &&
    item.value.shape.length === 2 &&
    item.value.shape[1] === 2 &&
    !inventory.isUsed(item) &&
    plays(item, 'label', INTERVALS);
  for (const item of all.filter(isPairs)) {
    const scale = scaleOf(item, scales, end, reading);
    const [start, stop] = sidesOf(item.value, true).map((side) => toSeconds(side, scale));
    if (!start.every((time, row) => time <= stop[row])) continue;
    inventory.use(item, 'label', 'Each row is an interval.');
    addIntervals(item.field, start, stop);
  }
  return marks;
}
