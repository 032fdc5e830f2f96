// The last step of every reader: seconds, trials, and only units that fired.
import { firstFrom } from '../data/binning/bins.ts';
import { trialStops } from '../data/selection/windows.ts';
import type { RepeatedEvent } from '../data/session/marks.ts';
import {
  makeSession,
  noTrials,
  type Session,
  type SessionParts,
  type Signals,
  type TrialEvent,
  type Trials,
} from '../data/session/session.ts';
import { UserError } from '../errors.ts';
import { type ClockEvidence, perSecond, settleUnits, toSeconds } from './clock.ts';
import type { Reading } from './reading.ts';
import { findBounds, readTrials, rowsOf, timesOf, type TrialTable, unitOf } from './trials/trials.ts';

/** What a source holds beside its activity and its trials. */
export interface Beside extends Partial<Session> {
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

/** What tells the unit of other times: they are in s or ms, or in one of `scales`, and end near `end`. */
export interface Pace {
  /** How many of the spikes' and the trials' own units make a second. */
  scales: number[];
  /** The last spike, in seconds. */
  end: number;
}

export interface Parts extends Pick<Session, 'name' | 'units'> {
  table: TrialTable | null;
  beside: (pace: Pace) => Beside;
}

/** The session, with the reader's notes and without the units that never fire. */
export function sessionOf(parts: SessionParts, { notes }: Reading): Session {
  const session = makeSession({ ...parts, notes });
  if (session.signals) return session;
  const fired = <Item>(all: Item[]): Item[] => all.filter((_, unit) => session.spikes[unit].length > 0);
  const { units, spikes, spikeCounts, observed } = session;
  const silent = units.length - fired(units).length;
  if (silent > 0) notes.push(`Units with no spikes were left out: ${silent}.`);
  return {
    ...session,
    units: fired(units),
    spikes: fired(spikes),
    observed: fired(observed),
    ...(spikeCounts && { spikeCounts: fired(spikeCounts) }),
  };
}

export function requireSpikes(name: string, trains: Float64Array[]): void {
  if (!trains.some((train) => train.length > 0)) {
    throw new UserError(`${name} holds no spikes. Check that it was saved or downloaded whole.`);
  }
}

/** Settles the units of time, and reads the trials in seconds. */
function settleClock(
  found: TrialTable | null,
  evidence: ClockEvidence,
  reading: Reading,
): { trials: Trials; scales: number[] } {
  const table = found && rowsOf(found) > 0 ? found : null;
  const bounds = table && findBounds(table, reading);
  const { spikeUnit, trialUnit } = settleUnits(reading, {
    ...evidence,
    anchor: table ? timesOf(table, bounds?.anchor) : undefined,
    trialUnit: table ? (table.unit ?? unitOf(table, bounds?.anchor)) : undefined,
  });
  const per = perSecond(reading, evidence.sampleRate);
  const ofSpikes = per(spikeUnit);
  const trials = table && bounds ? readTrials(table, bounds, trialUnit, per, reading) : noTrials();
  return { trials, scales: [ofSpikes, per(trialUnit)] };
}

/** The trials of a recording that comes in samples or bins. `extent` is its first and last time, in seconds. */
export const trialsOfSamples = (
  table: TrialTable | null,
  extent: [number, number],
  sampleRate: ClockEvidence['sampleRate'],
  reading: Reading,
): Trials =>
  settleClock(table, { trains: [Float64Array.from(extent)], binned: true, sampleRate }, reading).trials;

/** For signals, whose times are seconds already. */
export function assembleSignals(
  { table, ...parts }: Omit<Parts, 'beside'> & Beside,
  signals: Signals,
  reading: Reading,
): Session {
  const { times } = signals;
  const [first, last] = [times[0], times[times.length - 1]];
  const sampleRate = { hertz: (times.length - 1) / (last - first), why: "Samples are the source's own." };
  const trials = trialsOfSamples(table, [first, last], sampleRate, reading);
  return sessionOf({ ...parts, signals, trials }, reading);
}

/** Turns the trains into seconds in place. */
export function assemble(
  { name, units, table, beside }: Parts,
  clock: ClockEvidence,
  reading: Reading,
): Session {
  requireSpikes(name, clock.trains);
  const { trials, scales } = settleClock(table, clock, reading);
  const spikes = clock.trains.map((train) => toSeconds(train, scales[0]));
  const end = spikes.reduce((most, train) => Math.max(most, train.at(-1) ?? -Infinity), -Infinity);
  const { chosen = [], ...rest } = beside({ scales, end });
  if (trials.start.some(Number.isFinite))
    trials.events.push(...chosen.map((event) => firstInTrials(event, trials)));
  return sessionOf({ name, units, spikes, trials, ...rest }, reading);
}
