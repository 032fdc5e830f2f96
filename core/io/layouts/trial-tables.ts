// Which variables make a table of trials: columns of one length, in one struct or file.
import type { Role } from '../../data/source/inventory.ts';
import { groupBy } from '../../numerics/lists.ts';
import { sizeOf } from '../containers/npy.ts';
import { type Column, columnsOfArray } from '../containers/table.ts';
import { columnOf, hasTwoColumns, isColumn, rowMajor, type Variable } from '../containers/variables.ts';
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
import type { Reading } from '../reading.ts';
import { isIndex, plays } from '../roles.ts';
import type { TrialTable } from '../trials/trials.ts';

const MAX_TRIALS = 1_000_000;
const MAX_COLUMNS = 100;
const STAGES = /stage|sleep|bout|hypnogram|scoring|ripple|spindle|(^|_)states?($|_)/;

export interface TableCandidate {
  name: string;
  score: number;
  variables: Variable[];
}

const isPair = ({ value, field }: Variable): boolean =>
  hasTwoColumns(value) && isNamed(field, TRIALS, /intervals$/);

/** FieldTrip's matrix of whatever else is known of each trial. */
const isTrialInfo = ({ value, field }: Variable): boolean =>
  field === 'trialinfo' && value.kind === 'numbers' && value.shape.length === 2;

const isMatrix = (item: Variable): boolean => isPair(item) || isTrialInfo(item);

export const rowCount = (item: Variable): number =>
  isMatrix(item) ? item.value.shape[0] : sizeOf(item.value.shape);

/** The columns among variables, by their struct or file and their length. */
export function tablesAmong(variables: Variable[]): Variable[][] {
  const columns = variables.filter(({ value }) => isColumn(value));
  return [...groupBy(columns, (item) => `${rowCount(item)} ${item.group}`).values()];
}

/** Structs inside a struct of trials are part of it. */
function tableName({ group }: Variable): string {
  const parts = group.split('.');
  const last = parts.findLastIndex((part) => isNamed(part, TRIALS));
  return last < 0 ? group : parts.slice(0, last + 1).join('.');
}

/** Variables of one length as a table. A matrix gives a column for each of its own. */
export function tableOf(variables: Variable[]): TrialTable {
  const [columns, items] = [new Map<string, Column>(), new Map<string, Variable>()];
  const byField = groupBy(variables, ({ field }) => field);
  for (const item of variables.filter((other) => !isIndex(other))) {
    const { value, field } = item;
    const name = byField.get(field)?.length === 1 ? field : item.name;
    const stem = field === 'trialtime' ? 'trial' : name;
    const own =
      value.kind === 'numbers' && isMatrix(item)
        ? columnsOfArray(stem, { ...value, data: rowMajor(value) }, MAX_COLUMNS)
        : [[name, columnOf(value)] as const];
    for (const [key, column] of own) {
      columns.set(key, column);
      items.set(key, item);
    }
  }
  return { name: variables[0]?.group, columns, items, index: variables.find(isIndex) };
}

const OF_TRIALS: Role[] = ['trial', 'start', 'stop', 'event', 'condition', 'label'];

const isOfUnits = ({ field, group }: Variable): boolean =>
  isNamed(group.split('.').at(-1) ?? '', UNITS) ||
  (!isNamed(group, TRIALS) && isNamed(field, AREA, QUALITY, UNIT_ID, SPIKES) && !/^labels?$/i.test(field));

/** Whether a table's name, or a column's, says that its rows are stretches of a recording and no trials. */
const holdsIntervals = (table: Variable[]): boolean =>
  table.some(({ role }) => role === 'label') ||
  (!table.some(({ name, role }) => isNamed(name, TRIALS) || role === 'trial' || role === 'condition') &&
    table.some(
      ({ group, field }) => isNamed(group, STAGES) || isNamed(field, /^(sleep_?)?(stage|state|bout)s?(_|$)/),
    ));

/**
 * @param anyTable whether the variables are known to be of trials, whatever their names
 * @param events the names that the user gave as events
 * @param rows the number of trials, where the spikes tell it. All columns of that length are then one table.
 */
export function findTrialTables(
  variables: Variable[],
  { anyTable = false, rows = 0, events = [] as string[] } = {},
): TableCandidate[] {
  const columns = variables.filter((item) => {
    const count = rowCount(item);
    if (count === 0 || count > MAX_TRIALS || (rows > 0 && count !== rows)) return false;
    if (!isColumn(item.value) && !isMatrix(item)) return false;
    return item.role ? OF_TRIALS.includes(item.role) : anyTable || !isOfUnits(item);
  });
  const tables = groupBy(columns, (item) => (rows > 0 ? '' : `${rowCount(item)} ${tableName(item)}`));
  const all = [...tables.values()].filter((own) => !own.every(isIndex));
  return all.flatMap((own) => {
    const group = tableName(own[0]);
    const start = own.find((item) => plays(item, 'start', START) || isPair(item));
    const event = own.find(
      ({ field, role }) => !role && isNamed(field, EVENT, PERHAPS_EVENT) && !isNamed(field, DURATION),
    );
    const isSeries = !start && own.some(({ field }) => isNamed(field, TIME, /_(t|ts|timestamps)$/));
    const lone = rowCount(own[0]) === 1 && (!start || /\.json$/i.test(own[0].file ?? ''));
    const isChosen = own.some(({ field, role }) => role === 'start' || events.includes(field));
    const score =
      8 * Number(isChosen) +
      (lone ? 0 : 2 * Number(isNamed(group, TRIALS)) + (start ? 2 : event && !isSeries ? 1 : 0));
    if (score === 0 && rows === 0 && (!anyTable || lone)) return [];
    const shared = group === '' || all.some((other) => other !== own && tableName(other[0]) === group);
    const name = rows > 0 ? group || 'variables' : shared ? (start ?? event ?? own[0]).name : group;
    return [{ name, score: rows === 0 && !anyTable && holdsIntervals(own) ? 0 : score + 1, variables: own }];
  });
}

export function pickTrialTable(tables: TableCandidate[], reading: Reading): TrialTable | null {
  const picked = tables.length > 0 && reading.pick('trialTable', tables, { optional: true });
  for (const { variables, name } of tables.filter((table) => table !== picked))
    reading.inventory.skip(
      variables,
      `${name} is not taken as the table of trials. --trial-table changes that.`,
    );
  return picked ? tableOf(picked.variables) : null;
}
