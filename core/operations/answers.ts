// Which of the user's answers about a source still hold when another of them changes.
import type { GuessId, ImportChoices } from '../data/source/guesses.ts';

/** An answer about a file of trials that was not changed along with that file was about the old one. */
export function choicesWithTrials(
  asked: ImportChoices,
  trials: string | undefined,
  earlier: ImportChoices,
): ImportChoices {
  if (trials === earlier.trials) return asked;
  const isOfOldFile = (id: GuessId): boolean =>
    id === 'trials' || (/^(trial|event|goodTrials)/.test(id) && String(asked[id]) === String(earlier[id]));
  const kept = Object.entries(asked).filter(([id]) => !isOfOldFile(id as GuessId));
  return { ...Object.fromEntries(kept), ...(trials && { trials }) };
}

/** A sample rate that was given for one unit of time goes with it, unless a time is still in samples. */
export function withoutStaleRate(asked: ImportChoices, earlier: ImportChoices): ImportChoices {
  const inSamples = ({ timeUnit, trialTimeUnit }: ImportChoices): boolean =>
    [timeUnit, trialTimeUnit].includes('samples');
  const { sampleRate, ...others } = asked;
  return inSamples(earlier) && !inSamples(asked) && asked.timeUnit && sampleRate === earlier.sampleRate
    ? others
    : asked;
}
