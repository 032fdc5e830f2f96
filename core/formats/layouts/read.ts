// Finds the spikes among a source's variables, and makes a session of them and of what lies beside them.
import type { ArraySource } from '../../data/array-source.ts';
import type { Session } from '../../data/session.ts';
import { UserError } from '../../errors.ts';
import { assemble } from '../assemble.ts';
import { type ClockEvidence, perSecond, settleUnits, type Stated, statedByName } from '../clock.ts';
import { isNamed, listNames, START, unitInName } from '../names.ts';
import { sizeOf } from '../npy.ts';
import type { Reading } from '../reading.ts';
import { findBounds, noTrials, readTrials, timesOf, type TrialTable } from '../trials.ts';
import { columnOf, isColumn, skippedReason, skippedReasons, type Variable } from '../variables.ts';
import { describesUnits, isTimeAxis } from './axes.ts';
import { BIN_WIDTH, settleBins, settleValues, survey } from './bin-width.ts';
import { arraysFromValues, sessionFromCounts } from './binned-session.ts';
import { binnedCandidates } from './binned.ts';
import { familyCandidates } from './families.ts';
import { flatCandidates } from './flat.ts';
import { findSeries } from './series.ts';
import { type Binned, type Candidate, SCORE, type Spikes } from './spikes.ts';
import { trainCandidates } from './trains.ts';
import { layOut, matchRows, readOwnTimes } from './trial-clock.ts';
import { findTrialTables, pickTrialTable } from './trial-tables.ts';
import { mergeTrials, onOneClock, sessionFromTrialTrains, trialExtents } from './trial-trains.ts';
import { describeUnits } from './units.ts';

export interface Contents {
  name: string;
  /** How messages call the source. */
  label: string;
  variables: Variable[];
  /** What its language counts from: 1 in MATLAB, and otherwise 0. */
  firstIndex: number;
  /** Gives the trials, from a file or else from `own`. */
  trials: (own: () => TrialTable | null) => Promise<TrialTable | null>;
}

const SAMPLE_RATE = /^(fs|sr|samp(le|ling)?_?(rate|freq|frequency)(_hz)?)$/;

/** Arrays whose names say nothing are read only when no name says "spikes". */
export function findCandidates(variables: Variable[], thorough: boolean): Candidate[] {
  const times = [...flatCandidates(variables), ...trainCandidates(variables)];
  const all = [
    ...times,
    ...binnedCandidates(variables, thorough),
    ...(thorough ? familyCandidates(variables) : []),
  ];
  return all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
}

function noSpikes({ label, variables }: Contents): UserError {
  const held = variables
    .filter(({ value }) => !skippedReason(value))
    .map(({ name, value }) => `${name} [${value.shape.join(', ')}]`);
  const reasons = skippedReasons(variables);
  const advice =
    findTrialTables(variables).length > 0 && reasons.length === 0
      ? 'If these are trials, open the spikes, and give this as their trials (--trials).'
      : 'Save spike_times with spike_units, one array of times for each unit, or counts in bins. Or name the array with --spikes.';
  return new UserError(
    [
      `No spikes were found in ${label}. It holds: ${listNames(held) || 'nothing that is read'}.`,
      ...reasons,
      advice,
    ].join(' '),
  );
}

function findSpikes(contents: Contents, reading: Reading): Spikes {
  const { variables } = contents;
  const chosen = reading.choices.spikes;
  const named = findCandidates(variables, false);
  const sure = named.some(({ name, score }) =>
    chosen === undefined ? score >= SCORE.namedCounts : name === chosen,
  );
  const candidates = sure ? named : findCandidates(variables, true);
  if (!candidates.some(({ score }) => score > SCORE.onRequest || chosen !== undefined))
    throw noSpikes(contents);
  const picked = reading.pick('spikes', candidates, {
    least: candidates.length === 1 ? SCORE.possible : SCORE.byForm,
  });
  if (!picked) throw noSpikes(contents);
  return picked.read(reading);
}

/** What single values beside the spikes say of their times. */
function statedClock(variables: Variable[]): Pick<ClockEvidence, 'sampleRate' | 'spikeUnit'> {
  const single = (pattern: RegExp): Variable | undefined =>
    variables.find(
      ({ field, value }) => isNamed(field, pattern) && sizeOf(value.shape) === 1 && isColumn(value),
    );
  const [rate, unit] = [single(SAMPLE_RATE), single(/^time_?units?$/)];
  const hertz = Number(rate && columnOf(rate.value)[0]);
  const named = unit && unitInName(`in ${columnOf(unit.value)[0]}`);
  const spikeUnit: Stated | undefined = named && { unit: named, why: `${unit.name} says so.` };
  // A lower rate is that of the behaviour or of a field potential.
  return {
    sampleRate: rate && hertz >= 5000 ? { hertz, why: `${rate.name} says so.` } : undefined,
    spikeUnit,
  };
}

