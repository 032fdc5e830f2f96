// The page across a project's sessions.
import { z } from 'zod';
import type { SessionResults } from '../../core/analysis/sessions/reduce.ts';

export const sessionsView = {
  /** What is shown while no item or job is. */
  home: z.enum(['welcome', 'sessions']).default('welcome'),
  sessionsTab: z.enum(['scores', 'switches', 'counts', 'sessions']).default('scores'),
};

export const sessionsRequests = { getSessions: z.undefined() };

export interface SessionsReplies {
  getSessions: SessionResults[];
}
