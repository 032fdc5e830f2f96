// NWB's tables of intervals: one is the trials, and others label stretches of the recording.
import { type LabelledIntervals, tidyIntervals } from '../../data/session/marks.ts';
import type { Trials } from '../../data/session/session.ts';
import { shareOf } from '../../data/values.ts';
import { range } from '../../numerics/matrices.ts';
import type { Stated } from '../clock.ts';
import { contentOf } from '../containers/hdf5.ts';
import { type Cell, numbersOf, type Table } from '../containers/table.ts';
import { isNamed, listNames, TRIALS } from '../names.ts';
import type { Reading } from '../reading.ts';
import type { TrialTable } from '../trials/trials.ts';
import type { NwbContents } from './contents.ts';
import type { NwbColumn, NwbTable } from './table.ts';

export const INVALID_TIMES = 'intervals/invalid_times';
export const SECONDS: Stated = { unit: 's', why: 'NWB times are seconds.' };

/** Names of a session's long stages, and of what an animal or its brain does unprompted. */
const STAGES = /epoch|sleep|spontaneous/;
const BOUTS =
  /(^|_)(stages?|staging|states?|hypnogram|scoring|bouts?|episodes?|syllables?|motifs?|ethogram|n?rem|sws|a?wake|ripples?|swrs?|spindles?|seizures?|immobility|freezing|groom(ing)?|rear(ing|s)?|running|locomotion|art[ei]facts?)(_|$)/;
const STAGE_LABEL =
  /^(w|n[1-4]|ma|rest(ing)?|run|walk(ing)?|still|immobile|freeze|drowsy)$|^(a?wake|n?rem|non_?rem|sws|sleep|groom|rear)|_(a?wake|sleep)$/;
const PRESENTATIONS = /presentation|stim/;
const LABEL =
  /^((sleep|behaviou?r(al)?|brain|epoch)_?)?(labels?|stages?|states?|behaviou?rs?|names?|types?|syllables?|motifs?)$/;
const MAX_LABELS = 200;

function boundOf(table: NwbTable, role: 'start' | 'stop', { inventory }: Reading): NwbColumn | undefined {
  return inventory.withRole(role, table.columns, new RegExp(`^${role}_time$`))[0];
}

/** [rows] seconds. undefined where the table has no such columns. */
export function readSpans(table: NwbTable, reading: Reading): Pick<Trials, 'start' | 'stop'> | undefined {
  const [start, stop] = (['start', 'stop'] as const).map((role) => {
    const column = boundOf(table, role, reading);
    const values = table.values(column);
    if (!column || !values) return undefined;
    const times = Float64Array.from(numbersOf(values, column.name));
    reading.inventory.use(column, role);
    return times;
  });
  return start && stop && { start, stop };
}

/** The column that names a table's rows, and each row's name. A row's several tags are joined. */
export function readLabels(
  table: NwbTable,
  { inventory }: Reading,
  ...patterns: RegExp[]
): { column: NwbColumn; labels: string[] } | undefined {
  const texts = table.columns.filter(
    (column) => contentOf(column.dataset) === 'text' && !inventory.roleOf(column),
  );
  const named = inventory.withRole('label', table.columns, ...patterns, LABEL, /^tags$/);
  const tagsOf = (cells: Cell[]): Cell[] => cells.filter((cell) => cell !== null);
  for (const column of [...named, ...texts]) {
    const labels = table.lists(column)?.map((cells) => tagsOf(cells).join(', ').trim());
    if (labels?.some(Boolean) && (inventory.roleOf(column) || new Set(labels).size <= MAX_LABELS))
      return { column, labels };
  }
  return undefined;
}

/** Whether a table's name, its labels or the user say that it holds stages or bouts. */
function holdsStages(table: NwbTable, reading: Reading): boolean {
  const { inventory } = reading;
  const role = inventory.roleOf(table);
  if (role) return role === 'label';
  if (/trial/i.test(table.field)) return false;
  if (inventory.withRole('label', table.columns).length > 0 || isNamed(table.field, STAGES)) return true;
  if (isNamed(table.field, PRESENTATIONS)) return false;
  if (isNamed(table.field, BOUTS)) return true;
  const labels = reading.optional(table, () => readLabels(table, reading))?.labels ?? [];
  return shareOf(labels, (label) => isNamed(label, STAGE_LABEL)) > 0.5;
}

