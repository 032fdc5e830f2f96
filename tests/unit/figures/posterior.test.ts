import { expect, test } from 'vitest';
import { datasetRecipe } from '../../../core/data/recipe.ts';
import { windowText } from '../../../core/figures/fit-facts.ts';
import { forecastFigure } from '../../../core/figures/forecast.ts';
import { trialLatents } from '../../../core/figures/latents.ts';
import { influenceField, interpolatedRaster, orderWarning } from '../../../core/figures/state-line.ts';
import { stateRaster } from '../../../core/figures/state-raster.ts';
import { LAW } from './example.ts';

const timeline = {
  offsets: Int32Array.of(0, 2, 5),
  trialNumbers: Int32Array.of(3, 7),
  binSeconds: 0.1,
  startSeconds: -0.1,
  alignedTo: 'cue',
  events: [{ name: 'cue', bins: Float64Array.of(1, 1) }],
};
const z = Int32Array.of(0, 0, 1, 1, 0);
const law = { ...LAW, bias: new Float64Array(2), lambda: 0.1 };
const line = {
  interpolated: Float64Array.of(0, 0.25, 1, 0.75, 0),
  influence: Float64Array.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10),
};

test('interpolated states count from 1, at the centres of their bins', () => {
  const [image] = interpolatedRaster(timeline, law, line).data;
  expect(image).toMatchObject({
    x: [-0.05, 0.05, 0.15],
    z: [
      [1, 1.25, null],
      [2, 1.75, 1],
    ],
  });
});

test('the influence is that of one trial, or the mean of those that reach each bin', () => {
  expect(influenceField(timeline, law, line, 1).table.rows).toEqual([
    [-0.05, 5, 6],
    [0.05, 7, 8],
    [0.15, 9, 10],
  ]);
  expect(influenceField(timeline, law, line, null).table.rows).toEqual([
    [-0.05, 3, 4],
    [0.05, 5, 6],
    [0.15, 9, 10],
  ]);
});

test('the order of states is disowned where β is near 0 or λ near 1', () => {
  expect(orderWarning(law)).toBeNull();
  for (const change of [{ beta: 0.001 }, { lambda: 0.95, beta: 0.25 }])
    expect(interpolatedRaster(timeline, { ...law, ...change }, line).caption).toContain('means nothing');
});

test('a latent’s band is two standard deviations either way', () => {
  const posterior = { z, x: Float64Array.of(0, 0, 1, 2, 3), xSd: Float64Array.of(9, 9, 0.5, 1, 2) };
  const band = trialLatents(timeline, posterior, 1).data.find(({ name }) => name === '±2 SD');
  expect(band.y).toEqual([2, 4, 7, -1, 0, 0]);
});

test('a forecast stands beside what happened in the same bins', () => {
  const y = { mean: Float64Array.of(0, 5, 0, 6), sd: Float64Array.of(0, 1, 0, 2) };
  const result = {
    ...timeline,
    after: 3,
    steps: 2,
    channels: [{ column: 1, name: 'a' }],
    forecast: { stateProbability: Float64Array.of(1, 1), y },
    actual: { first: 2, z: new Int32Array(2), y: Float64Array.of(0, 3, 0, 4) },
  };
  expect(forecastFigure(result, 'y').table.rows).toEqual([
    [0.25, 5, 1, 4],
    [0.35, 6, 2, null],
  ]);
});

test('the raster does not call inputs unseen', () => {
  expect(stateRaster(timeline, z).caption).toContain('never saw');
  const { caption } = stateRaster({ ...timeline, inputs: { names: ['cue'] } }, z);
  expect(caption).toMatch(/window\. The model was given these inputs: cue/);
});

test('a window that ends with an event says so', () => {
  const recipe = datasetRecipe.parse({ align: 'cue', until: 'go', window: [-0.1, 0.2] });
  expect(windowText(recipe)).toBe('-0.1 s from cue to 0.2 s from go');
});
