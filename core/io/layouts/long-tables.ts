// Long tables, in which a column says which unit or trial each row belongs to.
import { naturally, stepsOf } from '../../data/values.ts';
import { UserError } from '../../errors.ts';
import { type Cell, type Column, numbersOf } from '../containers/table.ts';
import { columnOf, columnValue, forEachEntry, numberValue, type Variable } from '../containers/variables.ts';
import { checkArraySize } from '../disk/files.ts';
import { isNamed, PROBE, SITE, TRIAL_ID } from '../names.ts';
import type { Reading } from '../reading.ts';
import { plays } from '../roles.ts';
import { checkUnitCount, groupSpikes } from '../units/spike-trains.ts';
import type { Binned } from './spikes.ts';

export interface Coded {
  /** Per row, an index into `labels`, or −1. */
  codes: Int32Array;
  labels: Cell[];
  /** Per label, its first row. */
  firsts: number[];
}

/** Numbers a column's distinct values, in their own order. */
export function encode(column: Column, name: string): Coded {
  const seen = new Map<Cell, number>();
  const firsts: number[] = [];
  const codes = new Int32Array(column.length);
  for (let row = 0; row < column.length; row++) {
    const cell = column[row];
    let code = cell === null || cell === '' || Number.isNaN(cell) ? -1 : seen.get(cell);
    if (code === undefined) {
      seen.set(cell, (code = firsts.push(row) - 1));
      checkUnitCount(seen.size, name);
    }
    codes[row] = code;
  }
  const labels = [...seen.keys()].sort(naturally);
  const order = labels.map((label) => seen.get(label) ?? 0);
  const ranks = new Int32Array(order.length);
  order.forEach((code, rank) => (ranks[code] = rank));
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) codes[row] = ranks[codes[row]];
  return { codes, labels, firsts: order.map((code) => firsts[code]) };
}

/** The columns that have one value for each label, with that value. */
export function constantColumns(columns: Variable[], { codes, firsts }: Coded): Variable[] {
  return columns.flatMap((item) => {
    const column = columnOf(item.value);
    if (!codes.every((code, row) => code < 0 || Object.is(column[row], column[firsts[code]]))) return [];
    const cells = firsts.map((row) => column[row]);
    return { ...item, value: columnValue(Array.isArray(column) ? cells : Float64Array.from(cells, Number)) };
  });
}

const numbered = (things: string): RegExp => new RegExp(`^(${things})(_?(id|no|num|number|name|type))?$`);
const SESSION = numbered('session|subject|animal|mouse|rat|monkey|day|date|recording');
const REPEAT = numbered('rep|repeat|repetition|sweep');
const CONDITION = numbered(
  'cond|condition|stim|stimulus|block|run|direction|orientation|angle|target|odou?r',
);

export const encodeVariable = ({ value, name }: Variable): Coded => encode(columnOf(value), name);

/** A code for each pair of the two that occurs, in the order of `outer` and then of `inner`. */
function pair(outer: Coded, inner: Coded, name: string): Coded {
  const pairs = Float64Array.from(inner.codes, (code, row) =>
    code < 0 ? NaN : (outer.codes[row] + 1) * inner.labels.length + code,
  );
  return encode(pairs, name);
}

/** Whether a column says more of a row than its spike's time and unit. */
export const isKey = ({ role, field }: Variable): boolean =>
  role !== undefined || isNamed(field, SITE, SESSION, TRIAL_ID, REPEAT);

export function requireOneSession(others: Variable[]): void {
  for (const column of others.filter(({ field, role }) => !role && isNamed(field, SESSION))) {
    const { labels } = encodeVariable(column);
    if (labels.length < 2) continue;
    throw new UserError(
      `${column.name} has ${labels.length} values, so these spikes were not recorded together. Save a table for each, or give the column the role unused if they were.`,
    );
  }
}

/**
 * Ids repeat across probes, and in some sorters across channels. There, one id is on most channels. Where the
 * column only gives each spike's peak channel, an id keeps to a few.
 */
export function encodeUnits(ids: Variable, others: Variable[], reading: Reading): Coded & { sited: boolean } {
  let [units, sited] = [encodeVariable(ids), false];
  for (const pattern of [SITE, PROBE]) {
    const site = others.find((item) =>
      pattern === PROBE ? plays(item, 'probe', PROBE) : !item.role && isNamed(item.field, SITE),
    );
    if (!site || constantColumns([site], units).length > 0) continue;
    const sites = encodeVariable(site);
    const both = pair(sites, units, ids.name);
    const spread = new Int32Array(units.labels.length);
    for (const row of both.firsts) spread[units.codes[row]]++;
    const isChannel = isNamed(site.field, /^(ch|electrode)/);
    if (isChannel && !spread.some((count) => 2 * count > sites.labels.length)) continue;
    reading.notes.push(`${ids.name} repeats across ${site.name}, so each pair of the two is a unit.`);
    if (pattern === SITE) reading.inventory.use(site, 'unit', `Each pair of it and ${ids.name} is a unit.`);
    sited ||= pattern === SITE;
    const prefix = (row: number): string => (pattern === PROBE ? '' : `${sites.labels[sites.codes[row]]}-`);
    const { labels, codes } = units;
    units = { ...both, labels: both.firsts.map((row) => `${prefix(row)}${labels[codes[row]]}`) };
  }
  return { ...units, sited };
}

