// The rows of one table of trials, matched with the spikes' trials or with the columns of another table.
import { UserError } from '../../errors.ts';
import { range } from '../../numerics/matrices.ts';
import { type Cell, cellsOf, type Column } from '../containers/table.ts';
import { cellsIn, columnOf, type Variable } from '../containers/variables.ts';
import { TRIAL_ID } from '../names.ts';
import type { Reading } from '../reading.ts';
import { itemOf, rowsOf, type TrialTable } from '../trials/trials.ts';
import { isRange, joinRows, rowsInOrder } from './join.ts';
import type { Binned, TrialTrains } from './spikes.ts';
import { rowCount, tableOf, tablesAmong } from './trial-tables.ts';

/** A table's column of trial ids: one that is named so, or else a pandas index that does not merely number the rows. */
function idsOf(table: TrialTable, { inventory }: Reading): { ids: Cell[]; index?: Variable } | undefined {
  const items = [...table.columns.keys()].map((column) => ({ ...itemOf(table, column), field: column }));
  const [named] = inventory.withRole('trial', items, TRIAL_ID);
  if (named) return { ids: cellsOf(table.columns.get(named.field) ?? []) };
  const ids = table.index && cellsIn(table.index);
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

/** The table's rows for the trials of spikes that come trial by trial, with what the spikes' own table adds. */
export function matchRows(
  table: TrialTable | null,
  spikes: Binned | TrialTrains,
  reading: Reading,
): TrialTable {
  const own = spikes.trialColumns;
  const trials = (spikes.kind === 'binned' ? spikes.lengths : (spikes.trains[0] ?? [])).length;
  const mine = tableOf(own ?? []);
  if (own) reading.inventory.use(own[0], 'trial');
  if (!table) return mine;
  const [rows, key] = [rowsOf(table), idsOf(table, reading)];
  let found: number[] | null = rows === trials ? range(trials) : null;
  if (own) {
    let [ids, keys] = [cellsIn(own[0]), key?.ids];
    // Where trials are numbered anew in each condition, the other columns that both have tell them apart.
    const shared =
      new Set(ids).size < trials ? own.slice(1).filter(({ field }) => table.columns.has(field)) : [];
    for (const { field, value } of keys ? shared : []) {
      ids = ids.map((id, trial) => `${columnOf(value)[trial]}, ${id}`);
      keys = keys?.map((id, row) => `${table.columns.get(field)?.[row]}, ${id}`);
    }
    found = joinRows('trialRows', ids, { name: table.name || 'The table of trials', rows, keys }, reading);
    if (key?.index) reading.inventory.use(key.index, 'trial');
  } else if (key && found) {
    const facts = "The spikes' trials have no ids, and the table's are not in order.";
    found = rowsInOrder('trialRows', key.ids, facts, reading);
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
  const free = variables.filter((item) => !taken.has(item.name));
  return tablesAmong(free).reduce((whole, columns) => {
    const chosen = columns.filter(({ role }) => role === 'condition' || role === 'event');
    if (chosen.length === 0) return whole;
    const [count, ids] = [rowCount(chosen[0]), idsOf(whole, reading)?.ids];
    const keys = idsOf(tableOf(columns), reading)?.ids;
    const rows =
      ids && keys
        ? joinRows('trialRows', ids, { name: chosen[0].group, rows: count, keys }, reading)
        : count === rowsOf(whole) && range(count);
    if (rows && !(keys && new Set(keys).size < count)) {
      const [key] = reading.inventory.withRole('trial', columns, TRIAL_ID);
      if (ids && key) reading.inventory.use(key, 'trial');
      return merged(whole, tableOf(chosen), rows);
    }
    reading.inventory.skip(chosen, `Its ${count} rows do not match the ${rowsOf(whole)} trials.`);
    return whole;
  }, table);
}
