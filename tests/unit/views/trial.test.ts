import { randomPoisson } from 'd3-random';
import { expect, test } from 'vitest';
import { countFromRoot, readoutOf, reconstruct } from '../../../core/analysis/dynamics/rates.ts';
import { trialAlone, trialDetail } from '../../../core/analysis/trials/trial-detail.ts';
import { trialFigure } from '../../../core/views/states/trial.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';
import { forecastSpec } from '../../../core/operations/specs.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { reachOf } from '../../../core/ssm/sampling/reach.ts';
import { simulateSession } from '../../../core/simulate/session.ts';
import { sum } from '../../../core/numerics/dense.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { timelineOf } from '../analysis/scenarios.ts';
import { build, STARTS, steadySession } from '../data/sessions.ts';
import { exampleFit } from './example.ts';

async function fitOf(dataset, settings) {
  const spec = fitSpec.parse({
    states: 2,
    latents: 2,
    starts: 1,
    iterations: 1,
    keepStates: true,
    emissions: 'gaussian',
    skipVerdict: true,
    ...settings,
  });
  return (await runOperation({ kind: 'fit', dataset, spec, threads: 1 })).fit;
}
const rowsOf = ({ table }, name) => table.rows.filter(([series]) => series === name);
const valuesOf = (figure, name) => rowsOf(figure, name).map(([, , value]) => value);

const clock = Float64Array.from({ length: 3200 }, (_, sample) => 99 + sample / 100);
const session = steadySession({
  invalid: [[104.2, 104.3]],
  behaviour: [
    {
      name: 'hand',
      timestamps: clock,
      values: Float64Array.from([...clock].flatMap((t) => [t, -t])),
      columns: ['x', 'y'],
      unit: 'cm',
    },
    {
      name: 'licks',
      timestamps: Float64Array.of(90, 104.01, 104.09, 104.35),
      values: new Float64Array(4).fill(1),
      columns: ['licks'],
      unit: null,
    },
    {
      name: 'before',
      timestamps: Float64Array.of(1, 2),
      values: Float64Array.of(1, 2),
      columns: ['before'],
      unit: null,
    },
  ],
});
const dataset = build(session, { window: [-0.2, 0.4], binSeconds: 0.1 });
const fit = await fitOf(dataset, {});
const figureOf = (trial, options = {}) =>
  trialFigure(dataset, fit.model, trialDetail(dataset, fit.posterior, trial), options);

test.each([0.02, 0.3, 2, 15, 80])(
  'the mean root of Poisson counts leads back to their mean of %d',
  (mean) => {
    const draw = randomPoisson.source(seededRandom(1).uniform)(mean);
    const counts = Array.from({ length: 100_000 }, draw);
    expect(
      countFromRoot(sum(counts.map(Math.sqrt)) / counts.length) / (sum(counts) / counts.length),
    ).toBeCloseTo(1, 2);
  },
);

test.each(['gaussian', 'poisson'])(
  'a %s fit’s rates add up to the spikes that each unit fired',
  async (emissions) => {
    const data = build(simulateSession({ seed: 1, trials: 30, units: 20 }).session, {
      components: 10,
      holdout: 0,
    });
    const { model, posterior } = await fitOf(data, { model: 'lds', latents: 4, iterations: 5, emissions });
    const { units, spikes, projection } = data.population;
    const readout = readoutOf(model.readouts[0], projection);
    units.forEach((_, unit) => {
      const ratio =
        sum(reconstruct(readout, posterior, [unit])) / (spikes.offsets[unit + 1] - spikes.offsets[unit]);
      expect(Math.abs(ratio - 1)).toBeLessThan(0.1);
    });
  },
);