/** Whether a column's values take turns in time within the first trial, as its epochs do. */
function takesTurns(column: Variable, trials: Coded, times: ArrayLike<number>): boolean {
  const cells = columnOf(column.value);
  const rows: number[] = [];
  trials.codes.forEach((code, row) => code === 0 && rows.push(row));
  rows.sort((a, b) => times[a] - times[b]);
  const changes = rows.filter((row, at) => at > 0 && !Object.is(cells[row], cells[rows[at - 1]])).length;
  const values = new Set(rows.map((row) => cells[row])).size;
  return values > 1 && changes < 2 * values && 4 * changes < rows.length;
}

/** Trials are often numbered anew in each condition or block. */
export function encodeTrials(
  others: Variable[],
  times: ArrayLike<number>,
  reading: Reading,
): (Coded & { column: Variable }) | undefined {
  const [column] = reading.inventory.withRole('trial', others, TRIAL_ID, REPEAT);
  if (!column) return undefined;
  let trials = encodeVariable(column);
  for (const other of others.filter((item) => plays(item, 'condition', CONDITION, REPEAT))) {
    if (constantColumns([other], trials).length > 0 || takesTurns(other, trials, times)) continue;
    reading.notes.push(`${column.name} repeats across ${other.name}, so each pair of the two is a trial.`);
    trials = pair(encodeVariable(other), trials, column.name);
  }
  return { ...trials, column };
}

export function noteSkipped(spikes: number, { notes }: Reading): void {
  if (spikes > 0) notes.push(`Spikes with no time, unit or trial were left out: ${spikes}.`);
}

const MAX_TRIAL_TRAINS = 4_000_000;

/**
 * A negative id is no unit. With no `trials`, each unit has one train.
 * @param name how messages call the times
 * @returns [units][trials] times, rising
 */
export function splitByUnitAndTrial(
  times: ArrayLike<number>,
  units: Omit<Coded, 'firsts'>,
  trials: Omit<Coded, 'firsts'> | undefined,
  name: string,
  reading: Reading,
): Float64Array[][] {
  const unsorted = units.labels.map((label) => typeof label === 'number' && label < 0);
  const trialCount = trials?.labels.length ?? 1;
  if (units.labels.length * trialCount > MAX_TRIAL_TRAINS) {
    throw new UserError(
      `${name} has over ${MAX_TRIAL_TRAINS} pairs of a unit and a trial, which is the limit. Save times on the session's clock, with no trial column.`,
    );
  }
  const codes = units.codes.map((unit, row) => {
    const own = trials ? trials.codes[row] : 0;
    return unit < 0 || unsorted[unit] || own < 0 ? -1 : unit * trialCount + own;
  });
  reading.progress(0.7);
  const grouped = groupSpikes(times, codes, name, MAX_TRIAL_TRAINS);
  noteSkipped(grouped.skipped, reading);
  const none: Float64Array = new Float64Array(0);
  const trains = units.labels.map(() => new Array<Float64Array>(trialCount).fill(none));
  grouped.ids.forEach(
    (code, index) => (trains[Math.floor(code / trialCount)][code % trialCount] = grouped.trains[index]),
  );
  return trains;
}

/** A table that lists zeros lists all that was recorded. In one that does not, an absent row is a count of 0. */
export function readTidyCounts(
  times: Variable,
  counts: Variable,
  units: Coded,
  trials: Coded | undefined,
): Omit<Binned, 'used'> {
  const bins = encodeVariable(times);
  const axis = Float64Array.from(numbersOf(bins.labels, times.name));
  const steps = stepsOf(axis);
  if (steps.length === 0 || steps.some((step) => Math.abs(step / steps[0] - 1) > 0.01)) {
    throw new UserError(
      `With ${counts.name}, a row is a bin, but ${times.name} does not step evenly. Save one spike a row, or the same bins for every trial.`,
    );
  }
  const values = numbersOf(columnOf(counts.value), counts.name);
  const [trialCount, unitCount] = [trials?.labels.length ?? 1, units.labels.length];
  checkArraySize(8 * trialCount * unitCount * axis.length, counts.name);
  const cells = new Float64Array(trialCount * unitCount * axis.length).fill(NaN);
  let absent = 0;
  for (let row = 0; row < values.length; row++) {
    const trial = trials ? trials.codes[row] : 0;
    if (trial < 0 || units.codes[row] < 0 || bins.codes[row] < 0) continue;
    const at = (trial * unitCount + units.codes[row]) * axis.length + bins.codes[row];
    if (!Number.isNaN(cells[at])) {
      throw new UserError(
        `${counts.name} has two rows for unit ${units.labels[units.codes[row]]} at ${axis[bins.codes[row]]}. Add a column "trial" that tells them apart.`,
      );
    }
    cells[at] = values[row];
    if (!(values[row] > 0)) absent = NaN;
  }
  for (let at = 0; at < cells.length; at++) if (Number.isNaN(cells[at])) cells[at] = absent;
  return {
    kind: 'binned',
    units: unitCount,
    lengths: new Array<number>(trialCount).fill(axis.length),
    continuous: !trials,
    timeAxis: { ...times, value: numberValue(axis) },
    forEach: (visit) => forEachEntry(numberValue(cells, [trialCount, unitCount, axis.length]), visit),
  };
}
