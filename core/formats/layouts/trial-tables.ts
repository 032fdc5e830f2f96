// Which variables make a table of trials: columns of one length, in one struct or file.
import {
  AREA,
  DURATION,
  EVENT,
  isNamed,
  PERHAPS_EVENT,
  QUALITY,
  SPIKES,
  START,
  TIME,
  TRIALS,
  UNIT_ID,
  UNITS,
} from '../names.ts';
import { sizeOf } from '../npy.ts';
import type { Reading } from '../reading.ts';
import { columnsOfArray, type Table } from '../table.ts';
import type { TrialTable } from '../trials.ts';
import { columnOf, isColumn, isVector, rowMajor, type Variable } from '../variables.ts';

const MAX_TRIALS = 1_000_000;

export interface TableCandidate {
  name: string;
  score: number;
  variables: Variable[];
  read: () => TrialTable;
}

const isPair = ({ value, field }: Variable): boolean =>
  value.kind === 'numbers' &&
  value.shape.length === 2 &&
  value.shape[1] === 2 &&
  (isNamed(field, TRIALS) || isNamed(field, /intervals$/));

const rowCount = (item: Variable): number => (isPair(item) ? item.value.shape[0] : sizeOf(item.value.shape));

/** Structs inside a struct of trials are part of it. */
function tableName({ group }: Variable): string {
  const parts = group.split('.');
  const last = parts.findLastIndex((part) => isNamed(part, TRIALS));
  return last < 0 ? group : parts.slice(0, last + 1).join('.');
}

function readTable(variables: Variable[]): TrialTable {
  const columns: Table = new Map();
  const fields = variables.map(({ field }) => field);
  for (const item of variables) {
    const { value, field } = item;
    const name = fields.indexOf(field) === fields.lastIndexOf(field) ? field : item.name;
    if (value.kind !== 'numbers' || !isPair(item)) columns.set(name, columnOf(value));
    else
      for (const [side, column] of columnsOfArray(name, { data: rowMajor(value), shape: value.shape }))
        columns.set(side, column);
  }
  return { columns };
}

const describesUnits = ({ field, group }: Variable): boolean =>
  !isNamed(group, TRIALS) &&
  [AREA, QUALITY, UNIT_ID, SPIKES].some((pattern) => isNamed(field, pattern) && !/^labels?$/i.test(field));

/**
 * @param anyTable whether the variables are known to be of trials, whatever their names
 * @param rows the number of trials, where the spikes tell it. All columns of that length are then one table.
 */
export function findTrialTables(
  variables: Variable[],
  { anyTable = false, rows = 0 } = {},
): TableCandidate[] {
  const tables = new Map<string, Variable[]>();
  for (const item of variables) {
    const count = rowCount(item);
    if (count === 0 || count > MAX_TRIALS || (rows > 0 && count !== rows)) continue;
    if (!(isColumn(item.value) || (isPair(item) && !isVector(item.value)))) continue;
    if (!anyTable && (describesUnits(item) || isNamed(item.group.split('.').at(-1) ?? '', UNITS))) continue;
    const key = rows > 0 ? '' : `${count} ${tableName(item)}`;
    tables.set(key, [...(tables.get(key) ?? []), item]);
  }
  const all = [...tables.values()];
  return all.flatMap((own) => {
    const group = tableName(own[0]);
    const start = own.find((item) => isNamed(item.field, START) || isPair(item));
    const event = own.find(
      ({ field }) =>
        [EVENT, PERHAPS_EVENT].some((pattern) => isNamed(field, pattern)) && !isNamed(field, DURATION),
    );
    const isSeries =
      !start && own.some(({ field }) => isNamed(field, TIME) || isNamed(field, /_(t|ts|timestamps)$/));
    const lone = rowCount(own[0]) === 1 && !start;
    const score = lone ? 0 : 2 * Number(isNamed(group, TRIALS)) + (start ? 2 : event && !isSeries ? 1 : 0);
    if (score === 0 && rows === 0 && (!anyTable || lone)) return [];
    const shared = group === '' || all.some((other) => other !== own && tableName(other[0]) === group);
    const name = rows > 0 ? group || 'variables' : shared ? (start ?? event ?? own[0]).name : group;
    return [{ name, score: score + 1, variables: own, read: () => readTable(own) }];
  });
}

export function pickTrialTable(tables: TableCandidate[], reading: Reading): TrialTable | null {
  return tables.length === 0
    ? null
    : (reading.pick('trialTable', tables, { optional: true })?.read() ?? null);
}
