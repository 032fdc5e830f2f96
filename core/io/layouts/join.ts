// Which row of a table belongs to each unit or trial. Ids come before position, and what could be off by one is asked.
import { NONE } from '../../data/source/guesses.ts';
import type { Cell } from '../containers/table.ts';
import { cellsIn, type Variable } from '../containers/variables.ts';
import { listNames } from '../names.ts';
import type { Reading } from '../reading.ts';
import { isIndex } from '../roles.ts';

export interface JoinedTable {
  /** How messages call it. */
  name: string;
  rows: number;
  /** [rows] Its column of ids, where it has one. */
  keys?: Cell[];
}

/** A way to match ids with rows. */
interface Match {
  name: keyof typeof MEANINGS;
  /** [ids] −1 where an id has no row. */
  rows: number[];
  found: number;
}

const MEANINGS = {
  id: 'the same id',
  'id-1': "the table's ids are one less",
  'id+1': "the table's ids are one more",
  'from-0': 'an id is a row, counted from 0',
  'from-1': 'an id is a row, counted from 1',
  order: 'the rows are in the order of the ids',
};

const lastNumber = (id: Cell): number =>
  typeof id === 'number' ? id : Number(/(\d+)\D{0,8}$/.exec(id ?? '')?.[1]);

/** Gives the row that has an id, or −1. */
export function rowFinder<Key>(keys: Key[]): (id: Key) => number {
  const rows = new Map(keys.map((key, row) => [key, row]));
  return (id) => (Number.isNaN(id) ? -1 : (rows.get(id) ?? -1));
}

/** By their text, or else by the number in each, as "unit_3" is 3. */
function rowsById(ids: Cell[], keys: Cell[]): number[] {
  const exact = ids.map(String).map(rowFinder(keys.map(String)));
  const numbers = [ids, keys].map((own) => own.map(lastNumber));
  const tellApart = numbers.every((own) => new Set(own).size === own.length);
  return tellApart && exact.every((row) => row < 0) ? numbers[0].map(rowFinder(numbers[1])) : exact;
}

function allMatches(ids: Cell[], { rows, keys }: JoinedTable): Match[] {
  const numbers = ids.map((id) => Number(id ?? NaN));
  const keyNumbers = keys?.map((key) => Number(key ?? NaN));
  const shifted = (by: number): number[] | undefined =>
    keyNumbers && numbers.map((id) => id + by).map(rowFinder(keyNumbers));
  const counted = (first: number): number[] | undefined =>
    numbers.every((id) => Number.isInteger(id) && id >= first && id < rows + first)
      ? numbers.map((id) => id - first)
      : undefined;
  const ways: Record<Match['name'], number[] | undefined> = {
    id: keys && rowsById(ids, keys),
    'id-1': shifted(-1),
    'id+1': shifted(1),
    'from-0': counted(0),
    'from-1': counted(1),
    order: rows === ids.length ? [...ids.keys()] : undefined,
  };
  const matches = Object.entries(ways).flatMap(([name, own]) =>
    own ? [{ name: name as Match['name'], rows: own, found: own.filter((row) => row >= 0).length }] : [],
  );
  return matches.filter(({ found }) => found > 0);
}

/** The matches that the source leaves possible, and whether one of them is beyond doubt. */
function likelyMatches(
  all: Match[],
  ids: Cell[],
  { keys, rows }: JoinedTable,
): { likely: Match[]; settled: boolean } {
  const distinct = all.filter(
    (match) => all.find((other) => String(other.rows) === String(match.rows)) === match,
  );
  if (!keys) return { likely: distinct, settled: distinct.length === 1 };
  const byId = distinct.find(({ name }) => name === 'id');
  const better = distinct.filter(
    ({ name, found }) => found > (byId?.found ?? 0) && !(byId && name === 'order'),
  );
  if (byId && better.length === 0) return { likely: [byId], settled: true };
  // Spikes often hold a row of the table in place of its id. That shows where they use every row, or no id at all.
  const holdRows = better.length === 1 && better[0].name.startsWith('from') && (!byId || rows === ids.length);
  return { likely: holdRows || !byId ? better : [...better, byId], settled: holdRows };
}

