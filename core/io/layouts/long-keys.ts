// Which columns of a long table say whose row it is. One column is not always enough.
import { UserError } from '../../errors.ts';
import { isNamed, PROBE, SITE, TRIAL_ID } from '../names.ts';
import type { Reading } from '../reading.ts';
import { plays } from '../roles.ts';
import { columnOf, type Variable } from '../containers/variables.ts';
import { type Coded, constantColumns, encode } from './labels.ts';

const numbered = (things: string): RegExp => new RegExp(`^(${things})(_?(id|no|num|number|name|type))?$`);
const SESSION = numbered('session|subject|animal|mouse|rat|monkey|day|date|recording');
const REPEAT = numbered('rep|repeat|repetition|sweep');
const CONDITION = numbered(
  'cond|condition|stim|stimulus|block|run|direction|orientation|angle|target|odou?r',
);

const encodeVariable = ({ value, name }: Variable): Coded => encode(columnOf(value), name);

/** A code for each pair of the two that occurs, in the order of `outer` and then of `inner`. */
function pair(outer: Coded, inner: Coded, name: string): Coded {
  const pairs = Float64Array.from(inner.codes, (code, row) =>
    code < 0 ? NaN : (outer.codes[row] + 1) * inner.labels.length + code,
  );
  return encode(pairs, name);
}

/** Whether a column says more of a row than its spike's time and unit. */
export const isKey = (item: Variable): boolean =>
  item.role !== undefined ||
  [SITE, SESSION, TRIAL_ID, REPEAT].some((pattern) => isNamed(item.field, pattern));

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
