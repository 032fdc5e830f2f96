import { expect, test } from 'vitest';
import { compareFits } from '../../../core/analysis/compare/comparison.ts';
import { pairedInterval } from '../../../core/numerics/paired-interval.ts';
import { firstPair } from '../../../core/analysis/compare/ranking.ts';
import { comparisonReport } from '../../../core/views/compare/report.ts';
import { comparisonScores } from '../../../core/views/compare/scores.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';

const dataOf = (fold = 0, more = {}) => ({
  digest: `${fold} ${JSON.stringify(more)}`,
  lineage: JSON.stringify(more),
  fold,
  source: 'mouse',
  holdout: 0.5,
  inputs: '[]',
  recipe: { binSeconds: '0.02' },
  trials: [0, 2, 4, 6].map((trial) => trial + fold),
  bins: [10, 10, 10, 10],
  baselines: [{ name: 'Static Gaussian', perTrial: [-90, -91, -90, -91] }],
  ...more,
});

let count = 0;
function fit(spec, perTrial, data = dataOf(), more = {}) {
  const { states = 1 } = spec;
  const z = Uint8Array.of(0, 0, 1, 1);
  const sizes = { states, latents: 2, parameters: 10 * states };
  return {
    id: count++,
    name: 'a fit',
    spec: fitSpec.parse({ emissions: 'gaussian', ...spec }),
    ...sizes,
    z,
    perTrial,
    data,
    applied: false,
    ...more,
  };
}

const LDS = { model: 'lds' };
const rslds = (states, seed = 0) => ({ model: 'rslds', states, seed });

test('marks the model with the fewest parameters among those within error of the best', () => {
  const [ranking] = compareFits([
    fit(LDS, [-30, -31, -30, -31]),
    fit(rslds(2), [-20, -21, -20, -22]),
    fit(rslds(4), [-11, -9, -12, -10]),
    fit(rslds(8), [-10, -10, -10, -10]),
  ]).rankings;
  expect(
    ranking.rows.map(({ name, best, withinError, simplest }) => [name, best, withinError, simplest]),
  ).toEqual([
    ['rSLDS, K = 8', true, true, false],
    ['rSLDS, K = 4', false, true, true],
    ['rSLDS, K = 2', false, false, false],
    ['LDS', false, false, false],
    ['Static Gaussian', false, false, false],
  ]);
  expect(firstPair(ranking, 0)).toEqual(
    ranking.rows.slice(0, 2).map(({ candidate }) => candidate.fits[0].id),
  );
  const { data, table } = comparisonScores(ranking);
  expect(data.find(({ name }) => name === 'rSLDS').y).toEqual([-1.075, -0.05, 0]);
  expect(table.rows[1]).toEqual([
    'rSLDS, K = 4',
    null,
    -0.05,
    ...ranking.rows[1].difference.interval,
    'simplest within error',
  ]);
});

test('averages the seeds, counts a repeated fit once, and pools the folds in the order of the session', () => {
  const [ranking] = compareFits([
    fit(rslds(2, 1), [-1, -1, -1, -1]),
    fit(rslds(2, 1), [-1, -1, -1, -1]),
    fit(rslds(2, 0), [-9, -9, -9, -9], dataOf(), { z: Uint8Array.of(0, 0, 1, 2) }),
    fit(rslds(2, 0), [-5, -5, -5, -5], dataOf(1)),
    fit(LDS, [-2, -2.5, -6, -7], dataOf(1)),
    fit(LDS, [-1, -3, -5, -8]),
  ]).rankings;
  expect(ranking).toMatchObject({ folds: [0, 1], trials: 8, bins: 80 });
  const [best, second] = ranking.rows;
  expect([best.name, second.score]).toEqual(['LDS', -0.5]);
  expect(second.difference).toEqual(pairedInterval([-4, -3, -2, -2.5, 0, 1, 3, 2], Array(8).fill(10), 1));
  expect(second.candidate).toMatchObject({
    seeds: [{ seed: 0, score: -0.7 }],
    agreement: expect.closeTo(4 / 7),
  });
});

