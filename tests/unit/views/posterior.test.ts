import { expect, test } from 'vitest';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { windowText } from '../../../core/views/methods/fit-facts.ts';
import { forecastFigure } from '../../../core/views/dynamics/forecast.ts';
import { trialLatents } from '../../../core/views/dynamics/latents.ts';
import { influenceField, meanInfluence, orderWarning } from '../../../core/views/states/state-line.ts';
import { stateRaster } from '../../../core/views/states/state-raster.ts';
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
const law = { ...LAW, initial: new Float64Array(2), recurrentBias: new Float64Array(2), lambda: 0.1 };
const influence = Float64Array.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);

test('the influence is the mean of the trials that reach each bin', () => {
  expect(meanInfluence(timeline, law, influence, { names: ['rest'] }).table).toEqual({
    columns: ['time (s)', 'trials', 'w rest', 'w State 2'],
    rows: [
      [-0.05, 2, 3, 4],
      [0.05, 2, 5, 6],
      [0.15, 1, 9, 10],
    ],
  });
});

test('the mean influence follows the alignment and the groups, and is no bitmap', () => {
  const table = {
    ...timeline,
    events: [{ name: 'go', bins: Float64Array.of(0.1, 1.9) }],
    conditions: [{ name: 'side', values: ['r', 'l'] }],
  };
  expect(meanInfluence(table, law, influence, { align: 'go' }).table.rows).toEqual([
    [-0.15, 1, 5, 6],
    [-0.05, 1, 7, 8],
    [0.05, 2, 5, 6],
    [0.15, 1, 3, 4],
  ]);
  const grouped = meanInfluence(table, law, influence, { group: 'side' });
  expect(grouped.table.rows.map(([side, , , w]) => side + w)).toEqual(['l5', 'l7', 'l9', 'r1', 'r3']);
  expect(grouped.data.every(({ type }) => type === 'scatter')).toBe(true);
});

test('the mean influence leaves out times that few trials reach, and pools the bins of a long recording', () => {
  const offsets = Int32Array.of(0, 2, 4, 6, 8, 11);
  const uneven = { ...timeline, offsets, trialNumbers: Int32Array.of(0, 1, 2, 3, 4), events: [] };
  const { rows } = meanInfluence(uneven, law, new Float64Array(22).fill(100, 20)).table;
  expect(rows).toEqual([
    [-0.05, 5, 0, 0],
    [0.05, 5, 0, 0],
  ]);

  const long = { ...uneven, offsets: Int32Array.of(0, 6000), trialNumbers: Int32Array.of(0) };
  const line = {
    influence: new Float64Array(12_000).map((_, at) => at),
    interpolated: new Float64Array(6000),
  };
  const mean = meanInfluence(long, law, line.influence);
  expect(mean.table.rows.at(-1)).toEqual([599.75, 1, 11_996, 11_997]);
  expect(mean.caption).toContain('pools 3 bins');
  const own = influenceField(long, law, line, 0);
  expect(own.table.rows.at(-1)).toEqual([199.85, 1, 3998, 3999, 1]);
  expect(own.caption).toContain('The first 2,000 bins');
});

test('one trial’s influence lies under its interpolated state', () => {
  const line = { influence, interpolated: Float64Array.of(0, 0.25, 1, 0.75, 0) };
  expect(influenceField(timeline, law, line, 1).table.rows).toEqual([
    [-0.05, 1, 5, 6, 2],
    [0.05, 1, 7, 8, 1.75],
    [0.15, 1, 9, 10, 1],
  ]);
});

test('a latent’s band is two standard deviations either way', () => {
  const posterior = { z, x: Float64Array.of(0, 0, 1, 2, 3), xSd: Float64Array.of(9, 9, 0.5, 1, 2) };
  const band = trialLatents(timeline, posterior, 1).data.find(({ name }) => name === '±2 SD');
  expect(band.y).toEqual([2, 4, 7, -1, 0, 0]);
});

test('the order of states is disowned where β is near 0 or λ near 1', () => {
  expect(orderWarning(law)).toBeNull();
  for (const change of [{ beta: 0.001 }, { lambda: 0.95, beta: 0.25 }])
    expect(meanInfluence(timeline, { ...law, ...change }, influence).caption).toContain('means nothing');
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
    [0.15, null, null, 3, 'State 1', null],
    [0.25, 5, 1, 4, 'State 1', 1],
    [0.35, 6, 2, null, null, 1],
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