async function readBinned(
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
  const table = await contents.trials(() =>
    pickTrialTable(
      continuous ? findTrialTables(offGrid) : findTrialTables(columns, { rows: lengths.length }),
      reading,
    ),
  );
  const extent = { from, to: to.reduce((a, b) => Math.max(a, b)), samples: 1 / width, firstIndex };
  const own = continuous
    ? null
    : readOwnTimes(matchRows(table, binned.trialColumns, lengths.length), lengths.length, extent, reading);
  if (toCount === null) return arraysFromValues(binned, name, bins, own, reading);

  const units = describeUnits(binned, binned.units, variables, firstIndex, reading);
  const trials = own
    ? layOut(
        lengths.map(() => from),
        to,
        own,
        width,
      )
    : continuousTrials(table, from, to[0], width, reading);
  const firsts = own ? Array.from(trials.start, (time) => Math.round(time / width)) : [0];
  return sessionFromCounts(
    binned,
    { name, units, trials, grid: { width, firsts }, toCount, others },
    reading,
  );
}

/** The trials of one binned recording, whose first bin starts at `from` on their clock and at 0 on ours. */
function continuousTrials(
  table: TrialTable | null,
  from: number,
  to: number,
  width: number,
  reading: Reading,
): Session['trials'] {
  if (!table) return noTrials();
  const bounds = findBounds(table, reading);
  const sampleRate = { hertz: 1 / width, why: "Samples are the source's own bins." };
  const { trialUnit } = settleUnits(reading, {
    trains: [Float64Array.of(from, to)],
    binned: true,
    anchor: timesOf(table, bounds.anchor),
    trialUnit: statedByName(bounds.anchor ?? '', unitInName(bounds.anchor ?? '')),
    sampleRate,
  });
  const trials = readTrials(table, bounds, trialUnit, perSecond(reading, sampleRate), reading);
  const shift = (times: Float64Array): Float64Array => times.map((time) => time - from);
  const events = trials.events.map(({ name, times }) => ({ name, times: shift(times) }));
  return { ...trials, start: shift(trials.start), stop: shift(trials.stop), events };
}

export async function readVariables(contents: Contents, reading: Reading): Promise<Session | ArraySource> {
  const { name, variables, firstIndex } = contents;
  const spikes = findSpikes(contents, reading);
  reading.progress(0.9);
  for (const reason of skippedReasons(variables)) reading.notes.push(reason);
  const others = variables.filter((item) => !spikes.used.includes(item));
  if (spikes.kind === 'binned') return readBinned(spikes, contents, others, reading);

  const units = describeUnits(spikes, spikes.trains.length, variables, firstIndex, reading);
  const { sampleRate, spikeUnit: stated } = statedClock(others);
  const spikeUnit = spikes.unit ?? stated;
  const extents = spikes.kind === 'trialTrains' ? trialExtents(spikes) : [];
  if (spikes.kind === 'trialTrains' && !onOneClock(extents)) {
    const columns = others.filter((item) => !describesUnits(item));
    const found = await contents.trials(() =>
      pickTrialTable(
        spikes.trialColumns ? findTrialTables(columns) : findTrialTables(columns, { rows: extents.length }),
        reading,
      ),
    );
    const table = matchRows(found, spikes.trialColumns, extents.length);
    return sessionFromTrialTrains(
      { ...spikes, unit: spikeUnit },
      { name, units, table, sampleRate },
      reading,
    );
  }

  const tables = findTrialTables(others);
  let table = await contents.trials(() => pickTrialTable(tables, reading));
  const ofTrials = tables.filter(({ score }) => score > 2).flatMap((candidate) => candidate.variables);
  if (spikes.kind === 'trialTrains' && !table) {
    table = matchRows(null, spikes.trialColumns, extents.length);
    if (![...table.columns.keys()].some((column) => isNamed(column, START))) {
      ['start_time', 'stop_time'].forEach((column, side) =>
        table?.columns.set(
          column,
          extents.map((extent) => extent[side]),
        ),
      );
      reading.notes.push('Each trial was taken to run from its first spike to its last.');
    }
  }
  return assemble(reading, {
    name,
    units,
    trains: spikes.kind === 'trains' ? spikes.trains : spikes.trains.map(mergeTrials),
    spikeUnit,
    sampleRate,
    table,
    behaviour: (scales, end) =>
      findSeries(
        others.filter((item) => !ofTrials.includes(item)),
        scales,
        end,
        reading,
      ),
  });
}