test('spikes are at their own times, and the observed rate counts them, but not where nothing was recorded', () => {
  const figure = figureOf(1);
  const within = (train, from, to) => [...train].filter((time) => time >= 104 + from && time < 104 + to);
  const drawn = rowsOf(figure, 'spike').filter(([, , unit]) => unit === 'Unit 3');
  const fired = [...within(session.spikes[3], -0.2, 0.2), ...within(session.spikes[3], 0.3, 0.4)];
  expect(drawn).toHaveLength(fired.length);
  drawn.forEach(([, time], spike) => expect(time).toBeCloseTo(fired[spike] - 104, 3));
  const rates = valuesOf(figure, 'All units observed (spikes/s)');
  expect(rates[2]).toBeCloseTo(session.spikes.flatMap((train) => within(train, 0, 0.1)).length / 10 / 0.1);
  expect(rates[4]).toBeNull();
  for (const rate of valuesOf(figure, 'All units reconstructed (spikes/s)'))
    expect(Math.abs(rate - 100)).toBeLessThan(25);
});

test('behaviour is kept on the bins, licks are counted, and what lies outside the windows is dropped', () => {
  expect(dataset.behaviour.map(({ name }) => name)).toEqual(['hand x', 'hand y', 'licks']);
  for (const [, time, value] of rowsOf(figureOf(3, { behaviour: 1 }), 'hand y (cm)'))
    expect(value).toBeCloseTo(-(STARTS[3] + 1 + time));
  expect(valuesOf(figureOf(1, { behaviour: 2 }), 'licks (count)')).toEqual([0, 0, 2, 0, 0, 1]);
  expect(build(steadySession())).not.toHaveProperty('behaviour');
});

test('latents, probabilities and influence are the trial’s own, under the states’ names', () => {
  const figure = figureOf(2, { names: ['', '<i>go'] });
  const { x, xSd, stateProbability, line } = fit.posterior;
  const second = (values) => [12, 13, 14, 15, 16, 17].map((bin) => values[2 * bin + 1]);
  expect(valuesOf(figure, 'Latent 2')).toEqual(second(x));
  expect(valuesOf(figure, 'p <i>go')).toEqual(second(stateProbability));
  expect(valuesOf(figure, 'w <i>go')).toEqual(second(line.influence));
  expect(figure.data.find(({ name }) => name === '±2 SD').y[0]).toBeCloseTo(x[24] + 2 * xSd[24], 5);
  expect(JSON.stringify([figure.data, figure.layout])).not.toMatch(/<i>|heatmap/);
});

test('a trial is realigned where it has the event, and says so where it has not', () => {
  expect(rowsOf(figureOf(2, { align: 'lick' }), 'event')).toEqual([
    ['event', -0.25, 'cue'],
    ['event', 0, 'lick'],
  ]);
  const { layout } = figureOf(0, { align: 'lick' });
  expect([layout.title.text, layout.xaxis.title.text]).toEqual([
    expect.stringContaining('no lick'),
    'Time from cue (s)',
  ]);
});

test('a long trial of an array source is shown in parts', () => {
  const long = exampleFit(timelineOf([1500]), new Int32Array(1500));
  long.dataset.y[12 * 1000] = 7;
  const figure = trialFigure(
    long.dataset,
    long.fit.model,
    trialDetail(long.dataset, long.fit.posterior, 0, 1),
    { source: 0 },
  );
  expect(figure.layout.title.text).toBe('Trial 1, bins 1001 to 1500 of 1500');
  expect(rowsOf(figure, 'Column 0 observed')[0]).toEqual(['Column 0 observed', 20.01, 7]);
});

test.each(['gaussian', 'poisson'])('a %s forecast is the same from the trial alone', async (emissions) => {
  const data = build(session, {
    window: [-0.2, 0.4],
    binSeconds: 0.1,
    inputs: [{ kind: 'event', name: 'lick' }],
  });
  const { model, posterior } = await fitOf(data, { emissions });
  const request = {
    kind: 'forecast',
    model,
    reach: reachOf(model, posterior.x),
    spec: forecastSpec.parse({ trial: 3, after: 3 }),
  };
  expect(await runOperation({ ...request, dataset: trialAlone(data, 2) })).toEqual(
    await runOperation({ ...request, dataset: data }),
  );
});

test('the rates of an array of counts are said to use the latents’ variances', () => {
  const model = { ...fit.model, readouts: [{ ...fit.model.readouts[0], family: 'poisson' }] };
  const counts = { ...dataset, population: null };
  expect(trialFigure(counts, model, trialDetail(counts, fit.posterior, 0)).caption).toContain('variances');
});
