// A source that comes in bins: counts become a session, and other values signals or arrays that are fitted as they are.
import type { ArraySource } from '../../data/dataset.ts';
import type { Session, Trials } from '../../data/session/session.ts';
import { trialsOfSamples } from '../assemble.ts';
import { isNamed } from '../names.ts';
import type { Reading } from '../reading.ts';
import { isIndex } from '../roles.ts';
import { cellsOf } from '../containers/table.ts';
import { toRowMajor } from '../containers/npy.ts';
import type { TrialTable } from '../trials/trials.ts';
import {
  columnOf,
  holdsNumbers,
  isColumn,
  numberValue,
  rowMajor,
  type Variable,
} from '../containers/variables.ts';
import { describesUnits, isTimeAxis } from './axes.ts';
import { BIN_WIDTH, settleBins, settleValues, survey } from './bin-width.ts';
import { arraysFromValues, sessionFromCounts, sessionFromValues } from './binned-session.ts';
import type { Contents } from './contents.ts';
import { findMarks, intervalsOf } from './marks.ts';
import type { Binned } from './spikes.ts';
import { layOut, readOwnTimes } from './trial-clock.ts';
import { matchRows } from './trial-rows.ts';
import { findTrialTables, pickTrialTable, rowCount } from './trial-tables.ts';
import { describeUnits } from './units.ts';

/** The trials of one binned recording, whose first bin starts at `from` on their clock and at 0 on ours. */
function continuousTrials(
  table: TrialTable | null,
  from: number,
  to: number,
  width: number,
  reading: Reading,
): Trials {
  const sampleRate = { hertz: 1 / width, why: "Samples are the source's own bins." };
  const trials = trialsOfSamples(table, [from, to], sampleRate, reading);
  const shift = (times: Float64Array): Float64Array => times.map((time) => time - from);
  const events = trials.events.map(({ name, times }) => ({ name, times: shift(times) }));
  return { ...trials, start: shift(trials.start), stop: shift(trials.stop), events };
}

/** A matrix with a value for each trial and bin, as a vector of the trials end to end. Any other is left as it is. */
function endToEnd(item: Variable, { lengths }: Binned): Variable {
  const [trials, bins, { shape }] = [lengths.length, lengths[0], item.value];
  if (!holdsNumbers(item) || trials === bins || trials === 1 || lengths.some((length) => length !== bins))
    return item;
  if (String(shape) === String([trials, bins])) return { ...item, value: numberValue(rowMajor(item.value)) };
  if (String(shape) !== String([bins, trials])) return item;
  return { ...item, value: numberValue(toRowMajor(rowMajor(item.value), [trials, bins])) };
}

/** What is marked in one recording: labels with a value a bin, and events and intervals on the source's own clock. */
function withMarks(
  session: Session,
  variables: Variable[],
  { from, to, width }: { from: number; to: number; width: number },
  reading: Reading,
): Session {
  const bins = Math.round((to - from) / width);
  const edges = Float64Array.from({ length: bins + 1 }, (_, bin) => bin * width);
  const labels = variables.filter(
    (item) => item.role === 'label' && isColumn(item.value) && rowCount(item) === bins,
  );
  for (const item of labels) reading.inventory.use(item, 'label');
  const { repeatedEvents, intervals } = findMarks(variables, [1 / width], to, reading);
  const shift = (times: Float64Array): Float64Array => times.map((time) => time - from);
  return {
    ...session,
    repeatedEvents: repeatedEvents.map((event) => ({ ...event, times: shift(event.times) })),
    intervals: [
      ...labels.map(({ field, value }) => intervalsOf(field, cellsOf(columnOf(value)), edges)),
      ...intervals.map((own) => ({ ...own, start: shift(own.start), stop: shift(own.stop) })),
    ],
  };
}

/** @param others the variables that the layout did not take up */
export async function readBinned(
  binned: Binned,
  contents: Contents,
  others: Variable[],
  reading: Reading,
): Promise<Session | ArraySource> {
  const { name, variables, firstIndex } = contents;
  const { lengths, continuous } = binned;
  const found = survey(binned);
  const bins = settleBins(binned, found, binned.timeAxis ? [binned.timeAxis, ...others] : variables, reading);
  const { width, from } = bins;
  const toCount = settleValues(binned, found, width, reading);
  const to = lengths.map((length) => from + length * width);
  const columns = others.filter(
    (item) => !isTimeAxis(item) && !describesUnits(item) && !isNamed(item.field, BIN_WIDTH),
  );
  const offGrid = columns.filter(({ value }) => !value.shape.includes(lengths[0]));
  const { events } = reading.choices;
  const table = await contents.trials(() =>
    pickTrialTable(
      continuous ? findTrialTables(offGrid, { events }) : findTrialTables(columns, { rows: lengths.length }),
      reading,
    ),
  );
  const extent = { from, to: to.reduce((a, b) => Math.max(a, b)), samples: 1 / width, firstIndex };
  const own = continuous
    ? null
    : readOwnTimes(
        matchRows(table, binned.trialColumns, lengths.length, reading),
        lengths.length,
        extent,
        reading,
      );
  const units = describeUnits(binned, binned.units, others, firstIndex, reading);
  const hasMarks = others.some(({ role }) => role === 'event' || role === 'label');
  if (toCount === null && (own || !(table || hasMarks)))
    return arraysFromValues(binned, name, bins, own, reading, units);

  const trials = own
    ? layOut(
        lengths.map(() => from),
        to,
        own,
        width,
      )
    : continuousTrials(table, from, to[0], width, reading);
  const firsts = own ? Array.from(trials.start, (time) => Math.round(time / width)) : [0];
  const series = others
    .filter(
      (item) =>
        !reading.inventory.isUsed(item) && !isIndex(item) && (item.role ?? 'behaviour') === 'behaviour',
    )
    .map((item) => endToEnd(item, binned));
  const parts = { name, units, trials, others: series };
  const session =
    toCount === null
      ? sessionFromValues(binned, { ...parts, width }, reading)
      : sessionFromCounts(binned, { ...parts, grid: { width, firsts }, toCount }, reading);
  for (const item of series)
    if (session.behaviour.some((own) => own.name === item.name)) reading.inventory.use(item, 'behaviour');
  return continuous ? withMarks(session, others, { from, to: to[0], width }, reading) : session;
}
