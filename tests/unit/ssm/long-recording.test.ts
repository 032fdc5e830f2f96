import { expect, it } from 'vitest';
import { applyModel } from '../../../core/ssm/evaluate/apply.ts';
import { inferPosterior } from '../../../core/ssm/evaluate/infer.ts';
import { allocatePosterior } from '../../../core/ssm/messages/moments.ts';
import { inPieces, windowsOf } from '../../../core/ssm/series.ts';
import { initPosterior, eStep } from '../../../core/ssm/fit/passes.ts';
import { sum } from '../../../core/numerics/dense.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { datasetOf, fit, largestGap, ONE_TRIAL, randomModel, seriesOf } from './helpers.ts';
import { sampleTrials } from '../../../core/ssm/sampling/trials.ts';

const T = 12_001;

it('cuts only long trials, and keeps each bin in one window that stays within its trial', () => {
  const lengths = [5, 10_000, 23_457, 1, 10_001];
  const series = seriesOf(new Float64Array(sum(lengths)), lengths);
  const pieces = [...inPieces(series).offsets];
  expect(pieces).toEqual(expect.arrayContaining([...series.offsets]));
  expect(pieces).toHaveLength(1 + 1 + 1 + 6 + 1 + 4);
  const windows = windowsOf(series).flat();
  expect([0, ...windows.map(({ kept }) => kept.to)]).toEqual(pieces);
  expect(windows.map(({ kept }) => kept.from)).toEqual(pieces.slice(0, -1));
  for (const { from, to } of windows)
    expect(series.offsets.filter((edge) => edge > from && edge < to)).toHaveLength(0);
});

it.each(['rslds', 'irslds', 'path'])(
  'labels and scores a long trial in windows as it would whole, for %s',
  async (law) => {
    const model = randomModel({ K: 3, D: 2, N: 6, law });
    const series = seriesOf(sampleTrials(model, [T], seededRandom(1)).y, [T]);
    const whole = inferPosterior({ series, chunk: ONE_TRIAL, model });
    const { posterior, score } = await applyModel(model, series, { threads: 1 });
    expect(score.logLikelihood).toBeCloseTo(sum(whole.logPredictive), 6);
    expect(largestGap(posterior.stateProbability, whole.stateProbability)).toBeLessThan(1e-6);
    expect(largestGap(posterior.switchProbability, whole.switchProbability)).toBeLessThan(1e-6);
    // Each window stops its E-steps by itself, so it may take one more or less.
    expect(largestGap(posterior.x, whole.x)).toBeLessThan(0.1);
    expect(posterior.z.filter((state, t) => state !== whole.z[t]).length).toBeLessThan(0.01 * T);
  },
);

it('fits a long recording to the same bits on one thread and on two, and its objective never falls', async () => {
  const { y } = sampleTrials(randomModel({ K: 2, D: 1, N: 3, law: 'irslds' }), [T], seededRandom(1));
  const spec = { states: 2, starts: 1, keepStates: true, iterations: 5 };
  const [one, two] = await Promise.all([1, 2].map((threads) => fit(datasetOf(y, [T]), spec, { threads })));
  expect(two.model).toEqual(one.model);
  expect(two.posterior).toEqual(one.posterior);
  expect(one.objective).toEqual(one.objective.toSorted((a, b) => a - b));
});

it('improves latents in place as it does into a copy', () => {
  const model = randomModel({ K: 3, D: 2, N: 6 });
  const series = seriesOf(sampleTrials(model, [50, 30], seededRandom(1)).y, [50, 30]);
  const [posterior, copy] = [0, 1].map(() => allocatePosterior(series.offsets, 3, 2));
  const pass = { series, chunk: { from: 0, to: 2 }, model, posterior };
  initPosterior(pass);
  const expected = eStep({ ...pass, next: copy });
  expect(copy).not.toEqual(posterior);
  expect(eStep({ ...pass, next: posterior })).toEqual(expected);
  expect(posterior).toEqual(copy);
});
