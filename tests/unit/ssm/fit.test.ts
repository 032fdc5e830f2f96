import { describe, expect, it } from 'vitest';
import { UserError } from '../../../core/errors.ts';

import { MODELS } from '../../../core/ssm/spec.ts';
import { simulateNascar } from '../../../core/simulate/nascar.ts';
import { range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { accuracy, datasetOf, denseLogLikelihood, fit, matchStates, randomModel } from './helpers.ts';
import { sampleTrials } from '../../../core/ssm/sampling/trials.ts';

function simulated(lengths, shape = {}) {
  const model = randomModel({ K: 3, D: 2, N: 6, law: 'irslds', ...shape });
  return datasetOf(sampleTrials(model, lengths, seededRandom(1)).y, lengths);
}

describe('NASCAR', () => {
  it.each(['rslds', 'irslds'])(
    'an %s labels 9 of 10 tracks at 0.95, and their held-out steps too',
    async (model) => {
      const [training, heldOut] = [[], []];
      for (const seed of range(10)) {
        const track = simulateNascar(seed);
        const { posterior, testPosterior } = await fit(datasetOf(track.y.data, [1000], track.y_test.data), {
          model,
          states: 4,
        });
        training.push(accuracy(posterior.z, track.z.data));
        heldOut.push(accuracy(testPosterior.z, track.z_test.data, matchStates(posterior.z, track.z.data)));
      }
      expect(training.filter((share) => share >= 0.95).length).toBeGreaterThanOrEqual(9);
      expect(heldOut.reduce((a, b) => a + b) / 10).toBeGreaterThanOrEqual(0.95);
    },
  );
});

describe('a fit', () => {
  const lengths = range(40).map((i) => 20 + ((i * 37) % 90));

  it.each(MODELS)('of an %s never lowers its objective, and runs the iterations asked for', async (model) => {
    const { objective } = await fit(simulated(lengths), { model, states: 3, starts: 2, iterations: 40 });
    expect(objective).toHaveLength(40);
    expect(objective.at(-1)).toBeGreaterThan(objective[0] + 0.01);
    for (let i = 1; i < 40; i++)
      expect(objective[i]).toBeGreaterThanOrEqual(objective[i - 1] - 1e-9 * Math.abs(objective[i]));
  });

  it("scores an LDS's held-out trials by their exact likelihood", async () => {
    const dataset = simulated(new Array(10).fill(15));
    const { model, heldOut } = await fit(dataset, { model: 'lds', latents: 2 });
    const exact = [4, 9].map((i) =>
      denseLogLikelihood(model, dataset.y.subarray(i * 90, (i + 1) * 90), new Array(15).fill(0)),
    );
    expect(heldOut.bins).toBe(30);
    expect(heldOut.logLikelihood).toBeCloseTo(exact[0] + exact[1], 7);
  });

  it('gives the same bits on one thread and on two', async () => {
    const [one, two] = await Promise.all(
      [1, 2].map((threads) => fit(simulated(lengths), { states: 4, starts: 3 }, { threads })),
    );
    for (const name of ['model', 'posterior', 'objective', 'heldOut']) expect(two[name]).toEqual(one[name]);
  });

  it('learns nothing from held-out trials', async () => {
    const [dataset, changed] = [simulated(lengths), simulated(lengths)];
    changed.y.fill(9, changed.offsets[4] * 6, changed.offsets[5] * 6);
    const [a, b] = await Promise.all([dataset, changed].map((data) => fit(data, { states: 3, starts: 2 })));
    expect(b.model).toEqual(a.model);
    expect(b.heldOut.logLikelihood).toBeLessThan(a.heldOut.logLikelihood);
  });

  async function refitted(scalars, gainScale) {
    const truth = randomModel({ K: 4, D: 2, N: 12, law: 'irslds', seed: 4 });
    const gain = truth.transitions.recurrentWeights.map((entry) => entry * gainScale);
    truth.transitions = {
      ...truth.transitions,
      ...scalars,
      alpha: 1e-4,
      recurrentWeights: gain,
      recurrentBias: new Float64Array(4),
    };
    truth.dynamics.b.set([0.7, 0.7, -0.7, -0.7, 0.7, -0.7, -0.7, 0.7]);
    const trials = new Array(150).fill(50);
    const { y, z } = sampleTrials(truth, trials, seededRandom(2));
    const { model, posterior } = await fit(datasetOf(y, trials), { states: 4, latents: 2 });
    const match = matchStates(posterior.z, z);
    return {
      law: model.transitions,
      order: range(4)
        .map((k) => match.get(k))
        .join(''),
    };
  }

  it("finds an irSLDS's decay and reinforcement", async () => {
    const { law } = await refitted({ beta: 0, lambda: 0.15, kappa: 0.6 }, 1);
    expect(law.beta).toBeLessThan(0.05);
    expect(Math.abs(law.lambda - 0.15)).toBeLessThan(0.05);
    expect(Math.abs(law.kappa - 0.6)).toBeLessThan(0.2);
  });

  it("finds an irSLDS's diffusion and the order of its states", async () => {
    const { law, order } = await refitted({ beta: 0.25, lambda: 0.1, kappa: 2.2 }, 0.5);
    expect(['0123', '3210']).toContain(order);
    expect(law.beta).toBeGreaterThan(0.15);
    expect(law.lambda).toBeLessThan(0.5);
  });

  it('reports progress that never goes back', async () => {
    const reports = [];
    const { objective } = await fit(
      simulated(lengths),
      { states: 3 },
      { onProgress: (report) => reports.push(report) },
    );
    const fractions = reports.map(({ fraction }) => fraction);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect(fractions.at(-1)).toBeGreaterThan(0.8);
    expect(reports.at(-1).objective).toEqual(objective);
  });

  it('refuses what it cannot fit, with the cause', async () => {
    await expect(fit(simulated(lengths), { latents: 7 })).rejects.toThrow(/7 latents .* 6 channels/);
    await expect(fit(simulated([1, 1, 1]), {})).rejects.toThrow(/two bins/);
    await expect(fit(datasetOf(new Float64Array(60).fill(3), [30]), {})).rejects.toThrow(UserError);
  });
});