test('ranks on the folds that most models share, and says what that leaves out', () => {
  const on = (spec, folds) => folds.map((fold) => fit(spec, [-1, -2, -1, -2], dataOf(fold)));
  const [ranking] = compareFits([
    ...on(LDS, [0, 1, 2]),
    ...on(rslds(2), [0, 1]),
    ...on(rslds(4), [0]),
  ]).rankings;
  expect(ranking.folds).toEqual([0, 1]);
  expect(ranking.unranked).toMatchObject([
    { name: 'rSLDS, K = 4', reason: expect.stringContaining('no fit on fold 1') },
  ]);
  expect(ranking.notes).toEqual([expect.stringContaining('fold 2')]);
});

test.each([
  [{ emissions: 'poisson' }, {}, /emission family/],
  [{}, { source: 'rat' }, /Another source: rat, not mouse/],
  [{}, { recipe: { binSeconds: '0.05' } }, /differs in its bin width/],
  [{}, { inputs: '["cue"]' }, /Other inputs/],
  [{}, { holdout: 0.3 }, /Another split/],
  [{}, { digest: 'changed', lineage: '{}' }, /source had changed/],
])('does not rank a fit of other data, and says why: %o %o', (spec, data, reason) => {
  const fits = [fit(LDS, [-5, -5, -5, -5]), fit({ ...rslds(2), ...spec }, [0, 0, 0, 0], dataOf(0, data))];
  const { rankings } = compareFits(fits);
  expect(rankings.map(({ rows, differs }) => [rows[0].name.slice(0, 3), differs])).toEqual([
    ['LDS', null],
    ['rSL', expect.stringMatching(reason)],
  ]);
  expect(compareFits(fits, (id) => id === fits[0].id).unranked[0].reason).toMatch(reason);
});

test('ranks the families of counts together, and counts a fit once with or without its verdict', () => {
  const [ranking, ...others] = compareFits([
    fit({ ...rslds(2), emissions: 'poisson' }, [-5, -5, -5, -5], dataOf(), { verdict: 'time-course' }),
    fit({ ...rslds(2), emissions: 'poisson', skipVerdict: true }, [-5, -5, -5, -5]),
    fit({ ...rslds(2), emissions: 'negative-binomial' }, [-4, -4, -4, -4]),
  ]).rankings;
  expect([others, ranking.rows.map(({ name, candidate }) => [name, candidate?.fits.length])]).toEqual([
    [],
    [
      ['rSLDS, K = 2, Negative binomial', 1],
      ['rSLDS, K = 2, Poisson', 1],
      ['Static Gaussian', undefined],
    ],
  ]);
  expect(ranking.notes[0]).toMatch(/verdict is "time-course" for 1 of the 2 fits/);
});

test('says when no model beats a baseline, and marks nothing on one trial', () => {
  expect(compareFits([fit(LDS, [-95, -95, -95, -95])]).rankings[0].notes[0]).toMatch(
    /baseline.*Static Gaussian/,
  );
  const lone = dataOf(0, { trials: [0], bins: [50], baselines: [], source: '<script>x' });
  const comparison = compareFits([
    fit(LDS, [-2], lone),
    fit(rslds(2), [-1], lone),
    fit(LDS, [], null),
    fit(rslds(4), [NaN], lone),
  ]);
  expect(comparison.rankings[0].rows.map(({ simplest }) => simplest)).toEqual([false, false]);
  const report = comparisonReport({ comparison, pair: null, simulated: false, warnings: [] });
  for (const text of ['no intervals', 'not a finite number', 'Nothing was held out', '&lt;script&gt;x'])
    expect(report).toContain(text);
  expect(report.includes('<script>x')).toBe(false);
});
