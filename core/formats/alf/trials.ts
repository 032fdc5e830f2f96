import { basename } from 'node:path';
import type { TrialEvent, Trials } from '../../data/session.ts';
import { type Cell, cellsOf, type Column, type Table } from '../table.ts';
import { type AlfFile, collectionFiles, trialFolders } from './folders.ts';
import { AlfObject, numbersOf, revisionNotes } from './object.ts';

/** A timescale after a time, as in intervals_bpod, puts it on another clock. */
const OTHER_CLOCK = /(^|_)(times|intervals|timestamps)_[a-z]/i;
const EVENT = /(^|_)times$|_intervals_[01]$/i;
const FIRST_MOVEMENT = 'firstMovement_times';
/** As in the IBL's own extraction: a smaller turn is a flinch, and a movement may lead the cue a little. */
const MIN_TURN_RADIANS = 0.1;
const LEAD_SECONDS = 0.2;

/** Without rounding noise: a rig's 1 − 0.8 must be the same condition as its 0.2. */
function conditionValues(column: Column): Cell[] {
  const digits = column instanceof Float32Array ? 7 : 12;
  return cellsOf(column).map((cell) =>
    typeof cell === 'number' && !Number.isInteger(cell) ? Number(cell.toPrecision(digits)) : cell,
  );
}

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
  { events, stop }: Trials,
): Promise<{ event: TrialEvent; note: string } | null> {
  const named = (...names: string[]): TrialEvent | undefined =>
    names.flatMap((name) => events.filter((event) => event.name === name))[0];
  const from = named('stimOn_times', 'visualStim_times', 'goCue_times');
  const to = named('feedback_times', 'response_times') ?? { name: 'the end of the trial', times: stop };
  const moves = new AlfObject(files, 'wheelMoves');
  const starts = (await moves.table('intervals')).get('intervals_0');
  if (!from || !starts) return null;
  const amplitudes = await moves.numbers('peakAmplitude');
  const onsets = Float64Array.from(numbersOf(starts, 'wheelMoves.intervals'))
    .filter((_, move) => !amplitudes || Math.abs(amplitudes[move]) >= MIN_TURN_RADIANS)
    .sort();
  const lead = amplitudes ? LEAD_SECONDS : 0;
  const times = from.times.map((time, trial) => {
    const onset = onsets.find((candidate) => candidate > time - lead) ?? NaN;
    return onset < to.times[trial] ? onset : NaN;
  });
  const rule = amplitudes
    ? `of ${MIN_TURN_RADIANS} rad or more from ${lead} s before ${from.name}`
    : `of any size from ${from.name}`;
  const note = `${FIRST_MOVEMENT} was derived from wheelMoves: the first movement ${rule} until ${to.name}.`;
  return { event: { name: FIRST_MOVEMENT, times }, note };
}

/** A session with no trials gives a table with no rows. */
export async function readTrials(root: string, notes: string[]): Promise<Trials> {
  const [folder, ...otherTasks] = trialFolders(root);
  const files = folder ? collectionFiles(folder) : [];
  const object = new AlfObject(files, 'trials');
  const columns = await readColumns(object);
  const rows = [...columns.values()][0]?.length ?? 0;
  const trials: Trials = {
    start: new Float64Array(rows).fill(NaN),
    stop: new Float64Array(rows).fill(NaN),
    events: [],
    conditions: [],
  };
  for (const [name, column] of columns) {
    const times = (): Float64Array =>
      Float64Array.from(numbersOf(column, `trials.${name}`), (time) => (Number.isFinite(time) ? time : NaN));
    if (name === 'intervals_0') trials.start = times();
    else if (name === 'intervals_1') trials.stop = times();
    else if (EVENT.test(name)) trials.events.push({ name, times: times() });
    else if (!OTHER_CLOCK.test(name)) trials.conditions.push({ name, values: conditionValues(column) });
  }

  if (otherTasks.length > 0) {
    const others = otherTasks.map((task) => basename(task)).join(', ');
    notes.push(`The trials are those in ${basename(folder)}; those in ${others} were not read.`);
  }
  notes.push(...revisionNotes([object]));
  const derived = columns.has(FIRST_MOVEMENT) ? null : await firstMovements(files, trials);
  if (derived) {
    trials.events.push(derived.event);
    notes.push(derived.note);
  }
  const excluded = cellsOf(columns.get('included') ?? []).filter((value) => value === 0).length;
  if (excluded > 0) {
    notes.push(
      `The recorders marked ${excluded} of ${rows} trials as not included. They are kept unless you select by the condition included = 1.`,
    );
  }
  return trials;
}
