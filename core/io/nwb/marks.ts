// Events that repeat, and intervals that are kept as series: NWB's own types, and those of ndx-events.
import {
  intervalsOf,
  type LabelledIntervals,
  runsOfLabels,
  type SessionMarks,
  tidyIntervals,
} from '../../data/session/marks.ts';
import { joined, median, sampleOf, shareOf, stepsOf } from '../../data/values.ts';
import { groupBy } from '../../numerics/lists.ts';
import { range } from '../../numerics/matrices.ts';
import { attribute, contentOf, datasetIn, readColumn, shapeOf, targetOf } from '../containers/hdf5.ts';
import { sizeOf } from '../containers/npy.ts';
import { cellsOf, type Column, isNumeric, isVectorShape } from '../containers/table.ts';
import { isNamed } from '../names.ts';
import type { Reading } from '../reading.ts';
import type { TrialTable } from '../trials/trials.ts';
import { cleanTrain } from '../units/spike-trains.ts';
import type { NwbContents } from './contents.ts';
import { readLabels } from './intervals.ts';
import { type NwbSeries, stepOf } from './series.ts';
import type { NwbColumn, NwbTable } from './table.ts';

/** A longer series is looked at only if the user gives it a role. */
const MAX_SAMPLES = 1_000_000;
/** With more kinds than this, labels are remarks or values, and all the times make one event. */
const MAX_KINDS = 32;
const HYPNOGRAM = /hypnogram|(sleep|brain|behaviou?r(al)?)_?(stag|state|scor)|^(stages?|states?)$/;
const EVENT_KIND = /^events?_?(types?|names?|labels?)?$/;

/** Times of one or more kinds, from the table or series that is called `source`. */
interface Events {
  source: string;
  times: ArrayLike<number>;
  kinds?: string[]; // [times]
}

function isEven(times: Float64Array): boolean {
  const steps = stepsOf(sampleOf(times.subarray(0, 10_000)));
  const usual = median(steps);
  return steps.length > 1 && shareOf(steps, (step) => Math.abs(step - usual) < 0.25 * usual) > 0.9;
}

/** In an IntervalSeries, a positive value starts an interval of that kind, and its negative ends it. */
function pairEdges(name: string, times: Float64Array, values: Column): LabelledIntervals {
  const open = new Map<number, number>();
  const rows: [start: number, stop: number, label: string][] = [];
  for (const at of [...times.keys()].sort((a, b) => times[a] - times[b])) {
    const value = Number(values[at]);
    const start = open.get(-value);
    if (value > 0 && !open.has(value)) open.set(value, times[at]);
    if (start !== undefined) rows.push([start, times[at], `${name} ${-value}`]);
    open.delete(-value);
  }
  const intervals = intervalsOf(name, rows);
  if (new Set(intervals.labels).size === 1) intervals.labels.fill(name);
  return intervals;
}

/** Each value's name: its own text, or else what ndx-events lists for it. */
function kindsIn(series: NwbSeries, values: Column): string[] | undefined {
  if (!isNumeric(values)) return Array.from(values, (value) => String(value ?? '').trim());
  const listed = datasetIn(series.group, 'labels');
  const names = listed ? readColumn(listed) : series.data?.attrs.labels?.value;
  return Array.isArray(names)
    ? Array.from(values, (value) => String(names[Number(value)] || value))
    : undefined;
}

/** @param given the role that the user gave it */
function readSeriesMarks(
  series: NwbSeries,
  given?: 'event' | 'label',
): Events | LabelledIntervals | undefined {
  const { data, timestamps, field, type } = series;
  const shape = data ? shapeOf(data) : timestamps ? shapeOf(timestamps) : [];
  const samples = sizeOf(shape);
  const isPlain = !data || ['numbers', 'text'].includes(contentOf(data) ?? '');
  if (series.broken || !isPlain || shape.length === 0 || !isVectorShape(shape) || samples === 0)
    return undefined;
  const saysEvents =
    given === 'event' ||
    /^(Events|LabeledEvents|TTLs|AnnotationSeries)$/.test(type) ||
    series.container === 'BehavioralEvents' ||
    (data && attribute(data, 'continuity') === 'instantaneous');
  const saysStages = given === 'label' || (!given && isNamed(field, HYPNOGRAM));
  const mayMark =
    saysEvents || saysStages || type === 'IntervalSeries' || (timestamps && /^(TimeSeries)?$/.test(type));
  if (!mayMark || (samples > MAX_SAMPLES && !given)) return undefined;
  if (!data) return { source: field, times: series.times(samples) };

  const values = readColumn(data);
  const cells = Array.from(values);
  const distinct = new Set(cells);
  const kinds = kindsIn(series, values);
  if (!saysEvents && !saysStages && !kinds && type !== 'IntervalSeries' && (distinct.size > 1 || !cells[0]))
    return undefined;
  const times = series.times(samples);
  if (type === 'IntervalSeries') {
    const intervals = pairEdges(field, times, values);
    return given === 'event' ? { source: field, times: intervals.start } : intervals;
  }
  if (saysStages) {
    // Each value holds until the next, and the last for one usual step.
    const edges = joined([times, [times[times.length - 1] + stepOf(times)]]);
    return given || distinct.size <= MAX_KINDS
      ? runsOfLabels(field, kinds ?? cellsOf(values), edges)
      : undefined;
  }
  if (kinds) return { source: field, times, kinds };
  const even = isEven(times);
  if (distinct.size === 1) return saysEvents || !even ? { source: field, times } : undefined;
  // A line that is sampled evenly marks an event by leaving 0.
  const isLine = distinct.has(0) && (distinct.size === 2 || (even && given));
  if (isLine) return { source: field, times: times.filter((_, at) => cells[at] && !(even && cells[at - 1])) };
  return even && !given ? undefined : { source: field, times };
}

