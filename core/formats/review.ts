// The guesses that are made of a whole session, whichever format it came in.
import type { Session } from '../data/session.ts';
import type { Reading } from './reading.ts';

export function reviewSession(session: Session, reading: Reading): Session {
  return { ...session, notes: reading.notes };
}
