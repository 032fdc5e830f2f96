// The guesses that are made of a whole session, whichever format it came in.
import type { ArraySource } from '../data/dataset.ts';
import { badTrialsIn, findBadTrials, rowsOfMarks } from '../data/session/bad-trials.ts';
import { asksOfBreaks, findGaps, type Verdict } from '../data/session/gaps.ts';
import type { BadTrials, Session, TrialCondition } from '../data/session/session.ts';
import { lengthOf, totalSeconds } from '../data/session/spans.ts';
import { NONE } from '../data/source/guesses.ts';
import { greatest, roughly } from '../data/values.ts';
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
  });
  const badTrials = options.get(answer)?.filter(({ rows }) => rows.length > 0) ?? [];
  return badTrials.length > 0 ? { badTrials } : {};
}

const OF_BREAKS: Verdict = {
  meaning: 'unrecorded',
  settled: true,
  why: 'They lie between the trials, or between recording blocks.',
};

/** Each probe has a verdict of its own. The guess shows one that is in doubt, or else that of the most silence. */
function settleGaps(session: Session, reading: Reading): Pick<Session, 'gaps'> {
  const all = findGaps(session);
  const ofBreaks = asksOfBreaks(all);
  const [first] = all
    .map(({ probe, breaks, others, verdict }) =>
      ofBreaks ? { probe, spans: breaks, ...OF_BREAKS } : { probe, spans: others, ...verdict },
    )
    .filter(({ spans }) => spans.length > 0)
    .sort((a, b) => Number(a.settled) - Number(b.settled) || totalSeconds(b.spans) - totalSeconds(a.spans));
  if (!first) return {};
  const { probe, spans, meaning, settled, why } = first;
  const longest = greatest(spans.map(lengthOf));
  const apart = !ofBreaks && all.some(({ breaks }) => breaks.length > 0);
  reading.decide('gaps', {
    known: `Stretches in which no unit${all.length > 1 && probe ? ` of ${probe}` : ''} fires: ${spans.length}, of up to ${roughly(longest)} s, the first at ${spans[0][0].toFixed(1)} s. ${why}${apart ? ' Those between trials or recording blocks are not counted here: they were not recorded.' : ''}`,
    options: ['silence', 'unrecorded'],
    best: meaning,
    settled,
  });
  const { gaps } = reading.choices;
  return gaps ? { gaps } : {};
}

export function reviewSession(session: Session, reading: Reading): Session {
  return {
    ...session,
    ...settleBadTrials(session.trials.conditions, reading),
    ...settleGaps(session, reading),
  };
}

export function reviewArrays(arrays: ArraySource, reading: Reading): ArraySource {
  return { ...arrays, ...settleBadTrials(arrays.conditions ?? [], reading) };
}
