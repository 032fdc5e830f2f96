import { expect, test } from 'vitest';
import { findCoverage } from '../../../core/data/session/coverage.ts';
import { spansWithin, totalSeconds } from '../../../core/data/session/spans.ts';
import { Reading } from '../../../core/io/reading.ts';
import { reviewSession } from '../../../core/io/review.ts';
import { buildDataset, fit, readSource } from '../../../core/library/index.ts';
import { casePath, datasetAt, lacks, missingBins, recording } from './cases.ts';
import { poissonSession } from './sessions.ts';

const within = (time, from, to) => time >= from && time < to;
const TASK = { trials: 48 };

/** The answer to the guess, with a question mark if it is open, and the seconds from 10 to 190 s that were not recorded. */
function read(session, choices = {}) {
  const reading = new Reading(choices);
  const [{ spans }] = findCoverage(reviewSession(session, reading));
  const guess = reading.guesses.find(({ id }) => id === 'gaps');
  return { answer: guess && (guess.value ?? '?'), masked: 180 - totalSeconds(spansWithin(spans, 10, 190)) };
}

const silentIf = (isSilent, options, rate = 10) =>
  poissonSession((time, _, place) => (isSilent({ time, ...place }) ? 0 : rate), { most: rate, ...options });

test.each([
  ['a steady recording', () => false, TASK, undefined, 0],
  ['silencing on every trial', ({ since }) => within(since, 0.6, 1.6), TASK, 'silence', 0],
  [
    'the same in trials like clockwork',
    ({ since }) => within(since, 0.6, 1.6),
    { ...TASK, jitter: 0 },
    'silence',
    0,
  ],
  [
    'the same in trials with no stop',
    ({ since }) => within(since, 0.6, 1.6),
    { ...TASK, length: NaN },
    'silence',
    0,
  ],
  [
    'the same with neither',
    ({ since }) => within(since, 0.6, 1.6),
    { ...TASK, length: NaN, jitter: 0 },
    '?',
    null,
  ],
  ['silencing that outlasts its trial', ({ since }) => within(since, 0.5, 3.3), TASK, 'silence', 0],
  ['silencing of whole trials', ({ since }) => within(since, 0, 3), TASK, 'silence', 0],
  [
    'silencing on some trials',
    ({ since, trial }) => trial % 5 === 0 && within(since, 0.5, 1.5),
    TASK,
    'silence',
    0,
  ],
  [
    'silencing on one trial',
    ({ since, trial }) => trial === 9 && within(since, 0.5, 2.5),
    TASK,
    'silence',
    0,
  ],
  ['DOWN states through a task', ({ time }) => time % 2.3 < 0.8, TASK, 'silence', 0],
  ['anaesthesia with no trials', ({ time }) => time % 7 < 4, {}, '?', null],
  [
    'the same where the source was recording',
    ({ time }) => time % 7 < 4,
    { observed: Array(20).fill([[0, 200]]) },
    'silence',
    0,
  ],
  ['one dropout', ({ time }) => within(time, 101, 104), {}, '?', null],
  ['a pause between two blocks', ({ time }) => within(time, 60, 130), {}, 'unrecorded', 70],
  ['a short pause, or deep anaesthesia', ({ time }) => within(time, 80, 110), {}, '?', null],
  ['a dropout after the last trial', ({ time }) => within(time, 150, 155), { trials: 20 }, 'unrecorded', 5],
  ['trials alone', ({ since }) => !(since < 3), TASK, 'unrecorded', 45],
  [
    'trials with margins',
    ({ since, until }) => since > 2.4 && until > 0.3,
    { ...TASK, length: 2 },
    'unrecorded',
    58,
  ],
  ['windows around an event', ({ since, until }) => since > 2 && until > 0.5, TASK, 'unrecorded', 67],
  [
    'the same with no stops',
    ({ since, until }) => since > 2 && until > 0.5,
    { ...TASK, length: NaN },
    'unrecorded',
    67,
  ],
  [
    'trials alone, some silenced',
    ({ since, trial }) => !(since < 3) || (trial % 4 === 0 && within(since, 0.5, 1.5)),
    TASK,
    'silence',
    45,
  ],
  [
    'the same to the trial’s end',
    ({ since, trial }) => !(since < (trial % 4 ? 3 : 0.5)),
    TASK,
    'silence',
    45,
  ],
])('%s', (_, isSilent, options, answer, masked) => {
  const found = read(silentIf(isSilent, options));
  expect(found.answer).toBe(answer);
  if (masked !== null) expect(Math.abs(found.masked - masked)).toBeLessThan(masked > 0 ? 2 : 1e-6);
});

