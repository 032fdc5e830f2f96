// Poisson inference where rates span many orders of magnitude, against quadrature.
import { describe, expect, it } from 'vitest';
import { applyModel } from '../../../core/ssm/evaluate/apply.ts';
import { ImmFilter } from '../../../core/ssm/messages/switching-filter.ts';
import { sum } from '../../../core/numerics/dense.ts';
import { range } from '../../../core/numerics/matrices.ts';
import { datasetOf, fit, isFiniteThroughout, loadedStep, randomModel, seriesOf } from './helpers.ts';
import { drawFit } from './random-fits.ts';

/** Latents with x_1 ~ N(0, I), and then x_t ~ N(a x_{t-1}, q_k I) in a state drawn at even odds. */
function modelOf(C, d, { a = 0, noises = [1] } = {}) {
  const [K, D, N] = [noises.length, C[0].length, d.length];
  const model = randomModel({ K, D, N, law: 'slds', family: 'poisson' });
  const diagonal = (value) => range(D * D).map((at) => (at % (D + 1) ? 0 : value));
  model.readouts[0].C.set(C.flat());
  model.readouts[0].d.set(d);
  model.transitions.initial.fill(1 / K);
  model.transitions.G.fill(0);
  model.dynamics.A.set(noises.flatMap(() => diagonal(a)));
  model.dynamics.Q.set(noises.flatMap(diagonal));
  model.dynamics.Sigma0.set(diagonal(1));
  model.dynamics.b.fill(0);
  model.dynamics.mu0.fill(0);
  return model;
}

const scoresOf = (model, rows) =>
  new ImmFilter(model).run(loadedStep(model, seriesOf(Float64Array.from(rows.flat()), [rows.length])))
    .logPredictive;

const logFactorial = (count) => sum(range(count).map((i) => Math.log(i + 1)));
const logSumExp = (values) => {
  const top = values.reduce((a, b) => Math.max(a, b));
  return top + Math.log(sum(values.map((value) => Math.exp(value - top))));
};

/** log ∫ p(y | x) N(x; 0, variance) dx for one latent with loadings c [N], on a grid. */
function logEvidence(y, c, d, variance) {
  const [points, width] = [40_001, 30];
  const step = width / (points - 1);
  const logs = range(points).map((i) => {
    const x = i * step - width / 2;
    return (
      sum(y.map((count, n) => count * (c[n] * x + d[n]) - Math.exp(c[n] * x + d[n]))) -
      (x * x) / (2 * variance)
    );
  });
  return logSumExp(logs) + Math.log(step / Math.sqrt(2 * Math.PI * variance)) - sum(y.map(logFactorial));
}

describe("the filter's score of a bin is a close lower bound", () => {
  const expectJustBelow = (score, exact, gap) => {
    expect(score).toBeLessThan(exact + 1e-6);
    expect(score).toBeGreaterThan(exact - gap);
  };

  // The second latent is not seen, and the two are mixed, so that a huge curvature has a direction to round away.
  it.each([
    [
      'a sparse unit of large loading, which the prediction expects 1e24 spikes of',
      [0, 1],
      [12, 0.5],
      [-15, 0],
      0.4,
    ],
    ['that unit in a burst', [9, 1], [12, 0.5], [-15, 0], 0.02],
    ['thousands of spikes where one is expected', [4000, 2500], [1, 0.9], [0, 0], 0.02],
    ['silence where thousands are expected', [0, 0], [3, 2], [8, 7], 0.05],
    ['a model whose rates at x = 0 are absurd', [40, 0], [-100, -50], [150, 72], 0.02],
  ])('for %s', (_, y, c, d, gap) => {
    const model = modelOf(
      c.map((loading) => [0.6 * loading, 0.8 * loading]),
      d,
    );
    expectJustBelow(scoresOf(model, [y])[0], logEvidence(y, c, d, 1), gap);
  });

  it('and the best that any Gaussian gives, where the posterior is far from one', () => {
    const [c, d] = [12, -15];
    const bounds = range(400 * 400).map((at) => {
      const [mean, variance] = [-(at % 400) / 200, (Math.floor(at / 400) + 1) / 400];
      const divergence = (mean ** 2 + variance - 1 - Math.log(variance)) / 2;
      return -Math.exp(c * mean + d + (c * c * variance) / 2) - divergence;
    });
    const best = bounds.reduce((a, b) => Math.max(a, b));
    expectJustBelow(scoresOf(modelOf([[0.6 * c, 0.8 * c]], [d]), [[0]])[0], best + 1e-3, 0.03);
  });

  it('for a burst that only an unlikely, noisy state can explain', () => {
    const [y, c, d, noises] = [
      [300, 200],
      [1, 1],
      [-2, -2],
      [1e-3, 9],
    ];
    const model = modelOf([[1], [1]], d, { noises });
    model.transitions.initial.set([1 - 1e-4, 1e-4]);
    const exact = logSumExp(
      noises.map((q, k) => Math.log(model.transitions.initial[k]) + logEvidence(y, c, d, q)),
    );
    expectJustBelow(scoresOf(model, [[0, 0], y])[1], exact, 0.02);
  });
});

