// Small fits whose numbers are kept to the bit, so that a change in the engine's structure cannot change its results unseen.
// After a change that is meant to, run `vitest run pinned --update`, and say in the commit why they moved.
import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { buildDataset, fit, readSource } from '../../../core/library/index.ts';
import { seededRandom } from '../../../core/numerics/random.ts';

const [TRIALS, BINS, CHANNELS] = [10, 40, 6];

/** Two latents that turn one way and then the other, seen as values or as counts. */
function simulate({ counts = false, inputs = false, missing = false, lone = false }) {
  const { uniform, normal } = seededRandom(7);
  const loadings = Array.from({ length: CHANNELS }, () => [normal(), normal()]);
  const [y, u] = [[], []];
  for (let bin = 0, x = [1, 0]; bin < TRIALS * BINS; bin++) {
    const turn = Math.floor(bin / 13) % 2 ? 0.3 : -0.2;
    u.push([Number(bin % BINS === 10)]);
    x = [0.93 * x[0] - turn * x[1] + 0.2 * normal() + u[bin][0], turn * x[0] + 0.93 * x[1] + 0.2 * normal()];
    y.push(
      loadings.map(([a, b]) => {
        const mean = a * x[0] + b * x[1];
        if (missing && uniform() < 0.05) return NaN;
        if (!counts) return mean + 0.3 * normal();
        return Array.from({ length: 8 }, uniform).filter((draw) => draw < 0.25 + mean / 10).length;
      }),
    );
  }
  return { y, bin_seconds: 0.02, ...(!lone && { lengths: Array(TRIALS).fill(BINS) }), ...(inputs && { u }) };
}

const digest = (values) => createHash('sha256').update(values).digest('hex').slice(0, 16);

test.each([
  [{ model: 'lds' }, {}],
  [{ model: 'lds' }, { inputs: true, missing: true }],
  [{ model: 'lds', emissions: 'poisson' }, { counts: true }],
  [{ model: 'slds' }, {}],
  [
    { model: 'slds', emissions: 'poisson' },
    { counts: true, missing: true },
  ],
  [{ model: 'rslds' }, { inputs: true }],
  [{ model: 'rslds' }, { lone: true, missing: true }],
  [
    { model: 'rslds', emissions: 'poisson' },
    { counts: true, inputs: true },
  ],
  [{ model: 'irslds' }, {}],
  [{ model: 'irslds', memory: 'path', keepStates: true }, { inputs: true }],
  [{ model: 'irslds', decay: 0, keepStates: true }, { lone: true }],
  [{ model: 'irslds', emissions: 'poisson', keepStates: true }, { counts: true }],
])('the fit %j of %j gives its pinned numbers', async (settings, data) => {
  const dataset = await buildDataset(await readSource(simulate(data)));
  const { objective, heldOut, posterior } = await fit(dataset, {
    emissions: 'gaussian',
    skipVerdict: true,
    states: 3,
    latents: 2,
    starts: 2,
    iterations: 5,
    threads: 1,
    ...settings,
  });
  expect({
    objective: objective.at(-1),
    heldOut: heldOut.logLikelihood,
    bitsPerSpike: heldOut.coSmoothing?.bitsPerSpike,
    z: digest(posterior.z),
    x: digest(posterior.x),
    stateProbability: digest(posterior.stateProbability),
  }).toMatchSnapshot();
});
