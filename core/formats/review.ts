// The guesses that are made of a whole session, whichever format it came in.
import type { ArraySource } from '../data/array-source.ts';
import { type BadTrials, badTrialsIn, findBadTrials, rowsOfMarks } from '../data/bad-trials.ts';
import { NONE } from '../data/guesses.ts';
import type { Session, TrialCondition } from '../data/session.ts';
import type { Reading } from './reading.ts';

const namesOf = (marks: BadTrials[], joint: string): string => marks.map(({ column }) => column).join(joint);

/** Several columns may mark trials, each for a reason of its own. Together they are one option. */
function settleBadTrials(conditions: TrialCondition[], reading: Reading): Pick<Session, 'badTrials'> {
  const named = findBadTrials(conditions);
  const possible = conditions.flatMap((condition) => badTrialsIn(condition) ?? []);
  if (named.length === 0 && (reading.choices.goodTrials ?? NONE) === NONE) return {};
  const trials = conditions[0]?.values.length;
  // A column that calls every trial bad was never filled in.
  const found = named.filter(({ rows }) => rows.length < trials);
  const options = new Map(
    [found, ...possible.map((marks) => [marks])].map((own) => [namesOf(own, '+') || NONE, own]),
  );
  const answer = reading.decide('goodTrials', {
    known:
      found.length > 0
        ? `By ${namesOf(found, ' and ')}, ${rowsOfMarks(found).size} of the ${trials} trials are bad, and are left out of datasets.`
        : 'No column tells some trials from others as bad.',
    options: [...new Set([...options.keys(), NONE])],
    best: namesOf(found, '+') || NONE,
    settled: true,
  });
  const badTrials = options.get(answer)?.filter(({ rows }) => rows.length > 0) ?? [];
  return badTrials.length > 0 ? { badTrials } : {};
}

export function reviewSession(session: Session, reading: Reading): Session {
  return { ...session, ...settleBadTrials(session.trials.conditions, reading), notes: reading.notes };
}

export const reviewArrays = (arrays: ArraySource, reading: Reading): ArraySource => ({
  ...arrays,
  ...settleBadTrials(arrays.conditions ?? [], reading),
});
