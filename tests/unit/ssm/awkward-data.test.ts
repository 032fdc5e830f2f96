import * as fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { UserError } from '../../../core/errors.ts';
import { range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { accuracy, datasetOf, fit, isFiniteThroughout, perBin, randomModel } from './helpers.ts';
import { drawFit, randomFits } from './random-fits.ts';
import { sampleTrials } from '../../../core/ssm/sampling/trials.ts';

const N = 8;
const truth = randomModel({ K: 3, D: 2, N, law: 'slds' });
truth.dynamics.b.set([0.8, 0, -0.4, 0.7, -0.4, -0.7]);
truth.transitions.G = truth.transitions.G.map((logit, at) => logit + (at % 4 === 0 ? 2 : 0));
const lengths = new Array(30).fill(60);
const { y, z } = sampleTrials(truth, lengths, seededRandom(1));
const fitTo = (values, trials = lengths) => fit(datasetOf(values, trials), { states: 3, starts: 2 });
const withChannel = (valueAt) =>
  Float64Array.from(range(z.length).flatMap((t) => [...y.subarray(t * N, t * N + N), valueAt(t)]));

describe('awkward data fit as well as clean data', () => {
  let clean;
  beforeAll(async () => {
    clean = await fitTo(y);
    expect(accuracy(clean.posterior.z, z)).toBeGreaterThan(0.95);
    expect(clean.warnings).toEqual([]);
  });

  it.each([
    ['silent', () => 0, /constant or missing.*channel 8/],
    ['constant', () => 1e9 + 0.1, /constant or missing.*channel 8/],
    ['missing', () => NaN, /constant or missing.*channel 8/],
    ['duplicated', (t) => y[t * N + 2], /repeating.*channel 8/],
    ['duplicated and rescaled', (t) => 3 - 2 * y[t * N], /repeating.*channel 8/],
  ])('with a %s channel, which does not raise the score', async (_, valueAt, warning) => {
    const result = await fitTo(withChannel(valueAt));
    expect(accuracy(result.posterior.z, clean.posterior.z)).toBeGreaterThan(0.99);
    expect(perBin(result)).toBeCloseTo(perBin(clean), 2);
    expect(result.warnings.join()).toMatch(warning);
  });

  it.each([
    [1e-6, 0],
    [1e6, 0],
    [1, 1e9],
  ])('scaled by %d and offset by %d', async (scale, offset) => {
    const result = await fitTo(y.map((value) => scale * value + offset));
    expect(accuracy(result.posterior.z, clean.posterior.z)).toBeGreaterThan(0.99);
    expect(perBin(result) + N * Math.log(scale)).toBeCloseTo(perBin(clean), 2);
  });

  it('with a tenth missing and a gap, over which the states are less certain', async () => {
    const random = seededRandom(2);
    const { posterior } = await fitTo(
      y.map((value) => (random.uniform() < 0.1 ? NaN : value)).fill(NaN, 80 * N, 100 * N),
    );
    expect(accuracy(posterior.z, z)).toBeGreaterThan(accuracy(clean.posterior.z, z) - 0.02);
    expect(Math.max(...posterior.stateProbability.subarray(90 * 3, 91 * 3))).toBeLessThan(0.97);
    expect(posterior.xSd[90 * 2]).toBeGreaterThan(1.5 * posterior.xSd[70 * 2]);
  });

  it('with trials of 1, 2 and 1,000 bins together', async () => {
    const mixed = [1, 2, 1000, 1, 2, 2, 1];
    const drawn = sampleTrials(truth, mixed, seededRandom(1));
    expect(accuracy((await fitTo(drawn.y, mixed)).posterior.z, drawn.z)).toBeGreaterThan(0.95);
  });

  it('with a flat stretch', async () => {
    const result = await fitTo(
      y.map((value, at) => (at >= 600 * N && at < 700 * N ? y[600 * N + (at % N)] : value)),
    );
    const outside = (states) => states.filter((_, t) => t < 600 || t >= 700);
    expect(accuracy(outside(result.posterior.z), outside(z))).toBeGreaterThan(0.95);
    expect(perBin(result)).toBeGreaterThan(perBin(clean) - 0.05);
    expect(result.warnings.join()).toMatch(/800 values.*flat/);
  });

  it.each(['irslds', 'rslds'])('with 32 states of an %s on 300 bins', async (model) => {
    const result = await fit(datasetOf(y.subarray(0, 300 * N), lengths.slice(0, 5)), {
      model,
      states: 32,
      starts: 1,
    });
    const few = await fitTo(y.subarray(0, 300 * N), lengths.slice(0, 5));
    expect(perBin(result)).toBeGreaterThan(perBin(few) - 0.3);
  });
});

it('refuses a fit that cannot fit in memory, before any work', async () => {
  const huge = {
    ...datasetOf(y, lengths),
    channels: 32,
    offsets: Int32Array.of(0, 1e6),
    trainingBins: Int32Array.of(1e6),
  };
  await expect(fit(huge, { latents: 32 })).rejects.toThrow(/needs one array of 11.8 GB/);
});

// FITS=2000 runs the full set.
it(
  'gives finite results and a rising objective for random shapes and settings',
  { timeout: 7_200_000 },
  async () => {
    const property = fc.asyncProperty(randomFits, async (drawn) => {
      const { dataset, spec } = drawFit(drawn);
      const result = await fit(dataset, spec).catch((error) => error);
      fc.pre(!(result instanceof UserError) || /broke down/.test(result.message));
      if (result instanceof Error) throw result;
      expect(isFiniteThroughout(result)).toBe(true);
      // No count is more than certain.
      if (spec.emissions !== 'gaussian')
        expect(Math.max(...(result.heldOut?.perTrial ?? []))).toBeLessThan(1e-6);
      const falls = result.objective.map((value, i) => (result.objective[i - 1] ?? value) - value);
      if (spec.memory !== 'path')
        expect(Math.max(...falls)).toBeLessThanOrEqual(1e-6 * Math.max(1, Math.abs(result.objective[0])));
    });
    await fc.assert(property, { seed: 1, numRuns: Number(process.env.FITS ?? 40), endOnFailure: true });
  },
);
