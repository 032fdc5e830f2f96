import { expect, test } from 'vitest';
import { trialAverage } from '../../../core/data/averages/trial-average.ts';
import { dwellTimes, transitionCounts } from '../../../core/analysis/dynamics/stays.ts';
import { range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { timelineOf } from './scenarios.ts';

function pathsOf(...trials: string[]) {
  const { offsets } = timelineOf(trials.map(({ length }) => length));
  return [{ offsets, z: Int32Array.from(trials.join(''), Number), K: 3 }, range(trials.length)] as const;
}

test("transitions are counted within trials, after a trial's first step", () => {
  expect([...transitionCounts(...pathsOf('00011', '2210', '1', '11'))]).toEqual([1, 1, 0, 1, 1, 0, 0, 1, 0]);
});

test("a trial's first stay is left out, and its last is censored", () => {
  // State 1 is seen to last 2 and 4 bins, and at least 2, 3 and 6. The cut stay of 2 is not at risk at 2.
  const [first, second, third] = dwellTimes(...pathsOf('00110', '0011110', '0011', '00111', '22111111'));
  expect(second).toMatchObject({ stays: 5, cut: 3, median: 4 });
  expect(second.curve).toEqual([
    { bins: 0, atRisk: 5, ended: 0, longer: 1 },
    { bins: 2, atRisk: 4, ended: 1, longer: 3 / 4 },
    { bins: 4, atRisk: 2, ended: 1, longer: 3 / 8 },
    { bins: 5, atRisk: 1, ended: 0, longer: 3 / 8 },
  ]);
  expect(first).toMatchObject({ stays: 2, cut: 2, median: null });
  expect(third).toEqual({ stays: 0, cut: 0, curve: [], median: null });
});

test("a Markov chain's geometric dwell is recovered from trials no longer than its mean", () => {
  const { uniform } = seededRandom(1);
  const trials = range(20_000).map(() => {
    let state = 0;
    return range(12)
      .map((bin) => (bin > 1 && uniform() < 1 / 12 ? (state = 1 - state) : state))
      .join('');
  });
  const { curve, median } = dwellTimes(...pathsOf(...trials))[1];
  expect(curve).toHaveLength(10);
  for (const { bins, longer } of curve) expect(Math.abs(longer - (11 / 12) ** bins)).toBeLessThan(0.015);
  expect([8, 9]).toContain(median);
  const counts = transitionCounts(...pathsOf(...trials));
  expect(counts[1] / (counts[0] + counts[1])).toBeCloseTo(1 / 12, 2.5);
});

function average(trials: number[][], stride: number) {
  const values = trials.flat();
  const { offsets } = timelineOf(trials.map(({ length }) => length));
  const add = (bin: number, sums: Float64Array) => {
    if (!Number.isNaN(values[bin])) sums[0] += values[bin];
    return !Number.isNaN(values[bin]);
  };
  return trialAverage(offsets, range(trials.length), stride, 1, add, { bins: Infinity, startOf: () => 0 });
}

test('a trial counts once in a pooled step, and not where it has no data', () => {
  expect(average([[1, 3, 5, NaN, 9], [4, NaN, NaN, NaN], [6]], 2)).toEqual([
    { centre: 1, trials: 3, mean: [4], sem: [expect.closeTo(2 / Math.sqrt(3), 12)] },
    { centre: 3, trials: 1, mean: [5], sem: null },
    { centre: 4.5, trials: 1, mean: [9], sem: null },
  ]);
});

test('an average ends where under a quarter of the trials last', () => {
  expect(average([[1, 1, 1], [1, 1], [1], [1], [1]], 1).map(({ trials }) => trials)).toEqual([5, 2]);
});
