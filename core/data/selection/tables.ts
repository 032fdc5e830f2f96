// What a selection needs to know of a session. It is small enough for the app's form to hold.
import { type Coverage, findCoverage } from '../session/coverage.ts';
import { findLapses, type Lapse } from '../session/drift.ts';
import type { Session } from '../session/session.ts';
import { sampleClock, type Sampling } from '../session/signals.ts';
import { findTimeStep, type TimeStep } from '../session/time-step.ts';

/** A `SessionSummary` is one. */
export interface SessionTables extends Pick<
  Session,
  'units' | 'trials' | 'clock' | 'nativeBinSeconds' | 'badTrials'
> {
  coverage: Coverage[];
  /** Absent for spikes. */
  sampling?: Sampling;
  /** Absent where spike times are fine enough for any bin. */
  timeStep?: TimeStep;
  /** The units that appear or vanish. Absent for signals. */
  lapses?: Lapse[];
}

export function tablesOf(session: Session): SessionTables {
  const { units, trials, clock, nativeBinSeconds, badTrials, signals } = session;
  const tables = { units, trials, clock, nativeBinSeconds, badTrials, coverage: findCoverage(session) };
  if (!signals) {
    const timeStep = nativeBinSeconds === null ? findTimeStep(session.spikes) : null;
    return { ...tables, lapses: findLapses(session, tables.coverage), ...(timeStep && { timeStep }) };
  }
  const { kind, times } = signals;
  return { ...tables, sampling: { kind, samples: times.length, seconds: sampleClock(times).seconds } };
}
