// What a selection needs to know of a session. It is small enough for the app's form to hold.
import { type Coverage, findCoverage } from './coverage.ts';
import type { Session } from './session.ts';
import { sampleClock, type Sampling } from './signals.ts';

/** A `SessionSummary` is one. */
export interface SessionTables extends Pick<
  Session,
  'units' | 'trials' | 'clock' | 'nativeBinSeconds' | 'badTrials'
> {
  coverage: Coverage[];
  /** Absent for spikes. */
  sampling?: Sampling;
}

export function tablesOf(session: Session): SessionTables {
  const { units, trials, clock, nativeBinSeconds, badTrials, signals } = session;
  const tables = { units, trials, clock, nativeBinSeconds, badTrials, coverage: findCoverage(session) };
  if (!signals) return tables;
  const { kind, times } = signals;
  return { ...tables, sampling: { kind, samples: times.length, seconds: sampleClock(times).seconds } };
}
