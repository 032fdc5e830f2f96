import { expect, test } from 'vitest';
import { scoreBaselines } from '../../../core/analysis/compare/baselines.ts';
import { compareFits } from '../../../core/analysis/compare/comparison.ts';
import { pairFits } from '../../../core/analysis/compare/fit-pair.ts';
import { scoreDataset } from '../../../core/analysis/compare/held-out.ts';
import { pairedInterval } from '../../../core/numerics/paired-interval.ts';
import { sum } from '../../../core/numerics/dense.ts';
import { range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { inferSeries } from '../../../core/ssm/evaluate/apply.ts';
import { heldOutSpans } from '../../../core/ssm/evaluate/held-out.ts';
import { withPool } from '../../../core/ssm/fit/tasks.ts';
import { trainingPart } from '../../../core/ssm/series.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';
import { datasetOf, fit } from '../ssm/helpers.ts';
import { timelineOf } from './scenarios.ts';

/** Three channels that follow a chain of three states, of which one is far from the others. */
function recording(bins, trainingBins, stay = 20) {
  const { uniform, normal } = seededRandom(1);
  const means = [
    [0, 0, 0],
    [1, -1, 0],
    [3, 2, 3],
  ];
  const y = new Float64Array(3 * bins);
  for (let t = 0, state = 0; t < bins; t++) {
    if (uniform() < 1 / stay) state = (state + 1 + Math.floor(2 * uniform())) % 3;
    for (let n = 0; n < 3; n++) y[3 * t + n] = means[state][n] + normal();
  }
  return { ...timelineOf([bins]), ...datasetOf(y, [bins]), trainingBins: Int32Array.of(trainingBins) };
}

test.each([
  [1000, 20],
  [45, 4],
  [19, 1],
])('a held-out end of %i bins is %i blocks, end to end', (bins, blocks) => {
  const spans = heldOutSpans(recording(100 + bins, 100));
  expect(spans).toHaveLength(blocks);
  expect([100, ...spans.map(({ to }) => to)]).toEqual([...spans.map(({ from }) => from), 100 + bins]);
});

test('a lone trial that is all held out, or not at all, has no blocks', () => {
  expect(heldOutSpans(recording(300, 0))).toEqual([{ from: 0, to: 300 }]);
  expect(heldOutSpans(recording(300, 300))).toEqual([]);
});

const dataset = recording(700, 500);
const data = scoreDataset(dataset, { spec: { emissions: 'gaussian' }, heldOut: {} }).heldOut;
const end = [{ from: 500, to: 700 }];

test.each(['lds', 'slds'])("an %s's blocks add up to its score of the whole end", async (model) => {
  const fitted = await fit(dataset, { model, states: 2, latents: 2, starts: 1, iterations: 2 });
  const scoreOf = async (spans) =>
    (await withPool(1, (pool) => inferSeries(dataset, fitted.model, spans, pool))).score.logLikelihood;
  const { perTrial, logLikelihood } = fitted.heldOut;
  expect(perTrial).toHaveLength(20);
  expect(perTrial[3]).toBeCloseTo(await scoreOf([{ from: 530, to: 540 }]), 8);
  expect(sum(perTrial)).toBeCloseTo(logLikelihood, 8);
  expect(logLikelihood).toBe(await scoreOf(end));
});

test("the baselines' blocks add up too", () => {
  const whole = scoreBaselines(trainingPart(dataset, dataset.trainingBins), dataset, 'gaussian', end);
  expect(data.baselines.map(({ name, perTrial }) => [name, perTrial.length, sum(perTrial)])).toEqual(
    whole.map(({ name, perTrial }) => [name, 20, expect.closeTo(perTrial[0], 8)]),
  );
});

test('blocks give intervals, and a fit that has one score for them all still ranks', () => {
  const whole = { ...data, trials: [0], bins: [200], baselines: [] };
  const scored = (model, perTrial, own = data) => ({
    ...{
      id: 0,
      name: model,
      spec: fitSpec.parse({ model, emissions: 'gaussian' }),
      states: 1,
      latents: 2,
      parameters: 9,
      z: Uint8Array.of(0),
    },
    ...{ perTrial, data: own, emissions: 'gaussian' },
  });
  const [lds, slds] = [
    scored(
      'lds',
      range(20).map((i) => -21 + 2 * (i % 2)),
    ),
    scored('slds', Array(20).fill(-10)),
  ];
  const ranked = (...fits) => compareFits(fits).rankings[0];

  expect(ranked(lds, slds)).toMatchObject({ trials: 1, blocks: 20, bins: 200 });
  expect(ranked(lds, slds).rows[1].difference).toEqual({
    value: -1,
    interval: [expect.closeTo(-1.048, 3), expect.closeTo(-0.952, 3)],
  });
  expect(pairFits(lds, slds, [0]).difference).toMatchObject({ unit: 'block', value: -10, trials: range(20) });
  for (const old of [scored('lds', [-400]), scored('lds', [-400], whole)]) {
    for (const ranking of [ranked(old, slds), ranked(slds, old)]) {
      expect(ranking).toMatchObject({ trials: 1, blocks: null, bins: 200 });
      expect(ranking.rows[1]).toMatchObject({ score: -2, difference: { value: -1, interval: null } });
    }
    expect(pairFits(old, slds, data.trials).difference).toMatchObject({
      unit: 'trial',
      value: -200,
      trials: [0],
    });
  }
  expect(ranked(scored('slds', Array(20).fill(-10), whole)).rows[0].score).toBe(-1);
});

test.each([
  [10, 0.93],
  [50, 0.88],
  [200, 0.7],
])(
  'with stays of %i bins, the interval of an end of 1,000 holds the long-run difference in over %f of runs',
  (stay, least) => {
    const [training, bins, runs] = [10_000, 1000, 300];
    const long = recording(training + runs * bins, training, stay);
    const blocks = heldOutSpans(recording(1 + bins, 1));
    const spans = range(runs).flatMap((run) =>
      blocks.map(({ from, to }) => ({
        from: training + run * bins + from - 1,
        to: training + run * bins + to - 1,
      })),
    );
    const [hmm, still] = scoreBaselines(trainingPart(long, long.trainingBins), long, 'gaussian', spans);
    const differences = hmm.perTrial.map((score, i) => score - still.perTrial[i]);
    const truth = sum(differences) / (runs * bins);
    const covered = range(runs).filter((run) => {
      const own = differences.slice(run * blocks.length, (run + 1) * blocks.length);
      const [low, high] = pairedInterval(
        own,
        blocks.map(({ from, to }) => to - from),
      ).interval;
      return low <= truth && truth <= high;
    });
    expect(covered.length / runs).toBeGreaterThan(least);
  },
);
