import { expect, test } from 'vitest';
import { choicesWithTrials, withoutStaleRate } from '../../../core/operations/answers.ts';
import { typedNumber } from '../../../renderer/forms/numbers.ts';
import { inAppWords } from '../../../renderer/forms/wording.ts';
import { decodingProblem, sourceProblem } from '../../../renderer/pages/source/outcome.ts';

test('a typed number is taken whole, or not at all', () => {
  expect(['30000', ' 1.5 ', '−.5', '3e4'].map(typedNumber)).toEqual([30_000, 1.5, -0.5, 30_000]);
  expect(['30,000', '1,5', '30 000', '0x10', '5 ms', ''].map(typedNumber)).toEqual(Array(6).fill(NaN));
});

test.each([
  ['Choose with --kinematics from: a, b.', 'Choose with “Movement” from: a, b.'],
  ['Test on a block instead (--split block).', 'Test on a block instead (“Test on”: block).'],
  ['Answer with --time-unit s|ms', 'Answer with “What unit are the spike times in?”'],
  ['Answer with --sample-rate HZ', 'Answer with “How many samples were recorded a second?”'],
  ['a--bin, --mouse 3 and --bin.nwb stay', 'a--bin, --mouse 3 and --bin.nwb stay'],
])('the app names its own control in “%s”', (message, shown) => expect(inAppWords(message)).toBe(shown));

test('an answer given with a new file of trials holds, and one about the old file does not', () => {
  const earlier = { trials: 'old.csv', trialStart: 'onset', timeUnit: 'ms' };
  expect(choicesWithTrials({ ...earlier, eventClock: 'trial' }, 'new.csv', earlier)).toEqual({
    trials: 'new.csv',
    eventClock: 'trial',
    timeUnit: 'ms',
  });
});

test('a corrected time unit takes no sample rate along, unless one is still needed', () => {
  const earlier = { timeUnit: 'samples', sampleRate: 1000 };
  expect(withoutStaleRate({ ...earlier, timeUnit: 's' }, earlier)).toEqual({ timeUnit: 's' });
  const asked = { ...earlier, timeUnit: 's', trialTimeUnit: 'samples' };
  expect(withoutStaleRate(asked, earlier)).toEqual(asked);
});

test('Build and Decode are refused where no setting could make them work', () => {
  const sound = { kind: 'session', format: 'Tables', guesses: [], diagnosis: null, behaviour: [{}] };
  const changes = [{}, { diagnosis: {} }, { guesses: [{ status: 'unsettled' }] }, { behaviour: [] }];
  const refused = (problem) => changes.map((change) => problem({ ...sound, ...change }) !== null);
  expect(refused(sourceProblem)).toEqual([false, true, true, false]);
  expect(refused(decodingProblem)).toEqual([false, true, true, true]);
});