test('a few slow units show the gaps between their trials, and have none otherwise', () => {
  const options = { ...TASK, units: 3 };
  expect(read(silentIf(({ since }) => !(since < 3), options, 1.5)).masked).toBeGreaterThan(42);
  for (let seed = 1; seed <= 30; seed++)
    expect(read(silentIf(() => false, { ...options, seed }, 1.5)).answer).toBeUndefined();
});

test.each([3, NaN])('a short pause between two blocks of trials of %s s was not recorded', (length) => {
  const session = silentIf(({ time }) => within(time, 81.8, 109.5), { ...TASK, length });
  const kept = (times) => times.filter((_, trial) => trial < 20 || trial >= 27);
  const { start, stop, events } = session.trials;
  const trials = {
    start: kept(start),
    stop: kept(stop),
    events: [{ name: 'stim', times: kept(events[0].times) }],
    conditions: [],
  };
  expect(read({ ...session, trials })).toEqual({ answer: 'unrecorded', masked: expect.closeTo(27.7, 0) });
});

test('either answer overrules the guess', () => {
  const silenced = silentIf(({ since }) => within(since, 0.6, 1.6), TASK);
  expect(read(silenced, { gaps: 'unrecorded' }).masked).toBeGreaterThan(42);
  expect(
    read(
      silentIf(({ since }) => !(since < 3), TASK),
      { gaps: 'silence' },
    ).masked,
  ).toBe(0);
});

const QUICK = { latents: 2, starts: 1, threads: 1, emissions: 'gaussian', skipVerdict: true };

test('a second of silence on every trial is a state', async () => {
  const dataset = await datasetAt(casePath('opto-all'));
  expect([dataset.recipe.window, missingBins(dataset)]).toEqual([[-0.5, 1.5], 0]);
  const { z } = (await fit(dataset, { ...QUICK, states: 2 })).posterior;
  expect([z[10] === z[95], z[10] === z[55]]).toEqual([true, false]);
});

test('UP and DOWN states are two', async () => {
  const dataset = await datasetAt(casePath('up-and-down/a.nwb'), { binSeconds: 0.05 });
  expect([missingBins(dataset), (await fit(dataset, { ...QUICK, states: 2 })).activeStates]).toEqual([0, 2]);
});

test('the gaps between the trials of slow units are no state', async () => {
  const dataset = await datasetAt(casePath('spikes-only-in-trials/sparse.nwb'));
  expect([dataset.recipe.window, (await fit(dataset, { ...QUICK, states: 3 })).activeStates]).toEqual([
    [-0.1, 1.5],
    1,
  ]);
  expect((await datasetAt(casePath('spikes-only-in-trials/sparse_uncut.nwb'))).recipe.window).toEqual([
    -0.5, 1.5,
  ]);
});

for (const [name, answer] of [
  ['steinmetz-cori', 'unrecorded'],
  ['economo-alm.nwb', 'unrecorded'],
  ['run-and-rest.npz', 'silence'],
  ['mc-maze-small.nwb', undefined],
]) {
  test.skipIf(lacks(name))(`${name} opens with no question`, async () => {
    const source = await readSource(recording(name));
    expect(source.guesses.find(({ id }) => id === 'gaps')?.value).toBe(answer);
    expect(missingBins(await buildDataset(source))).toBe(0);
  });
}
