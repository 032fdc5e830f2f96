// A fit's verdict in words. It imports no figure and no part of the engine, so that any job can load it.
import type { Estimate } from '../../numerics/paired-interval.ts';
import type { Fit } from '../../ssm/result.ts';
import { choosesStates } from '../../ssm/spec.ts';
import type { Gains, Verdict } from '../../ssm/verdict/evidence.ts';
import { fixed, type Sentence, sentences } from '../wording.ts';

export type Judged = Pick<Fit, 'spec' | 'evidence'> & { model: { K: number } };

const LABELS: Record<Verdict, string> = {
  states: 'States',
  'time-course': 'Time course',
  none: 'No evidence',
};

/** In a word or two, for a list. */
export const verdictLabel = (verdict?: Verdict | null): string => (verdict ? LABELS[verdict] : 'Not tested');

/** In nats a bin, as "0.250 (0.230 to 0.270)". Thousandths are a tenth of the least gain that counts. */
export const gainText = ({ value, interval }: Estimate): string =>
  fixed(value, 3) + (interval ? ` (${interval.map((end) => fixed(end, 3)).join(' to ')})` : '');

/** The model without states. A recording with few trials has no shared time course, and no drift is taken from it. */
export const rivalText = ({ timeCourse }: Gains): string =>
  `one linear system${timeCourse ? ' with slow drift and a time course that all trials share' : ''}`;

function finding(verdict: Verdict, gains: Gains): string {
  const unseen = gains.timeCourse ? 'unseen training data' : 'unseen stretches of time';
  return {
    states: `There is evidence of states: switching predicted ${unseen} better than ${rivalText(gains)}.`,
    'time-course': `States here only retell the time course that all trials share: switching predicted ${unseen} better than one linear system, but not clearly so once that system had the time course.`,
    none: `There is no evidence of states: switching did not predict ${unseen} clearly better than ${rivalText(gains)}.`,
  }[verdict];
}

/** What that means for the fit's own states. */
function bearing(verdict: Verdict, { spec, model: { K } }: Judged): Sentence {
  if (verdict !== 'none') return K === 1 && 'This fit has only one state.';
  if (K > 1) return `This fit has ${K} states only because its settings allow them, so they are no finding.`;
  return choosesStates(spec) && 'So this fit has one state.';
}

/**
 * One or two plain sentences, which claim no more than was tested.
 * @param origin for a fit that was applied: the source that was fitted, and the verdict on that
 */
export function verdictSentence(fit: Judged, origin?: { source: string; verdict?: Verdict }): string {
  const { evidence, spec } = fit;
  if (origin?.verdict)
    return `These data were not tested for states. The verdict on ${origin.source}, which the model was fitted to, was “${verdictLabel(origin.verdict).toLowerCase()}”.`;
  if (!evidence) {
    const untested = spec.skipVerdict ? 'The verdict was skipped' : 'This fit has no verdict';
    return `${untested}, so it is not known whether the data have states.`;
  }
  const { verdict, test } = evidence;
  return sentences(
    test ? finding(verdict, test.gains) : 'There are too few training data to test for states.',
    bearing(verdict, fit),
  );
}
