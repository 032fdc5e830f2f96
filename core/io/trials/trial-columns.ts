// A table of trials as labs keep it, made regular: a row a trial, times as numbers, and NaN for a missed event.
import { rangeOf, rises } from '../../data/values.ts';
import { parseNumber } from '../containers/delimited-rows.ts';
import { type Cell, cellsOf, type Column, isNumeric, numbersOf, type Table } from '../containers/table.ts';
import { findNamed, isNamed, listNames, START, STOP, TIME, TRIAL_ID, unitInName } from '../names.ts';
import type { Reading } from '../reading.ts';
import {
  columnsWithRole,
  isCounter,
  itemOf,
  looksLikeEvent,
  numericNames,
  timesOf,
  type TrialTable,
} from './trials.ts';

const SPREADSHEET_ERROR = /^(#[A-ZÄÖÜ/0]+[!?]|Err:\d+)$/;
export const EVENT_LABEL = /^(events?(_?(names?|types?|labels?))?|names?|types?|labels?)$/;
const MAX_KINDS = 200;
/** What rigs write for an event that did not happen. */
const PLACEHOLDERS = [-9999, -999, -99, -1, 0];

/** A log with a row an event gets a row a trial. Its trials are numbered in a column, or begun by an event. */
function pivotEventLog(log: TrialTable, reading: Reading): Table {
  const table = log.columns;
  const names = [...table.keys()];
  const [timeName, labelName, trialName] = [TIME, EVENT_LABEL, TRIAL_ID].map((pattern) =>
    findNamed(names, pattern),
  );
  const [times, labels, numbers] = [timeName, labelName, trialName].map((name) => table.get(name ?? ''));
  if (!timeName || !times || !labels || !isNumeric(times) || isNumeric(labels)) return table;
  const seconds = numbersOf(times, timeName);
  const rows = Array.from(seconds, (_, row) => row)
    .filter((row) => Number.isFinite(seconds[row]) && labels[row] !== null)
    .sort((a, b) => seconds[a] - seconds[b]);
  const kinds = [...new Set(rows.map((row) => String(labels[row])))];
  const start = findNamed(kinds, START);
  const starts = rows.filter((row) => labels[row] === start).map((row) => seconds[row]);
  const ids = numbers ? [...new Set(cellsOf(numbers))].filter((id) => id !== null) : starts;
  if (ids.length === 0 || 2 * ids.length > rows.length || kinds.length > MAX_KINDS) return table;

  const unit = unitInName(timeName);
  const events = new Map(kinds.map((kind) => [kind, new Array<Cell>(ids.length).fill(null)]));
  const trialOf = new Map<Cell, number>(ids.map((id, trial) => [id, trial]));
  let begun = -1;
  for (const row of rows) {
    while (starts[begun + 1] <= seconds[row]) begun++;
    const trial = numbers ? (trialOf.get(numbers[row]) ?? -1) : begun;
    const column = events.get(String(labels[row]));
    if (column && trial >= 0) column[trial] ??= seconds[row];
  }
  const why = 'The table is a log with a row for each event, and only their names and times are read.';
  for (const name of names) reading.inventory.skip(itemOf(log, name), why);
  reading.inventory.use(itemOf(log, timeName), 'time');
  reading.inventory.use(itemOf(log, labelName ?? ''), 'other', 'It names the event of each row.');
  reading.notes.push(
    `The trials were made from a log of events, which gave each the first time of each ${labelName}.`,
  );
  return new Map<string, Column>([
    ...(trialName ? [[trialName, ids] as const] : []),
    ...[...events].map(([kind, column]) => {
      const name = isNamed(kind, /times?$/) ? kind : `${kind}_time`;
      return [unit ? `${name}_${unit}` : name, column] as const;
    }),
  ]);
}

/**
 * Times saved as text, as numbers. A word or a spreadsheet's error among them is a time that is missing.
 * @param areTimes whether a column with these numbers holds times
 */
function parseTimes(
  name: string,
  column: Column,
  areTimes: (name: string, values: Float64Array) => boolean,
  reading: Reading,
): Column {
  if (isNumeric(column)) return column;
  const parsed = Array.from(column, (cell) => parseNumber(String(cell ?? '').trim()));
  const values = Float64Array.from(parsed, (value) => value ?? NaN);
  const texts = parsed.flatMap((value, row) => (value === null ? [String(column[row]).slice(0, 40)] : []));
  const kinds = [...new Set(texts)];
  const mostlyNumbers = new Set(values.filter(Number.isFinite)).size > kinds.length;
  const onlyErrors =
    kinds.length > 0 && kinds.every((text) => SPREADSHEET_ERROR.test(text)) && texts.length < values.length;
  if (!onlyErrors && !(mostlyNumbers && areTimes(name, values))) return column;
  if (texts.length > 0) {
    reading.notes.push(
      `In ${name}, text was taken for a missing value on ${texts.length} of ${values.length} trials: ${listNames(kinds.map((text) => `"${text}"`))}.`,
    );
  }
  return values;
}

/**
 * The number, if any, that stands for a missed event. It lies well below all real times. As 0 may be a real one, it
 * counts only where it is out of place among times that rise with the trials.
 * @param starts [trials] all NaN where unknown
 */
function placeholderIn(times: Float64Array, starts: Float64Array): number | undefined {
  const [least] = rangeOf([times]);
  if (!PLACEHOLDERS.includes(least)) return undefined;
  const trials = [...times.keys()].sort((a, b) => starts[a] - starts[b] || 0);
  const others = trials.map((trial) => times[trial]).filter((time) => time > least);
  // A column of −1 and 1 is a flag.
  if (others.every((time) => time === 1) || others.some((time) => time <= Math.ceil(least / 10)))
    return undefined;
  const misplaced = trials.some((trial, place) => times[trial] === least && (place > 0 || starts[trial] > 0));
  return least < -1 || (misplaced && (least < 0 || (others.length > 4 && rises(others)))) ? least : undefined;
}

/** One row a trial, and in columns of times, numbers with NaN for a missed event. */
export function tidyTrials(table: TrialTable, reading: Reading): TrialTable {
  const { inventory } = reading;
  for (const [name, column] of table.columns)
    if (!inventory.has(itemOf(table, name).name)) inventory.found(itemOf(table, name), [column.length]);
  const unused = columnsWithRole(table, 'unused', reading);
  const kept = { ...table, columns: new Map([...table.columns].filter(([name]) => !unused.includes(name))) };
  if (table.events) return kept;
  const tidy = { ...kept, columns: new Map(pivotEventLog(kept, reading)) };
  const { columns } = tidy;
  const { events = [], trialStart, trialStop } = reading.choices;
  const areTimes = (name: string, values: ArrayLike<number>): boolean => {
    const role = inventory.roleOf(itemOf(table, name));
    if (role) return ['start', 'stop', 'event'].includes(role);
    return (
      [...events, trialStart, trialStop].includes(name) ||
      isNamed(name, START, STOP) ||
      looksLikeEvent(name, values)
    );
  };
  for (const [name, column] of columns) columns.set(name, parseTimes(name, column, areTimes, reading));
  const numeric = numericNames(tidy).filter((name) => areTimes(name, timesOf(tidy, name)));
  const start = trialStart ?? columnsWithRole(table, 'start', reading)[0] ?? findNamed(numeric, START);
  for (const name of numeric) {
    const times = timesOf(tidy, name);
    const starts = timesOf(tidy, name === start || !numeric.includes(start ?? '') ? undefined : start);
    const placeholder = placeholderIn(times, starts);
    if (placeholder === undefined || isCounter(tidy, name)) continue;
    const missed = times.filter((time) => time === placeholder).length;
    reading.notes.push(
      `In ${name}, ${placeholder} was taken to mean that it did not happen: ${missed} of ${times.length} trials.`,
    );
    columns.set(
      name,
      times.map((time) => (time === placeholder ? NaN : time)),
    );
  }
  return tidy;
}
