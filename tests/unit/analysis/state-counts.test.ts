import { expect, test } from 'vitest';
import { analyseStates, summariseAnalyses } from '../../../core/analysis/analyse.ts';
import { autoregression, slowCosines } from '../../../core/analysis/trend/slow-noise.ts';
import { trendP } from '../../../core/analysis/trend/trend-test.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { countTrend, hump, pathsWithCounts, rejectionRate, timelineOf } from './scenarios.ts';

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

test('a few bursts among counts that are otherwise alike get no test', () => {
  const withBursts = (bursts: number) =>
    summarise(
      pathsWithCounts(Array.from({ length: 200 }, (_, i) => (i < 10 * bursts && i % 10 < 3 ? 3 : 2))),
    );
  expect(withBursts(9)).toMatchObject({ p: null, untestable: expect.stringContaining('fewer than 10 runs') });
  expect(withBursts(10)).toMatchObject({ p: expect.any(Number), untestable: null });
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
  ['wave', (i: number) => 4 + Math.round(2 * Math.sin(i / 20) + Math.cos(i / 45))],
  ['plateau', (i: number) => (i > 60 && i < 110 ? 5 : 2) + (i % 2)],
  ['late drop', (i: number) => (i < 180 ? 5 : 2) + (i % 2)],
  ['step', (i: number) => (i < 100 ? 2 : 5) + (i % 2)],
])('a %s with next to no noise is found', (_, count) => {
  expect(summarise(pathsWithCounts(Array.from({ length: 200 }, (_, i) => count(i)))).p).toBeLessThan(0.05);
});

test('a rise in mid-session is found', () => {
  expect(rejectionRate(10, (seed) => countTrend({ added: hump(2.5) }, seed)?.p)).toBeGreaterThanOrEqual(0.8);
});

test('autocorrelation alone fools the uncorrected p, but not the headline p', () => {
  const trends = Array.from({ length: 100 }, (_, seed) => countTrend({ trials: 50, rho: 0.5 }, seed));
  expect(rejectionRate(100, (seed) => trends[seed]?.pUncorrected)).toBeGreaterThan(0.5);
  expect(rejectionRate(100, (seed) => trends[seed]?.p)).toBeLessThanOrEqual(0.1);
});

test.each([
  { trials: 50, rho: 0.8, white: 0.35 },
  { trials: 50, rho: 0.95 },
  { trials: 200, rho: 0.9, white: 0.6 },
  { trials: 200, d: 0.4 },
  { trials: 200, mean: -0.4 },
  { trials: 200, mean: 0.5, rho: 0.95 },
])('the null holds for %o', (scenario) => {
  expect(rejectionRate(200, (seed) => countTrend(scenario, seed)?.p)).toBeLessThan(0.08);
});

test('p is blind to the level, the scale and the sign of a series', () => {
  const { normal } = seededRandom(2);
  const series = new Float64Array(50).map((_, i) => normal() + i / 30);
  expect(trendP(series)).toBeLessThan(0.5);
  expect(trendP(series.map((value) => 7 - 30 * value))).toBe(trendP(series));
});

test("a spectrum is the variance of an autoregression's cosines", () => {
  const [trials, rho] = [200, 0.8];
  const exact = slowCosines(trials).map((cosine) =>
    cosine.reduce(
      (sum, a, i) => sum + a * cosine.reduce((own, b, j) => own + b * rho ** Math.abs(i - j), 0),
      0,
    ),
  );
  const spectrum = autoregression(trials, (trials * (1 - rho)) / (Math.PI * Math.sqrt(rho)));
  const ratios = exact.map((variance, j) => variance / spectrum[j]);
  expect(Math.max(...ratios) / Math.min(...ratios)).toBeLessThan(1.06);
});