/** What each row of a table of events is: a label of its own, or that of the row of another table to which it points. */
function kindsOfRows(table: NwbTable, { tables }: NwbContents, reading: Reading): string[] | undefined {
  const found = readLabels(table, reading, EVENT_KIND);
  if (!found) return undefined;
  reading.inventory.use(found.column, 'label');
  const types = tables.get(targetOf(found.column.dataset, 'table') ?? '');
  const names = types && readLabels(types, reading, EVENT_KIND)?.labels;
  if (types && names) reading.inventory.use(types, 'other', `It names the events of ${table.name}.`);
  return names ? found.labels.map((row) => names[Number(row)] ?? '') : found.labels;
}

/** An EventsTable has a row for each event, and an AnnotatedEventsTable a row of times for each kind. */
function readTableEvents(table: NwbTable, contents: NwbContents, reading: Reading): Events[] {
  const { inventory } = reading;
  const role = inventory.roleOf(table);
  const isOfEvents =
    role === 'event' ||
    (!role &&
      !inventory.isUsed(table) &&
      /event/i.test(`${attribute(table.group, 'neurodata_type')} ${table.field}`));
  const patterns = isOfEvents ? [/^(timestamps?|event_times?)$/, /^(start_)?times?$/] : [];
  const found = inventory.withRole('event', table.columns, ...patterns);
  const columns = found.filter(
    (column, k) => (k === 0 || inventory.roleOf(column)) && contentOf(column.dataset) === 'numbers',
  );
  return columns.flatMap((column: NwbColumn) => {
    const lists = table.lists(column);
    if (!lists) return [];
    const names = isOfEvents ? kindsOfRows(table, contents, reading) : undefined;
    inventory.use(column, 'event');
    if (!inventory.isUsed(table)) inventory.use(table, 'event');
    return {
      source: isOfEvents && columns.length === 1 ? table.field : column.field,
      times: lists.flat().map((time) => Number(time ?? NaN)),
      kinds: names && lists.flatMap((times, row) => times.map(() => names[row])),
    };
  });
}

/** @param trials the table whose events, and whose names for them, are the trials' own */
export function readMarks(contents: NwbContents, trials: TrialTable | null, reading: Reading): SessionMarks {
  const { inventory } = reading;
  const events: Events[] = [];
  const intervals: LabelledIntervals[] = [];
  for (const series of contents.series) {
    const role = inventory.roleOf(series);
    if (role && role !== 'event' && role !== 'label') continue;
    const marks = reading.optional(series, () => readSeriesMarks(series, role));
    if (!marks) continue;
    const detail = inventory.isUsed(series) ? 'It is behaviour too.' : '';
    inventory.use(series, 'labels' in marks ? 'label' : 'event', detail);
    if ('labels' in marks) intervals.push(tidyIntervals(marks));
    else events.push(marks);
  }
  for (const table of contents.tables.values())
    if (table.name !== trials?.name)
      events.push(...(reading.optional(table, () => readTableEvents(table, contents, reading)) ?? []));

  const names = new Set(trials?.columns.keys());
  const repeatedEvents = events.flatMap(({ source, times: all, kinds }) => {
    const rows = groupBy(range(all.length), (row) => kinds?.[row] || source);
    const parts = rows.size > MAX_KINDS ? [[source, range(all.length)] as const] : [...rows];
    return parts.flatMap(([kind, own]) => {
      const times = cleanTrain(Float64Array.from(own, (row) => all[row]));
      if (times.length === 0) return [];
      let name = kind;
      for (let count = 1; names.has(name); count++)
        name = source !== kind && count === 1 ? `${source}.${kind}` : `${kind}_${count + 1}`;
      names.add(name);
      return { name, times };
    });
  });
  return { repeatedEvents, intervals: intervals.filter(({ labels }) => labels.length > 0) };
}