/** Those with rows, but for the invalid times. */
export const intervalTables = ({ tables }: NwbContents, reading: Reading): NwbTable[] =>
  [...tables.values()].filter(
    (table) =>
      table.rows > 0 &&
      (table.path !== INVALID_TIMES || reading.inventory.roleOf(table)) &&
      (table.path.startsWith('intervals/') ||
        boundOf(table, 'start', reading) ||
        reading.inventory.roleOf(table) === 'trial'),
  );

function trialScore(table: NwbTable, reading: Reading): number {
  const role = reading.inventory.roleOf(table);
  if (role) return role === 'trial' ? 4 : 0;
  if (!table.path.startsWith('intervals/')) return /trial/i.test(table.field) ? 0.5 : 0;
  return table.field === 'trials' ? 3 : /trial/i.test(table.field) ? 2 : holdsStages(table, reading) ? 0 : 1;
}

export function readTrialTable(tables: NwbTable[], reading: Reading): TrialTable | null {
  const { inventory } = reading;
  const candidates = tables.map((table) => ({ table, name: table.name, score: trialScore(table, reading) }));
  const table = tables.length > 0 && reading.pick('trialTable', candidates, { optional: true })?.table;
  if (!table) return null;
  inventory.use(table, 'trial', 'It has a row for each trial.');
  const columns: Table = new Map();
  const skipped: string[] = [];
  for (const column of table.columns) {
    if (column.field === 'id' && !inventory.roleOf(column)) {
      inventory.use(column, 'trial');
      continue;
    }
    const made = table.spread(column);
    if (made.size === 0) {
      skipped.push(column.field);
      inventory.skip(column, 'It holds more than a number or a text for each trial.');
    } else if (!made.has(column.field)) {
      if (inventory.roleOf(column) === 'unused') continue;
      inventory.use(column, 'other', `It is read as the columns ${listNames([...made.keys()])}.`);
    }
    for (const [name, values] of made) columns.set(name, values);
  }
  if (skipped.length > 0) {
    reading.notes.push(
      `These columns of ${table.name} hold more than a value a row, and were skipped: ${listNames(skipped)}.`,
    );
  }
  const bounds = {
    start: 'start_time',
    stop: 'stop_time',
    why: 'NWB bounds an interval with start_time and stop_time.',
  };
  return { name: table.name, columns, unit: SECONDS, ...(columns.has(bounds.start) && { bounds }) };
}

/** The tables that are not the trials, but for those that are named for trials, stimuli or events. */
export function readIntervalTables(tables: NwbTable[], reading: Reading): LabelledIntervals[] {
  const { inventory } = reading;
  return tables.flatMap((table) => {
    if (inventory.isUsed(table) || !inventory.allows(table, 'label')) return [];
    if (!holdsStages(table, reading) && isNamed(table.field, TRIALS, PRESENTATIONS, /event/)) {
      inventory.skip(table, `It is not the trials. Choose it with --trial-table, or give it the role label.`);
      return [];
    }
    const read = (): LabelledIntervals[] => {
      const spans = readSpans(table, reading);
      const named = readLabels(table, reading);
      const isBounded = (row: number): boolean =>
        Number.isFinite(spans && spans.stop[row] - spans.start[row]);
      const labels = range(table.rows).map((row) =>
        isBounded(row) ? named?.labels[row] || table.field : '',
      );
      const intervals = spans && tidyIntervals({ name: table.name, ...spans, labels });
      inventory.skip(table, 'None of its rows starts and then stops.');
      if (!intervals || intervals.labels.length === 0) return [];
      inventory.use(table, 'label');
      if (named) inventory.use(named.column, 'label');
      return [intervals];
    };
    return reading.optional(table, read) ?? [];
  });
}
