// Makes a session of the spikes among a source's variables, and of what lies beside them.
import type { ArraySource } from '../../data/dataset.ts';
import type { Session } from '../../data/session/session.ts';
import { assemble } from '../assemble.ts';
import type { ClockEvidence } from '../clock.ts';
import { sizeOf } from '../containers/npy.ts';
import { cellsIn, columnOf, isColumn, skippedReasons, type Variable } from '../containers/variables.ts';
import { isNamed, START, unitInName } from '../names.ts';
import type { Reading } from '../reading.ts';
import type { TrialTable } from '../trials/trials.ts';
import { describesUnits } from './axes.ts';
import { findSpikes } from './find-spikes.ts';
import { canJoin } from './join.ts';
import { readBinned } from './read-binned.ts';
import { findBeside } from './series.ts';
import type { Contents, TrialTrains } from './spikes.ts';
import { matchRows, withChosenColumns } from './trial-rows.ts';
import { findTrialTables, pickTrialTable, rowCount } from './trial-tables.ts';
import { mergeTrials, onOneClock, sessionFromTrialTrains, trialExtents } from './trial-trains.ts';
import { describeUnits } from './units.ts';

const SAMPLE_RATE = /^(fs|sr|samp(le|ling)?_?(rate|freq|frequency)(_hz)?|time_?stamps_?per_?second)$/;
/** A lower rate is that of the behaviour or of a field potential. */
const LEAST_SAMPLE_RATE = 5000;

/** What single values beside the spikes say of their times. */
function statedClock(
  variables: Variable[],
  spikes: Variable,
  { inventory }: Reading,
): Pick<ClockEvidence, 'sampleRate' | 'spikeUnit'> {
  const singles = variables.filter(
    ({ value, role }) => !role && sizeOf(value.shape) === 1 && isColumn(value),
  );
  const valueOf = ({ value }: Variable): unknown => columnOf(value)[0];
  const unitOf = (item: Variable): ReturnType<typeof unitInName> => unitInName(`in ${valueOf(item)}`);
  // Plexon's header, as FieldTrip keeps it, counts timestamps by its Frequency.
  const rate = singles.find(
    (item) =>
      (isNamed(item.field, SAMPLE_RATE) || /FileHeader\.(AD)?Frequency$/.test(item.name)) &&
      Number(valueOf(item)) >= LEAST_SAMPLE_RATE,
  );
  const unit = singles.find(
    (item) =>
      isNamed(item.field, item.group === spikes.name ? /^(time_?)?units?$/ : /^time_?units?$/) &&
      unitOf(item),
  );
  const stated = unit && unitOf(unit);
  if (rate) inventory.use(rate, 'other', 'It gives the sample rate.');
  if (unit) inventory.use(unit, 'other', 'It gives the unit of time.');
  return {
    sampleRate: rate && { hertz: Number(valueOf(rate)), why: `${rate.name} says so.` },
    spikeUnit: unit && stated && { unit: stated, why: `${unit.name} says so.` },
  };
}

/** The table of trials for spikes that come trial by trial: one that is named so, or else the loose columns that have a row a trial. */
function tableBeside(
  { trialColumns, trains }: TrialTrains,
  others: Variable[],
  reading: Reading,
): TrialTable | null {
  const columns = others.filter((item) => !describesUnits(item));
  const trials = trains[0]?.length ?? 0;
  if (!trialColumns) return pickTrialTable(findTrialTables(columns, { rows: trials }), reading);
  const named = findTrialTables(columns, { events: reading.choices.events });
  if (named.some(({ score }) => score > 2)) return pickTrialTable(named, reading);
  const ids = cellsIn(trialColumns[0]);
  const sizes = [...new Set(columns.map(rowCount))].filter(
    (rows) => rows > 1 && rows <= 2 * trials && canJoin(ids, { name: '', rows }),
  );
  const loose = sizes.length > 0 ? findTrialTables(columns, { rows: Math.min(...sizes) }) : named;
  const table = pickTrialTable(loose, reading);
  return table && { ...table, loose: true };
}

export async function readVariables(contents: Contents, reading: Reading): Promise<Session | ArraySource> {
  const { name, label, variables, firstIndex } = contents;
  const { inventory } = reading;
  const spikes = findSpikes(label, variables, reading);
  reading.progress(0.9);
  for (const reason of skippedReasons(variables)) reading.notes.push(reason);
  for (const item of spikes.used) if (!inventory.isUsed(item)) inventory.use(item, 'spikes');
  const taken = new Set([...spikes.used, ...(spikes.beside ?? [])].map((item) => item.name));
  const others = variables.filter((item) => !taken.has(item.name));
  if (spikes.kind === 'binned') return readBinned(spikes, contents, others, reading);

  const stated = statedClock(others, spikes.used[0], reading);
  const clock = { ...stated, spikeUnit: spikes.unit ?? stated.spikeUnit };
  const units = describeUnits({ ...spikes, count: spikes.trains.length, firstIndex }, others, reading);
  const free = others.filter((item) => !inventory.isUsed(item));
  const extents = spikes.kind === 'trialTrains' ? trialExtents(spikes) : [];
  if (spikes.kind === 'trialTrains' && !onOneClock(extents)) {
    const found = await contents.trials(() => tableBeside(spikes, free, reading));
    const table = withChosenColumns(matchRows(found, spikes, reading), free, reading);
    return sessionFromTrialTrains(spikes, { name, units, table }, clock, reading);
  }

  const tables = findTrialTables(free, { events: reading.choices.events });
  let table = await contents.trials(() => pickTrialTable(tables, reading));
  if (spikes.kind === 'trialTrains' && !table) {
    table = matchRows(null, spikes, reading);
    if (![...table.columns.keys()].some((column) => isNamed(column, START))) {
      const [starts, stops] = [0, 1].map((side) => extents.map((extent) => extent[side]));
      table.columns.set('start_time', starts).set('stop_time', stops);
      reading.notes.push('Each trial was taken to run from its first spike to its last.');
    }
  }
  const ofTrials = new Set(
    tables.filter(({ score }) => score > 2).flatMap((candidate) => candidate.variables),
  );
  const trains = spikes.kind === 'trains' ? spikes.trains : spikes.trains.map(mergeTrials);
  const series = free.filter((item) => !ofTrials.has(item));
  const beside = findBeside(free, reading, series);
  table &&= withChosenColumns(table, free, reading);
  return assemble({ name, units, table, beside }, { ...clock, trains }, reading);
}