const byNumber = (a: Cell, b: Cell): number => Number(a) - Number(b);

/** Whether ids count up by one, from 0 or from 1. */
export const isRange = (ids: Cell[]): boolean =>
  (ids[0] === 0 || ids[0] === 1) && ids.every((id, row) => id === Number(ids[0]) + row);

/**
 * A table's rows, in the order of units or trials that have no ids. Where its own ids are a shuffled range, that is asked.
 * @param facts says so
 */
export function rowsInOrder(
  question: 'unitRows' | 'trialRows',
  ids: Cell[],
  facts: string,
  reading: Reading,
): number[] {
  const rows = [...ids.keys()];
  if (isRange(ids) || !isRange(ids.toSorted(byNumber))) return rows;
  const known = `${facts} With id, the first ${question === 'unitRows' ? 'unit' : 'trial'} is the one with the least id. With order, it is the first row.`;
  const answer = reading.decide(question, { known, options: ['id', 'order'], settled: false });
  return answer === 'id' ? rows.sort((a, b) => byNumber(ids[a], ids[b])) : rows;
}

/**
 * The column of a table to match `ids` by: of those `named` as ids, the one that has most of them. Failing any,
 * it is the pandas index, unless that merely numbers the rows.
 */
export function keyColumn(named: Variable[], table: Variable[], ids: Cell[]): Variable | undefined {
  const found = named.map((item) => rowsById(ids, cellsIn(item)).filter((row) => row >= 0).length);
  return (
    named[found.indexOf(Math.max(...found))] ?? table.find((item) => isIndex(item) && !isRange(cellsIn(item)))
  );
}

/** Whether there is any way to match the ids with the table's rows. */
export const canJoin = (ids: Cell[], table: JoinedTable): boolean => allMatches(ids, table).length > 0;

/**
 * @param ids of the units or the trials that have spikes
 * @returns [ids] each one's row, or −1; null where the table cannot be matched
 */
export function joinRows(
  question: 'unitRows' | 'trialRows',
  ids: Cell[],
  table: JoinedTable,
  reading: Reading,
): number[] | null {
  const all = allMatches(ids, table);
  const { likely, settled } = likelyMatches(all, ids, table);
  if (likely.length === 0) return null;
  const rowsOf = (name: unknown): number[] | undefined => all.find((match) => match.name === name)?.rows;
  // One answer serves all tables, and one that leaves no doubt needs none.
  const earlier = reading.guesses.find(({ id }) => id === question);
  const chosen = reading.choices[question];
  const isForAnother = earlier || (chosen !== undefined && chosen !== NONE && !rowsOf(chosen));
  if (settled && isForAnother) return likely[0].rows;
  if (earlier && earlier.status !== 'found') return rowsOf(earlier.value ?? earlier.provisional) ?? null;
  if (earlier) reading.guesses.splice(reading.guesses.indexOf(earlier), 1);

  const range = (own: Cell[]): string => {
    const sorted = own.toSorted((a, b) => lastNumber(a) - lastNumber(b));
    return `${sorted[0]} to ${sorted.at(-1)}`;
  };
  const facts = `The spikes have ${ids.length} ids, ${range(ids)}. ${table.name} has ${table.rows} rows, ${table.keys ? `with the ids ${range(table.keys)}` : 'and no ids'}.`;
  const ways = likely.map(({ name, found }) => `${name} (${MEANINGS[name]}; ${found} match)`);
  const others = all.filter(({ name, found }) => name === chosen || (settled && found === ids.length));
  const answer = reading.decide(question, {
    known: `${facts} That fits ${settled ? '' : 'any of: '}${listNames(ways)}.`,
    options: [...new Set([...likely, ...others].map(({ name }) => name)), NONE],
    settled,
  });
  return rowsOf(answer) ?? null;
}
