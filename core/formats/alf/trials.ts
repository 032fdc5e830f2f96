import { basename } from 'node:path';
import { cellsOf, numbersOf, type Table } from '../table.ts';
import { rowsOf, timesOf, type TrialTable } from '../trials.ts';
import { type AlfFile, collectionFiles, trialFolders } from './folders.ts';
import { AlfObject, revisionNotes } from './object.ts';

/** A timescale after a time, as in intervals_bpod, puts it on another clock. */
const OTHER_CLOCK = /(^|_)(times|intervals|timestamps)_[a-z]/i;
const EVENT = /(^|_)times$|_intervals_[01]$/i;
const FIRST_MOVEMENT = 'firstMovement_times';
/** As in the IBL's own extraction: a smaller turn is a flinch, and a movement may lead the cue a little. */
const MIN_TURN_RADIANS = 0.1;
const LEAD_SECONDS = 0.2;

/** The trials table with the loose attributes. On a clash, the table wins. */
async function readColumns(trials: AlfObject): Promise<Table> {
  const columns = await trials.table('table');
  for (const attribute of trials.attributes) {
    const inTable = columns.has(attribute) || columns.has(`${attribute}_0`);
    // itiDuration is known to have a row too few.
    if (inTable || ['table', 'itiDuration'].includes(attribute) || OTHER_CLOCK.test(attribute)) continue;
    const table = await trials.table(attribute);
    for (const [name, column] of table) {
      const key = table.size === 1 ? attribute : name;
      if (!columns.has(key)) columns.set(key, column);
    }
  }
  return columns;
}

/** Each trial's first turn of the wheel from its stimulus to its feedback, with a note that says so. */
async function firstMovements(
  files: AlfFile[],
  table: TrialTable,
): Promise<{ times: Float64Array; note: string } | null> {
  const named = (...names: string[]): string | undefined => names.find((name) => table.columns.has(name));
  const from = named('stimOn_times', 'visualStim_times', 'goCue_times');
  const to = named('feedback_times', 'response_times', 'intervals_1');
  const moves = new AlfObject(files, 'wheelMoves');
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
  const rule = amplitudes
    ? `of ${MIN_TURN_RADIANS} rad or more from ${lead} s before ${from}`
    : `of any size from ${from}`;
  const note = `${FIRST_MOVEMENT} was derived from wheelMoves: the first movement ${rule} until ${to}.`;
  return { times, note };
}

export async function readTrialTable(root: string, notes: string[]): Promise<TrialTable | null> {
  const [folder, ...otherTasks] = trialFolders(root);
  if (!folder) return null;
  const files = collectionFiles(folder);
  const object = new AlfObject(files, 'trials');
  const columns = await readColumns(object);
  for (const name of columns.keys()) if (OTHER_CLOCK.test(name)) columns.delete(name);

  if (otherTasks.length > 0) {
    const others = otherTasks.map((task) => basename(task)).join(', ');
    notes.push(`The trials are those in ${basename(folder)}; those in ${others} were not read.`);
  }
  notes.push(...revisionNotes([object]));
  const derived = columns.has(FIRST_MOVEMENT) ? null : await firstMovements(files, { columns });
  if (derived) {
    columns.set(FIRST_MOVEMENT, derived.times);
    notes.push(derived.note);
  }
  const excluded = cellsOf(columns.get('included') ?? []).filter((value) => value === 0).length;
  if (excluded > 0) {
    notes.push(
      `The recorders marked ${excluded} of ${rowsOf({ columns })} trials as not included. They are kept unless you select by the condition included = 1.`,
    );
  }
  const names = [...columns.keys()].filter((name) => EVENT.test(name));
  for (const name of names) columns.set(name, timesOf({ columns }, name));
  return { columns, events: { names, why: 'In ALF, the names of events end in _times.' } };
}
