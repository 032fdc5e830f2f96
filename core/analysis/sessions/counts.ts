// How many states a model uses, over sessions.
import type { Estimate } from '../../numerics/paired-interval.ts';
import { meanOverSessions } from './estimates.ts';
import {
  gatherOver,
  type LeftOut,
  type Pool,
  type PooledValue,
  type PoolModel,
  type SessionValue,
} from './pool.ts';

export interface PooledCounts {
  activeStates: PooledValue & { leftOut: LeftOut[] };
  statesPerTrial: PooledValue;
  /** States per trial in each fifth of a session's trials, and the last less the first. null if none has five trials. */
  course: { sessions: SessionValue<number[]>[]; means: Estimate[]; change: Estimate } | null;
  /** Of the course. */
  leftOut: LeftOut[];
}

export function poolCounts(pool: Pool, model: PoolModel): PooledCounts {
  const [activeStates, statesPerTrial] = (['activeStates', 'statesPerTrial'] as const).map((key) => {
    const { sessions, leftOut } = gatherOver(pool, model, (own) => own[key]);
    const mean = meanOverSessions(sessions.map(({ value }) => value));
    return { model: model.name, sessions, leftOut, mean };
  });
  const { sessions, leftOut } = gatherOver<number[]>(
    pool,
    model,
    ({ course }) => course ?? 'It has too few trials for a course over the session.',
  );
  const courses = sessions.map(({ value }) => value);
  const course = courses.at(0) && {
    sessions,
    means: courses[0].map((_, part) => meanOverSessions(courses.map((own) => own[part]))),
    change: meanOverSessions(courses.map((own) => own[own.length - 1] - own[0])),
  };
  return { activeStates, statesPerTrial, course: course ?? null, leftOut };
}