it('finds the mode of a trial whose later bins draw x to where a silent unit would fire wildly', async () => {
  const [c, d, q] = [[12, 1], [-40, 0], 1e-3];
  const rows = [
    [0, 1],
    [0, 1],
    [0, 20_000],
  ];
  const model = modelOf(
    c.map((loading) => [loading]),
    d,
    { a: 1, noises: [q] },
  );
  const { posterior } = await applyModel(model, seriesOf(Float64Array.from(rows.flat()), [3]), {
    threads: 1,
  });
  // The log joint is concave, so ascent by bisection on one bin's slope at a time finds its mode.
  const mode = [0, 0, 0];
  for (const t of range(3000).map((i) => i % 3)) {
    const slope = (x) =>
      sum(c.map((loading, n) => loading * (rows[t][n] - Math.exp(loading * x + d[n])))) +
      (t > 0 ? (mode[t - 1] - x) / q : -x) +
      (t < 2 ? (mode[t + 1] - x) / q : 0);
    mode[t] = range(40).reduce((x, i) => x + Math.sign(slope(x)) * 8 * 2 ** -i, 0);
  }
  mode.forEach((x, t) => expect(posterior.x[t]).toBeCloseTo(x, 1));
});

const EXTREMES = [
  { units: 30, rate: 3, depth: 1, quirks: ['thresholds', 'silentStretch'] },
  { units: 12, rate: 3000, depth: 1, quirks: ['bursts', 'artefact', 'thresholds', 'silentUnits'] },
  { units: 1000, rate: 0.03, depth: 3, quirks: ['bursts', 'thresholds'] },
];

it.each(['poisson', 'negative-binomial'].flatMap((family) => EXTREMES.map((spiking) => [family, spiking])))(
  'fits %s emissions to %j',
  async (emissions, spiking) => {
    const { dataset, spec } = drawFit({
      lengths: new Array(5).fill(spiking.units > 100 ? 20 : 100),
      shape: { K: 2, D: 2, N: 3, M: 0, seed: 3 },
      spiking,
      model: 'irslds',
      emissions,
      spec: { states: 2, latents: 3, starts: 1, iterations: 3 },
      missing: 0,
    });
    const result = await fit(dataset, spec);
    expect(isFiniteThroughout(result)).toBe(true);
    expect(result.heldOut.logLikelihood).toBeLessThan(0);
  },
);

it('fits Gaussian channels that are missing in the one bin where the others are huge', async () => {
  const quirks = ['bursts', 'thresholds', 'artefact', 'silentUnits', 'silentStretch'];
  const { dataset, spec } = drawFit({
    lengths: [71, 4, 4],
    shape: { K: 1, D: 2, N: 3, M: 0, seed: 0 },
    spiking: { units: 1000, rate: 0.002, depth: 3, quirks },
    model: 'lds',
    emissions: 'gaussian',
    spec: { latents: 3 },
    missing: 0.1,
  });
  expect(isFiniteThroughout(await fit(dataset, spec))).toBe(true);
});

it('warns where co-smoothing is far worse than the mean rates', async () => {
  // The fourth unit, which is the one predicted, falls silent in the held-out trial but for one spike.
  const y = Float64Array.from({ length: 4 * 100 }, (_, at) =>
    at % 4 === 3 && at >= 320 ? +(at === 399) : 5 + ((at * at) % 7) + (at >= 320 ? 20 : 3 * (at % 40 < 20)),
  );
  const result = await fit(datasetOf(y, new Array(5).fill(20)), {
    model: 'lds',
    emissions: 'poisson',
    latents: 1,
    iterations: 5,
  });
  expect(result.heldOut.coSmoothing.bitsPerSpike).toBeLessThan(-1);
  expect(result.warnings.join()).toContain('Co-smoothing is far worse');
});

it('refuses a value that no count could be', async () => {
  const dataset = datasetOf(Float64Array.of(1, 0, 2 ** 32 - 1, 3), [4]);
  await expect(fit(dataset, { emissions: 'poisson' })).rejects.toThrow('the huge value 4294967295 (bin 2');
});
