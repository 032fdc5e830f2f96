import { expect, test } from 'vitest';
import { pairedInterval } from '../../../core/numerics/paired-interval.ts';
import { seededRandom } from '../../../core/numerics/random.ts';

test('is the paired t interval where neighbours are not alike', () => {
  // Student's sleep data, whose interval R's t.test gives as 0.7001142 to 2.4598858.
  const differences = [1.2, 2.4, 1.3, 1.3, 0, 4.6, 0.8, 1.8, 1, 1.4];
  const { value, interval } = pairedInterval(differences, Array(10).fill(1));
  expect([value, ...interval]).toEqual([1.58, 0.7001142, 2.4598858].map((end) => expect.closeTo(end, 5)));
});

test('counts no trial without data, and has no interval for one trial', () => {
  expect(pairedInterval([2, 0, 6, 1], [2, 0, 2, 2])).toEqual(pairedInterval([2, 6, 1], [2, 2, 2]));
  expect(pairedInterval([3, 0], [6, 0])).toEqual({ value: 0.5, interval: null });
});

test.each([
  { trials: 4, rho: 0 },
  { trials: 50, rho: 0 },
  { trials: 50, rho: 0.5 },
  { trials: 250, rho: 0.5 },
  { trials: 50, rho: 0, unequal: true },
  { trials: 50, rho: 0, skewed: true },
])('covers the true difference about 95% of the time: %o', ({ trials, rho, unequal, skewed }) => {
  const { normal, uniform } = seededRandom(1);
  const noise = skewed ? () => -Math.log(1 - uniform()) - 1 : normal;
  const [runs, truth] = [2000, 0.03];
  let covered = 0;
  for (let run = 0; run < runs; run++) {
    const sizes = Array.from({ length: trials }, () => (unequal ? Math.ceil(10 + 190 * uniform()) : 40));
    let state = noise();
    const differences = sizes.map((bins) => {
      state = rho * state + Math.sqrt(1 - rho ** 2) * noise();
      return truth * bins + state * Math.sqrt(bins);
    });
    const [low, high] = pairedInterval(differences, sizes).interval;
    if (low <= truth && truth <= high) covered++;
  }
  expect(covered / runs).toBeGreaterThan(0.92);
  expect(covered / runs).toBeLessThan(0.985);
});

test.each([2, 5])('covers it over %i of 5 folds whose models have learned nothing but noise', (folds) => {
  const { normal } = seededRandom(2);
  const [runs, trials, channels] = [600, 100, 10];
  let covered = 0;
  for (let run = 0; run < runs; run++) {
    const y = Array.from({ length: trials }, () => Array.from({ length: channels }, normal));
    // Each fold learns the channels' means, and is set against the true means of 0.
    const means = Array.from({ length: folds }, (_, fold) =>
      y[0].map((_, n) => y.reduce((sum, own, trial) => sum + (trial % 5 === fold ? 0 : own[n]), 0) / 80),
    );
    const gain = (mean, own) =>
      mean.reduce((sum, value, n) => sum + value * (own?.[n] ?? 0) - value ** 2 / 2, 0);
    const differences = y.flatMap((own, trial) => (trial % 5 < folds ? gain(means[trial % 5], own) : []));
    const truth = means.reduce((sum, mean) => sum + gain(mean), 0) / folds;
    const [low, high] = pairedInterval(
      differences,
      differences.map(() => 1),
      (folds - 1) / 4,
    ).interval;
    if (low <= truth && truth <= high) covered++;
  }
  expect(covered / runs).toBeGreaterThan(0.93);
});
