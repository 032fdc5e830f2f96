// The rows of one table of trials, matched with the spikes' trials or with the columns of another table.
import { UserError } from '../../errors.ts';
import { groupBy } from '../../numerics/lists.ts';
import { TRIAL_ID } from '../names.ts';
import type { Reading } from '../reading.ts';
import { type Cell, cellsOf, type Column } from '../containers/table.ts';
import { itemOf, rowsOf, type TrialTable } from '../trials/trials.ts';
import { columnOf, isColumn, type Variable } from '../containers/variables.ts';
import { isRange, joinRows } from './join.ts';
import { rowCount, tableOf } from './trial-tables.ts';

/** A table's column of trial ids: one that is named so, or else a pandas index that does not merely number the rows. */
function idsOf(table: TrialTable, { inventory }: Reading): { ids: Cell[]; index?: Variable } | undefined {
  const items = [...table.columns.keys()].map((column) => ({ ...itemOf(table, column), field: column }));
  const [named] = inventory.withRole('trial', items, TRIAL_ID);
  if (named) return { ids: cellsOf(table.columns.get(named.field) ?? []) };
  const ids = table.index && cellsOf(columnOf(table.index.value));
  return ids && !isRange(ids) ? { ids, index: table.index } : undefined;
}

/** `first`, with the columns of `second` at `rows`. A row of −1 is a missing value. */
function merged(first: TrialTable, second: TrialTable, rows: number[]): TrialTable {
  const picked = [...second.columns].map(([name, column]): [string, Column] => {
    const cells = rows.map((row) => column[row] ?? null);
    if (Array.isArray(column)) return [name, cells];
    const numbers = cells.map((cell) => Number(cell ?? NaN));
    return [name, column instanceof Float32Array ? Float32Array.from(numbers) : Float64Array.from(numbers)];
  });
  const items = [first, second].flatMap((table) =>
    [...table.columns.keys()].map((name) => [name, itemOf(table, name)] as const),
  );
  return { ...first, columns: new Map([...first.columns, ...picked]), items: new Map(items) };
}

/**
 * The table's rows for the trials of spikes that come trial by trial, with what the spikes' own table adds.
 * @param own with a value for each of those trials; the first is its id
 */
export function matchRows(
  table: TrialTable | null,
  own: Variable[] | undefined,
  trials: number,
  reading: Reading,
): TrialTable {
  const mine = tableOf(own ?? []);
  if (own) reading.inventory.use(own[0], 'trial');
  if (!table) return mine;
  const [rows, key] = [rowsOf(table), idsOf(table, reading)];
  let found: number[] | null = rows === trials ? [...new Array(trials).keys()] : null;
  if (own) {
    let [ids, keys] = [cellsOf(columnOf(own[0].value)), key?.ids];
    // Where trials are numbered anew in each condition, the other columns that both have tell them apart.
    const shared =
      new Set(ids).size < trials ? own.slice(1).filter(({ field }) => table.columns.has(field)) : [];
    for (const { field, value } of keys ? shared : []) {
      ids = ids.map((id, trial) => `${columnOf(value)[trial]}, ${id}`);
      keys = keys?.map((id, row) => `${table.columns.get(field)?.[row]}, ${id}`);
    }
    found = joinRows('trialRows', ids, { name: table.name || 'The table of trials', rows, keys }, reading);
    if (key?.index) reading.inventory.use(key.index, 'trial');
  } else if (
    key &&
    found &&
    !isRange(key.ids) &&
    isRange(key.ids.toSorted((a, b) => Number(a) - Number(b)))
  ) {
    const answer = reading.decide('trialRows', {
      known:
        "The spikes' trials have no ids, and the table's are not in order. With id, the first trial is the one with the least id. With order, it is the first row.",
      options: ['id', 'order'],
      best: 'id',
      settled: false,
    });
    if (answer === 'id') found.sort((a, b) => Number(key.ids[a]) - Number(key.ids[b]));
  }
  if (!found || found.includes(-1) || new Set(found).size < trials) {
    throw new UserError(
      `The spikes have ${trials} trials, which do not match the ${rows} rows of the table of trials. Give both a column "trial" with the same numbers, or choose another table.`,
    );
  }
  if (rows > trials)
    reading.notes.push(`Trials that the spikes do not mention were left out: ${rows - trials}.`);
  return { ...merged(mine, table, found), loose: table.loose };
}

/** Adds the events and conditions that the user chose from other tables, where those have a row a trial. */
export function withChosenColumns(table: TrialTable, variables: Variable[], reading: Reading): TrialTable {
  const taken = new Set([...table.columns.keys()].map((column) => itemOf(table, column).name));
  const free = variables.filter((item) => isColumn(item.value) && !taken.has(item.name));
  const tables = [...groupBy(free, (item) => `${rowCount(item)} ${item.group}`).values()];
  return tables.reduce((whole, columns) => {
    const chosen = columns.filter(({ role }) => role === 'condition' || role === 'event');
    if (chosen.length === 0) return whole;
    const [count, ids] = [rowCount(chosen[0]), idsOf(whole, reading)?.ids];
    const keys = idsOf(tableOf(columns), reading)?.ids;
    const rows =
      ids && keys
        ? joinRows('trialRows', ids, { name: chosen[0].group, rows: count, keys }, reading)
        : count === rowsOf(whole) && [...new Array(count).keys()];
    if (rows && !(keys && new Set(keys).size < count)) {
      const [key] = reading.inventory.withRole('trial', columns, TRIAL_ID);
      if (ids && key) reading.inventory.use(key, 'trial');
      return merged(whole, tableOf(chosen), rows);
    }
    for (const item of chosen)
      reading.inventory.skip(item, `Its ${count} rows do not match the ${rowsOf(whole)} trials.`);
    return whole;
  }, table);
}
