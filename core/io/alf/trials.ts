import type { Reading } from '../reading.ts';
import { numbersOf, type Table } from '../containers/table.ts';
import { timesOf, type TrialTable } from '../trials/trials.ts';
import type { AlfFile } from './folders.ts';
import { AlfObject, revisionNotes } from './object.ts';

/** A timescale after a time, as in intervals_bpod, puts it on another clock. */
const OTHER_CLOCK = /(^|_)(times|intervals|timestamps)_[a-z]/i;
const EVENT = /(^|_)times$|_intervals_[01]$/i;
const TRIALS = 'trials';
const FIRST_MOVEMENT = 'firstMovement_times';
/** As in the IBL's own extraction: a smaller turn is a flinch, and a movement may lead the cue a little. */
const MIN_TURN_RADIANS = 0.1;
const LEAD_SECONDS = 0.2;

/** The trials table with the loose attributes. On a clash, the table wins. */
async function readColumns(trials: AlfObject, { inventory }: Reading): Promise<Table> {
  const columns = await trials.table('table');
  const skip = (field: string, why: string): void =>
    inventory.skip({ name: `${TRIALS}.${field}`, field }, why);
  trials.use('table', 'other', 'Its columns are listed one by one.');
  for (const attribute of trials.attributes.filter((name) => name !== 'table')) {
    if (columns.has(attribute) || columns.has(`${attribute}_0`))
      skip(attribute, "The trials' table has it too.");
    else if (attribute === 'itiDuration') skip(attribute, 'It is known to have a row too few.');
    else if (OTHER_CLOCK.test(attribute)) skip(attribute, 'It is on another clock.');
    else {
      const table = await trials.table(attribute);
      if (table.size > 1) trials.use(attribute, 'other', 'Its columns are listed one by one.');
      for (const [name, column] of table) {
        const key = table.size === 1 ? attribute : name;
        if (!columns.has(key)) columns.set(key, column);
      }
    }
  }
  for (const name of [...columns.keys()].filter((key) => OTHER_CLOCK.test(key))) {
    columns.delete(name);
    skip(name, 'It is on another clock.');
  }
  return columns;
}

/** Each trial's first turn of the wheel from its stimulus to its feedback, with a note that says so. */
async function firstMovements(
  moves: AlfObject,
  table: TrialTable,
): Promise<{ times: Float64Array; note: string } | null> {
  const named = (...names: string[]): string | undefined => names.find((name) => table.columns.has(name));
  const from = named('stimOn_times', 'visualStim_times', 'goCue_times');
  const to = named('feedback_times', 'response_times', 'intervals_1');
  const starts = (await moves.table('intervals')).get('intervals_0');
  if (!from || !to || !starts) return null;
  const amplitudes = await moves.numbers('peakAmplitude');
  const onsets = Float64Array.from(numbersOf(starts, 'wheelMoves.intervals'))
    .filter((_, move) => !amplitudes || Math.abs(amplitudes[move]) >= MIN_TURN_RADIANS)
    .sort();
  const lead = amplitudes ? LEAD_SECONDS : 0;
  const ends = timesOf(table, to);
  const times = timesOf(table, from).map((time, trial) => {
    const onset = onsets.find((candidate) => candidate > time - lead) ?? NaN;
    return onset < ends[trial] ? onset : NaN;
  });
  moves.use('peakAmplitude', 'other', `It helps to find ${FIRST_MOVEMENT}.`);
  const rule = amplitudes
    ? `of ${MIN_TURN_RADIANS} rad or more from ${lead} s before ${from}`
    : `of any size from ${from}`;
  const note = `${FIRST_MOVEMENT} was derived from wheelMoves: the first movement ${rule} until ${to}.`;
  return { times, note };
}

/** @param files those of the collection that holds the trials */
export async function readTrialTable(files: AlfFile[], reading: Reading): Promise<TrialTable | null> {
  const { inventory, notes } = reading;
  const [object, moves] = [TRIALS, 'wheelMoves'].map((name) => new AlfObject(files, name, inventory));
  if (object.attributes.length === 0) return null;
  const columns = await readColumns(object, reading);
  notes.push(...revisionNotes([object]));
  const derived = columns.has(FIRST_MOVEMENT) ? null : await firstMovements(moves, { columns });
  if (derived) {
    columns.set(FIRST_MOVEMENT, derived.times);
    notes.push(derived.note);
  }
  const names = [...columns.keys()].filter((name) => EVENT.test(name));
  for (const name of names) columns.set(name, timesOf({ columns }, name));
  return { name: TRIALS, columns, events: { names, why: 'In ALF, the names of events end in _times.' } };
}
