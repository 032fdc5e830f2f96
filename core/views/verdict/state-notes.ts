// What the verdict says of each of a fit's states, wherever they are named.
import type { Timeline } from '../../data/dataset.ts';
import type { Fit } from '../../ssm/result.ts';
import type { StateEvidence } from '../../ssm/verdict/evidence.ts';
import { stateLabel } from '../plot/style.ts';
import { trialTime } from '../plot/trial-time.ts';
import { rounded, withMinus } from '../wording.ts';

type Noted = Pick<Fit, 'evidence'>;

/** As "trials 1 to 40", or in a lone trial "120 to 300 s". */
function stretchText(timeline: Timeline, [first, last]: NonNullable<StateEvidence['stretch']>): string {
  const { offsets, trialNumbers } = timeline;
  if (trialNumbers.length === 1) {
    const { x, unit } = trialTime(timeline);
    const [from, to] = [first, last + 1].map((bin) => withMinus(rounded(x(bin), 6)));
    return unit === 'bins' ? `bins ${from} to ${to}` : `${from} to ${to} ${unit}`;
  }
  const [from, to] = [first, last].map((bin) => trialNumbers[offsets.findLastIndex((at) => at <= bin)] + 1);
  return from === to ? `trial ${from}` : `trials ${from} to ${to}`;
}

/** [K] What a state is, where it is less than it seems: `brief` goes after its name, and `full` stands alone. */
export function stateNotes(
  { evidence }: Noted,
  timeline: Timeline,
): ({ brief: string; full: string } | null)[] {
  const retells = evidence?.verdict === 'time-course' && evidence.states.length > 1;
  return (evidence?.states ?? []).map(({ stretch }) => {
    if (!stretch) return retells ? { brief: 'time course', full: 'Retells the shared time course' } : null;
    const part = stretchText(timeline, stretch);
    return { brief: `only marks ${part}`, full: `Only marks ${part}` };
  });
}

/** The names that figures give the states: those that the user gave, each with its note. */
export function notedNames(fit: Noted, timeline: Timeline, names: string[] = []): string[] {
  if (!fit.evidence) return names;
  return stateNotes(fit, timeline).map((note, state) =>
    note ? `${stateLabel(state, names)} (${note.brief})` : (names[state] ?? ''),
  );
}

export const REPEATABILITY =
  'The share of bins that a state and its partner in a refit both have (Dice’s index), averaged over the refits: 1 is the same state each time.';
