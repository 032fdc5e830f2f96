// Which row of a table belongs to each unit or trial. Ids come before position, and what could be off by one is asked.
import { NONE } from '../../data/source/guesses.ts';
import { listNames } from '../names.ts';
import type { Reading } from '../reading.ts';
import { isIndex } from '../roles.ts';
import { type Cell, cellsOf } from '../containers/table.ts';
import { columnOf, type Variable } from '../containers/variables.ts';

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

function rowsOfKeys<Key>(ids: Key[], keys: Key[]): number[] {
  const rows = new Map(keys.map((key, row) => [key, row]));
  return ids.map((id) => (Number.isNaN(id) ? -1 : (rows.get(id) ?? -1)));
}

/** By their text, or else by the number in each, as "unit_3" is 3. */
function rowsById(ids: Cell[], keys: Cell[]): number[] {
  const exact = rowsOfKeys(ids.map(String), keys.map(String));
  const numbers = [ids, keys].map((own) => own.map(lastNumber));
  const tellApart = numbers.every((own) => new Set(own).size === own.length);
  return tellApart && exact.every((row) => row < 0) ? rowsOfKeys(numbers[0], numbers[1]) : exact;
}

function allMatches(ids: Cell[], { rows, keys }: JoinedTable): Match[] {
  const numbers = ids.map((id) => Number(id ?? NaN));
  const shifted = (by: number): number[] | undefined =>
    keys &&
    rowsOfKeys(
      numbers.map((id) => id + by),
      keys.map((key) => Number(key ?? NaN)),
    );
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

/** Whether ids count up by one, from 0 or from 1. */
export const isRange = (ids: Cell[]): boolean =>
  (ids[0] === 0 || ids[0] === 1) && ids.every((id, row) => id === Number(ids[0]) + row);

/**
 * The column of a table to match `ids` by: of those `named` as ids, the one that has most of them. Failing any,
 * it is the pandas index, unless that merely numbers the rows.
 */
export function keyColumn(named: Variable[], table: Variable[], ids: Cell[]): Variable | undefined {
  const keysOf = ({ value }: Variable): Cell[] => cellsOf(columnOf(value));
  const found = named.map((item) => rowsById(ids, keysOf(item)).filter((row) => row >= 0).length);
  return (
    named[found.indexOf(Math.max(...found))] ?? table.find((item) => isIndex(item) && !isRange(keysOf(item)))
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
  const answer = reading.decide(question, {
    known: `${facts} That fits ${settled ? '' : 'any of: '}${listNames(ways)}.`,
    options: [
      ...new Set(
        [
          ...likely,
          ...all.filter(({ name, found }) => name === chosen || (settled && found === ids.length)),
        ].map(({ name }) => name),
      ),
      NONE,
    ],
    best: likely[0].name,
    settled,
  });
  return rowsOf(answer) ?? null;
}
