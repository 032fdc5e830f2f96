// The last step of every reader whose spikes lie on one clock: seconds, trials, and only units that fired.
import {
  type BehaviourSeries,
  makeSession,
  type Session,
  type Signals,
  type TrialEvent,
  type Trials,
  type Unit,
} from '../data/session/session.ts';
import type { RepeatedEvent, SessionMarks } from '../data/session/marks.ts';
import { trialStops } from '../data/selection/windows.ts';
import { firstFrom } from '../data/binning/bins.ts';
import { UserError } from '../errors.ts';
import { type ClockEvidence, perSecond, settleUnits, toSeconds } from './clock.ts';
import type { Reading } from './reading.ts';
import {
  findBounds,
  noTrials,
  readTrials,
  rowsOf,
  timesOf,
  type TrialTable,
  unitOf,
} from './trials/trials.ts';

export interface FoundMarks extends SessionMarks {
  /** The repeated events that the user chose. Each trial has the first of each as an event of its own. */
  chosen?: RepeatedEvent[];
}

/** [trials] The first time of an event in each trial, or NaN. */
function firstInTrials({ name, times }: RepeatedEvent, trials: Trials): TrialEvent {
  const stops = trialStops(trials);
  const firsts = trials.start.map((start, trial) => {
    const first = times[firstFrom(times, start)];
    return first >= start && first < stops[trial] ? first : NaN;
  });
  return { name: `first_${name}`, times: firsts };
}

export interface Parts extends Pick<ClockEvidence, 'trains' | 'spikeUnit' | 'sampleRate'> {
  name: string;
  units: Unit[];
  table: TrialTable | null;
  /** Takes how many of the spikes' and the trials' own units make a second, and the last spike's time. */
  behaviour: (perSecond: number[], end: number) => BehaviourSeries[];
  /** Takes what `behaviour` takes, and is called after it. */
  marks?: (perSecond: number[], end: number) => FoundMarks;
  rest?: Partial<Pick<Session, 'simulated' | 'observed' | 'invalid' | 'repeatedEvents' | 'intervals'>>;
}

export function withoutSilentUnits(session: Session): Session {
  const fired = (_: unknown, unit: number): boolean => session.spikes[unit].length > 0;
  const units = session.units.filter(fired);
  const silent = session.units.length - units.length;
  if (silent > 0) session.notes.push(`Units with no spikes were left out: ${silent}.`);
  return {
    ...session,
    units,
    spikes: session.spikes.filter(fired),
    observed: session.observed.filter(fired),
  };
}

export function requireSpikes(name: string, trains: Float64Array[]): void {
  if (!trains.some((train) => train.length > 0)) {
    throw new UserError(`${name} holds no spikes. Check that it was saved or downloaded whole.`);
  }
}

/** For signals, whose times are seconds already. */
export function assembleSignals(
  reading: Reading,
  {
    name,
    units,
    signals,
    table,
    behaviour,
    rest,
  }: Pick<Parts, 'name' | 'units' | 'table' | 'rest'> & { signals: Signals; behaviour: BehaviourSeries[] },
): Session {
  const { times } = signals;
  const sampleRate = {
    hertz: (times.length - 1) / (times[times.length - 1] - times[0]),
    why: "Samples are the source's own.",
  };
  const trials = trialsOfSamples(table, [times[0], times[times.length - 1]], sampleRate, reading);
  const spikes = units.map(() => new Float64Array(0));
  return makeSession({ name, units, spikes, signals, trials, behaviour, notes: reading.notes, ...rest });
}

/** The trials of a recording that comes in samples or bins. `extent` is its first and last time, in seconds. */
export function trialsOfSamples(
  table: TrialTable | null,
  extent: [number, number],
  sampleRate: ClockEvidence['sampleRate'],
  reading: Reading,
): Trials {
  if (!table || rowsOf(table) === 0) return noTrials();
  const bounds = findBounds(table, reading);
  const { trialUnit } = settleUnits(reading, {
    trains: [Float64Array.from(extent)],
    binned: true,
    anchor: timesOf(table, bounds.anchor),
    trialUnit: table.unit ?? unitOf(table, bounds.anchor),
    sampleRate,
  });
  return readTrials(table, bounds, trialUnit, perSecond(reading, sampleRate), reading);
}

/** Turns `trains` into seconds in place. */
export function assemble(reading: Reading, parts: Parts): Session {
  const { name, units, trains } = parts;
  requireSpikes(name, trains);
  const table = parts.table && rowsOf(parts.table) > 0 ? parts.table : null;
  const bounds = table && findBounds(table, reading);
  const anchor = bounds?.anchor;
  const { spikeUnit, trialUnit } = settleUnits(reading, {
    ...parts,
    anchor: table ? timesOf(table, anchor) : undefined,
    trialUnit: table ? (table.unit ?? unitOf(table, anchor)) : undefined,
  });
  const per = perSecond(reading, parts.sampleRate);
  const spikes = trains.map((train) => toSeconds(train, per(spikeUnit)));
  const trials = table && bounds ? readTrials(table, bounds, trialUnit, per, reading) : noTrials();
  const end = spikes.reduce((most, train) => Math.max(most, train.at(-1) ?? -Infinity), -Infinity);
  const behaviour = parts.behaviour([per(spikeUnit), per(trialUnit)], end);
  const { chosen = [], ...marks } = parts.marks?.([per(spikeUnit), per(trialUnit)], end) ?? {};
  if (trials.start.some(Number.isFinite))
    trials.events.push(...chosen.map((event) => firstInTrials(event, trials)));
  return withoutSilentUnits(
    makeSession({ name, units, spikes, trials, behaviour, notes: reading.notes, ...marks, ...parts.rest }),
  );
}
