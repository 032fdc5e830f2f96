import { Matrix, SingularValueDecomposition } from 'ml-matrix';
import { expect, test } from 'vitest';
import { principalComponents } from '../../../core/analysis/dynamics/components.ts';
import type { Dataset } from '../../../core/data/dataset.ts';
import { COMPONENTS } from '../../../core/views/catalogue.ts';
import { figureSection } from '../../../core/views/report/section.ts';
import { fitScene } from '../../../core/views/scene.ts';
import { showing } from '../../../core/views/selection.ts';
import { range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { timelineOf } from './scenarios.ts';

/** Four trials of equal length, of which the second is held out. */
function datasetOf(rows: number[][]) {
  const bins = rows.length / 4;
  const trainingBins = Int32Array.of(bins, 0, bins, bins);
  return {
    y: Float64Array.from(rows.flat()),
    channels: rows[0].length,
    ...timelineOf(Array(4).fill(bins)),
    conditions: [],
    trainingBins,
    population: null,
  } as Dataset;
}

/** Two signals, mixed into 20 channels with offsets and noise. */
function mixed(bins: number) {
  const { normal } = seededRandom(3);
  const weights = range(20).map(() => [3 * normal(), normal()]);
  return range(bins).map(() => {
    const [a, b] = [normal(), normal()];
    return weights.map(([u, v], n) => 100 * n + u * a + v * b + 0.3 * normal());
  });
}

test("an array source's components are those of an SVD of its training bins", () => {
  const rows = mixed(200);
  const training = new Matrix([...rows.slice(0, 50), ...rows.slice(100)]);
  const means = training.mean('column');
  const { diagonal, rightSingularVectors } = new SingularValueDecomposition(training.subRowVector(means));
  const total = training.norm() ** 2;
  const expected = new Matrix(rows).subRowVector(means).mmul(rightSingularVectors);

  const { varianceExplained, scores, filledIn } = principalComponents(datasetOf(rows));
  expect(filledIn).toBe(false);
  expect([...varianceExplained]).toEqual(diagonal.map((value) => expect.closeTo(value ** 2 / total, 9)));
  for (const p of range(8)) {
    const sign = Math.sign(scores[p] * expected.get(0, p));
    for (const bin of range(200)) expect(scores[bin * 8 + p]).toBeCloseTo(sign * expected.get(bin, p), 6);
  }
});

test('missing channels do not shrink the scores, and an empty bin has none', () => {
  const rows = mixed(4000);
  const { uniform } = seededRandom(4);
  const whole = principalComponents(datasetOf(rows));
  const holed = principalComponents(
    datasetOf(rows.map((row, bin) => row.map((value) => (bin === 0 || uniform() < 0.3 ? NaN : value)))),
  );
  expect(holed.filledIn).toBe(true);
  expect(holed.scores[0]).toBeNaN();
  const first = ({ scores }: typeof whole) =>
    Matrix.columnVector(range(3999).map((bin) => scores[8 * (bin + 1)]));
  expect(first(holed).dot(first(whole)) / first(whole).dot(first(whole))).toBeCloseTo(1, 1.5);
  expect(holed.varianceExplained[0]).toBeCloseTo(whole.varianceExplained[0], 1);
});

test('constant and repeated channels add no component', () => {
  const componentsOf = (row: (bin: number) => number[]) => [
    ...principalComponents(datasetOf(range(40).map(row))).varianceExplained,
  ];
  expect(componentsOf((bin) => [bin, 0.1, 2 * bin])).toEqual([expect.closeTo(1, 12)]);
  expect(componentsOf(() => [0.1, 7])).toEqual([]);
});

test('a source that is too wide is refused, and the report goes on without it', () => {
  const dataset = datasetOf(range(4).map(() => range(2001)));
  expect(() => principalComponents(dataset)).toThrow('at most 2000 channels, and this source has 2001');
  expect(figureSection(COMPONENTS, fitScene({ dataset }), showing({}))).toContain(
    'Fitting does not need them',
  );
});

test("a session's components are the dataset's own channels", () => {
  const rows = mixed(8);
  const varianceExplained = new Float64Array(20).fill(0.01);
  const components = principalComponents({
    ...datasetOf(rows),
    population: { projection: { varianceExplained } },
  } as Dataset);
  expect(components).toMatchObject({
    varianceExplained,
    scores: Float64Array.from(rows.flatMap((row) => row.slice(0, 8))),
  });
});
