import { expect, test } from 'vitest';
import { analyseStates, summariseAnalyses } from '../../../core/analysis/analyse.ts';
import {
  driveInto,
  innovationsOf,
  partialAutocorrelations,
  withFadingTail,
} from '../../../core/analysis/trend/autoregression.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { countTrend, pathsWithCounts, rejectionRate, timelineOf } from './scenarios.ts';

function summarise({ timeline, z }: ReturnType<typeof pathsWithCounts>) {
  return summariseAnalyses(analyseStates(timeline, { z })).stateCounts;
}

test("states are counted after a trial's first bin; a few trials get no test", () => {
  const z = Int32Array.of(5, 0, 1, 0, 7, 7, 2, 4, 3, 3, 90, 1);
  expect(summarise({ timeline: timelineOf([4, 1, 2, 5]), z })).toEqual({
    perTrial: [2, 1, 1, 3],
    r2: null,
    p: null,
    pUncorrected: null,
    untestable: 'Testing for a trend takes at least 20 trials.',
  });
});

// The expected values are from SciPy's B-splines and F distribution, and NumPy's least squares.
test.each([
  ['equal', () => 12, [1.406297858342153e-5, 0.39136210094087054, 3.29134153, 3.55299041]],
  [
    'unequal',
    (i: number) => 12 + 6 * (i % 4) + Math.floor(i / 4),
    [1.9163133812704693e-9, 0.61551503768119, 3.90559237, 3.35183438],
  ],
])('the spline and its F-test match a reference, for %s lengths', (_, length, [p, r2, first, later]) => {
  const trials = [...Array(48).keys()];
  const counts = trials.map((i) =>
    Math.round(3 + 1.2 * Math.sin(i / 11) + (((7 * i * i + i) % 5) - 2) * 0.6 + 0.5 * (i % 4) + 1e-6),
  );
  const { timeline, z } = pathsWithCounts(counts, trials.map(length));
  timeline.trialNumbers = Int32Array.from(trials, (i) => 2 * i + (i > 20 ? 9 : 0));
  const { trend } = analyseStates(timeline, { z }).stateCounts;
  expect(trend).toMatchObject({ degree: 2, interiorKnots: 0, r2: expect.closeTo(r2, 9) });
  expect((trend?.pUncorrected ?? NaN) / p).toBeCloseTo(1, 5);
  expect(trend?.spline[0]).toBeCloseTo(first, 6);
  expect(trend?.spline[30]).toBeCloseTo(later, 6);
});

test('counts that never change have no trend', () => {
  expect(summarise(pathsWithCounts(Array(50).fill(1)))).toMatchObject({ r2: 0, p: 1, pUncorrected: 1 });
});

test('counts that follow a drift in trial length have no trend', () => {
  const random = seededRandom(1);
  const lengths = Array.from({ length: 200 }, (_, i) => Math.round(15 + i / 4 + 20 * random.uniform()));
  const counts = lengths.map((length) => Math.round(Math.sqrt(length) + 0.5 * random.normal()));
  expect(summarise(pathsWithCounts(counts)).p).toBeLessThan(0.05);
  expect(summarise(pathsWithCounts(counts, lengths)).p).toBeGreaterThan(0.05);
});

test.each([
  ['line', (i: number) => 1 + Math.floor(i / 20)],
  ['hump', (i: number) => 2 + Math.round(4 * Math.sin((Math.PI * i) / 200))],
  ['step', (i: number) => (i < 100 ? 2 : 5) + (i % 2)],
])('a %s with next to no noise is found', (_, count) => {
  expect(summarise(pathsWithCounts(Array.from({ length: 200 }, (_, i) => count(i)))).p).toBeLessThan(0.05);
});

test('a rise in mid-session is found', () => {
  expect(rejectionRate(10, (seed) => countTrend({ hump: 2.5 }, seed)?.p)).toBeGreaterThanOrEqual(0.8);
});

test('autocorrelation alone fools the uncorrected p, but not the headline p', () => {
  const trends = Array.from({ length: 100 }, (_, seed) => countTrend({ trials: 50, rho: 0.5 }, seed));
  expect(rejectionRate(100, (seed) => trends[seed]?.pUncorrected)).toBeGreaterThan(0.5);
  expect(rejectionRate(100, (seed) => trends[seed]?.p)).toBeLessThanOrEqual(0.1);
});

test('two lags understate the memory of a slow process under noise, and their fading tail restores it', () => {
  // The variance of a long mean, relative to that of independent values: 1 + 2 Σ ρ.
  const inflation = (partials: number[]) =>
    partials.reduce((product, one) => (product * (1 + one)) / (1 - one), 1);
  const [first, second] = [0.5 * 0.8, 0.5 * 0.8 ** 2];
  const partials = [first, (second - first ** 2) / (1 - first ** 2)];
  const truth = 1 + (2 * first) / (1 - 0.8);
  expect(inflation(partials) / truth).toBeLessThan(0.7);
  expect(inflation(withFadingTail(partials)) / truth).toBeGreaterThan(0.8);
  expect(withFadingTail([0.5, 0])).toEqual([0.5, 0]);
});

test('an autoregression is recovered from its own series', () => {
  const partials = [0.6, -0.3, 0.2];
  const shocks = Float64Array.from({ length: 50_000 }, seededRandom(1).normal);
  const series = new Float64Array(shocks.length);
  driveInto(series, partials, shocks);
  expect(partialAutocorrelations(series, 4)).toEqual(
    [...partials, 0].map((value) => expect.closeTo(value, 1.5)),
  );
  expect(innovationsOf(series, partials)[100]).toBeCloseTo(shocks[103], 9);
});
