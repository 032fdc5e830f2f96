import { solve } from 'ml-matrix';
import { describe, expect, it } from 'vitest';
import { applyModel } from '../../../core/ssm/evaluate/apply.ts';
import { ImmFilter } from '../../../core/ssm/messages/switching-filter.ts';
import { forecast } from '../../../core/ssm/evaluate/forecast.ts';
import { interpolatedMode } from '../../../core/ssm/evaluate/infer.ts';
import { nascarModel, simulateNascar } from '../../../core/simulate/nascar.ts';
import { sampleLatents } from '../../../core/ssm/sampling/sample.ts';
import { matrixAt, range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import {
  datasetOf,
  drawTrial,
  fit,
  largestGap,
  loadedStep,
  normals,
  perBin,
  plainTransitions,
  randomModel,
  seriesOf,
} from './helpers.ts';
import { sampleObservations, sampleTrials } from '../../../core/ssm/sampling/trials.ts';

function simulated(model, trials, bins, u = null) {
  const lengths = new Array(trials).fill(bins);
  const drawn = sampleTrials(model, lengths, seededRandom(1), u ?? undefined);
  return { ...drawn, dataset: datasetOf(drawn.y, lengths, null, u) };
}

describe('K as an upper bound', () => {
  it('keeps 4 of 8 states on NASCAR, and scores near the true model', async () => {
    for (const seed of range(3)) {
      const track = simulateNascar(seed);
      const dataset = datasetOf(track.y.data, [1000], track.y_test.data);
      const result = await fit(dataset, {});
      const truth = await applyModel(
        nascarModel(seededRandom(seed)),
        seriesOf(Float64Array.from([...track.y.data, ...track.y_test.data]), [1200]),
      );
      const before = await applyModel(nascarModel(seededRandom(seed)), dataset);
      expect(result.model.K).toBe(4);
      expect(perBin(result)).toBeGreaterThan(
        (truth.score.logLikelihood - before.score.logLikelihood) / 200 - 0.15,
      );
    }
  });

  it('keeps 1 of 5 states for one linear system, unless told to keep them', async () => {
    const { dataset } = simulated(randomModel({ K: 1, D: 3, N: 8 }), 30, 60);
    const result = await fit(dataset, { states: 5 });
    expect(result.model.K).toBe(1);
    expect(result.warnings.join()).toMatch(/no switching/);
    expect((await fit(dataset, { states: 5, keepStates: true, iterations: 1 })).model.K).toBe(5);
  });
});

describe('an irSLDS', () => {
  const truth = randomModel({ K: 3, D: 2, N: 8, law: 'irslds' });
  const { dataset } = simulated(truth, 30, 50);

  it.each([
    { alpha: 0 },
    { alpha: 0.03, kappa: 2 },
    { decay: 0 },
    { gamma: 0.1, decay: 0.4, memory: 'path', kappa: -0.5 },
  ])('holds %o fixed', async (fixed) => {
    const { transitions: law } = (await fit(dataset, { states: 3, starts: 1, keepStates: true, ...fixed }))
      .model;
    expect({ ...law, gamma: law.beta, decay: law.lambda }).toMatchObject(fixed);
    expect(law.beta + law.lambda).toBeGreaterThan(0);
  });

  it('refuses scalars that make no model', async () => {
    await expect(fit(dataset, { gamma: 0, decay: 0 })).rejects.toThrow(/neither diffusion nor decay/);
    await expect(fit({ ...dataset, binSeconds: 0.02 }, { gamma: 13 })).rejects.toThrow(
      /at most 12.5 a second/,
    );
    await expect(fit(dataset, { model: 'rslds', kappa: 1 })).rejects.toThrow(/Only an irSLDS has kappa/);
  });

  it.each(['irslds', 'path'])('gives the influence field of the plain recurrence for %s', async (law) => {
    const model = randomModel({ K: 3, D: 2, M: 1, N: 8, law });
    const { series, u } = drawTrial(model, 40);
    const { z, x, line } = (await applyModel(model, series)).posterior;
    const P = plainTransitions(
      { ...model, transitions: { ...model.transitions, alpha: 0, sigma: 0 } },
      x,
      u,
      z,
    );
    for (let t = 2; t < 40; t++) {
      const odds = line.influence.slice(3 * t, 3 * t + 3).map(Math.exp);
      expect(
        largestGap(
          odds.map((entry) => entry / (odds[0] + odds[1] + odds[2])),
          P[t].getRow(z[t - 1]),
        ),
      ).toBeLessThan(1e-10);
    }
    expect(line.interpolated.filter((state, t) => Math.round(state) === z[t]).length).toBeGreaterThan(36);
  });

  it('interpolates a state at the mode of a parabola', () => {
    expect(interpolatedMode(Float64Array.from(range(5), (k) => -((k - 2.3) ** 2)))).toBeCloseTo(2.3, 12);
    expect(interpolatedMode(Float64Array.of(0, -1, -5))).toBe(0);
  });

  it('beats an rSLDS with path memory where stays are not geometric', async () => {
    const model = randomModel({ K: 3, D: 2, N: 8 });
    model.dynamics.b.set([0.6, 0, -0.3, 0.5, -0.3, -0.5]);
    const random = seededRandom(1);
    const y = range(60).flatMap(() => {
      let left = 20 * random.uniform();
      const rule = (_, from) =>
        left-- > 0
          ? from
          : ((left = 15 + 5 * random.uniform()), (from + 1 + Math.floor(2 * random.uniform())) % 3);
      return [...sampleObservations(model, sampleLatents(model.dynamics, rule, 100, random).x, random)];
    });
    const timed = datasetOf(Float64Array.from(y), new Array(60).fill(100));
    const [path, recurrent] = await Promise.all(
      [{ memory: 'path' }, { model: 'rslds' }].map((spec) => fit(timed, { states: 3, ...spec })),
    );
    expect(perBin(path)).toBeGreaterThan(perBin(recurrent) + 0.01);
  });
});

describe('a Poisson fit', () => {
  const truth = randomModel({ K: 2, D: 2, N: 40, family: 'poisson' });

  it.each([0, 5.5])('recovers the latents, and predicts hidden units, at a log rate of %d', async (level) => {
    const { dataset, x } = simulated(
      { ...truth, readouts: [{ ...truth.readouts[0], d: truth.readouts[0].d.map((d) => d + level) }] },
      30,
      50,
    );
    const { posterior, heldOut, model } = await fit(dataset, {
      emissions: 'poisson',
      model: 'rslds',
      states: 2,
    });
    const [found, real] = [
      matrixAt(posterior.x, 1500, model.D).addColumn(new Array(1500).fill(1)),
      matrixAt(x, 1500, 2),
    ];
    expect(
      1 - found.mmul(solve(found, real)).sub(real).norm() ** 2 / real.center('column').norm() ** 2,
    ).toBeGreaterThan(0.8);
    expect(heldOut.coSmoothing.bitsPerSpike).toBeGreaterThan(
      heldOut.coSmoothing.trialAverageBitsPerSpike + 0.03,
    );
  });

  it('predicts hidden units without looking at them', async () => {
    const { dataset } = simulated(truth, 30, 50);
    // Each hidden unit gets another trial's counts: any gain left would be a leak.
    const y = dataset.y.map((count, at) =>
      at % 4 === 3 && Math.floor(at / 2000) % 5 === 4 ? dataset.y[at - 2000] : count,
    );
    const { heldOut } = await fit({ ...dataset, y }, { emissions: 'poisson', model: 'lds' });
    expect(heldOut.coSmoothing.bitsPerSpike).toBeLessThan(0);
  });

  it.each([
    [-1, /negative value -1 \(bin 1, channel 2/],
    [0.5, /fraction 0.5/],
  ])('refuses a count of %d', async (value, message) => {
    const { dataset } = simulated(truth, 5, 10);
    await expect(fit({ ...dataset, y: dataset.y.with(42, value) }, { emissions: 'poisson' })).rejects.toThrow(
      message,
    );
  });
});

describe('inputs', () => {
  it('raise the score to that of the true model, whatever their units', async () => {
    const truth = randomModel({ K: 2, D: 2, M: 2, N: 8 });
    const u = normals(60 * 50 * 2, seededRandom(3));
    const { dataset, y } = simulated(truth, 60, 50, u);
    const spec = { model: 'rslds', states: 2, latents: 2 };
    const driven = await fit(dataset, spec);
    const rescaled = await fit(
      datasetOf(
        y,
        new Array(60).fill(50),
        null,
        u.map((value) => 1000 * value + 5000),
      ),
      spec,
    );
    const { perTrial } = (await applyModel(truth, dataset)).score;
    expect(perBin(driven)).toBeGreaterThan(
      perTrial.filter((_, i) => i % 5 === 4).reduce((a, b) => a + b) / 600 - 0.05,
    );
    expect(perBin(driven)).toBeGreaterThan(perBin(await fit({ ...dataset, inputs: null }, spec)) + 0.1);
    expect(perBin(rescaled)).toBeCloseTo(perBin(driven), 4);
  });
});

describe('a saved model', () => {
  it('labels its own trials as the fit did, and refuses other channels', async () => {
    const { dataset } = simulated(randomModel({ K: 2, D: 2, N: 5 }), 10, 40);
    const { model, posterior } = await fit(dataset, { states: 2, starts: 1 });
    expect((await applyModel(model, dataset)).posterior).toEqual(posterior);
    await expect(applyModel(model, seriesOf(new Float64Array(12), [3]))).rejects.toThrow(
      /5 channels, but these data have 4/,
    );
  });

  it('forecasts what inference over a gap gives, for an LDS', async () => {
    const model = randomModel({ K: 1, D: 2, M: 1, N: 3 });
    const { y, u } = drawTrial(model, 15);
    const ahead = forecast(model, seriesOf(y.subarray(0, 30), [10], u.subarray(0, 10)), 0, {
      steps: 5,
      draws: 4000,
      seed: 0,
      u: u.subarray(10),
    });
    const { x } = (await applyModel(model, seriesOf(y.slice().fill(NaN, 30), [15], u))).posterior;
    expect(largestGap(ahead.x.mean, x.subarray(20))).toBeLessThan(0.03);
    const expected = matrixAt(x.subarray(20), 5, 2).mmul(matrixAt(model.readouts[0].C, 3, 2).transpose());
    expect(
      largestGap(ahead.y.mean, expected.addRowVector([...model.readouts[0].d]).to1DArray()),
    ).toBeLessThan(0.08);
    expect(ahead.x.sd[8]).toBeGreaterThan(ahead.x.sd[0]);
  });

  it("forecasts a switching model's states by its transition matrix", async () => {
    const model = randomModel({ K: 3, D: 2, N: 6, law: 'slds' });
    const { y, x, series } = drawTrial(model, 20);
    const now = new ImmFilter(model).run(loadedStep(model, series)).stateProbability.subarray(-3);
    const P = plainTransitions(model, x)[2];
    const ahead = forecast(model, seriesOf(y, [20]), 0, { steps: 2, draws: 6000, seed: 0 });
    expect(
      largestGap(ahead.stateProbability.subarray(3), matrixAt(now, 1, 3).mmul(P).mmul(P).to1DArray()),
    ).toBeLessThan(0.025);
  });
});
