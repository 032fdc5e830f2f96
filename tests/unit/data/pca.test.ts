import { Matrix, SingularValueDecomposition } from 'ml-matrix';
import { expect, test } from 'vitest';
import { fitPca, project } from '../../../core/data/preprocessing/pca.ts';
import { seededRandom } from '../../../core/numerics/random.ts';

function sparse(dense) {
  const columns = dense[0].map((_, j) => dense.flatMap((row, i) => (row[j] ? [[i, row[j]]] : [])));
  const offsets = [0];
  for (const column of columns) offsets.push(offsets.at(-1) + column.length);
  return {
    rowCount: dense.length,
    offsets: Int32Array.from(offsets),
    rows: Int32Array.from(columns.flat(), ([row]) => row),
    values: Float64Array.from(columns.flat(), ([, value]) => value),
  };
}

function randomRoots(rows, columns) {
  const { uniform } = seededRandom(3);
  const draw = () => (uniform() < 0.2 ? Math.sqrt(Math.ceil(3 * uniform())) : 0);
  return Array.from({ length: rows }, () => Array.from({ length: columns }, draw));
}

// Pure noise has the closest eigenvalues, which is the hardest case for the iteration.
test.each([
  [1300, 150, 6],
  [60, 8, 8],
])('matches a dense SVD of the marked rows, at %i × %i', (rows, columns, count) => {
  const dense = randomRoots(rows, columns);
  const mask = Uint8Array.from(dense, (_, row) => Number(row % 5 > 0));
  const training = new Matrix(dense.filter((_, row) => mask[row]));
  const means = training.mean('column');
  const svd = new SingularValueDecomposition(training.subRowVector(means), {
    computeLeftSingularVectors: false,
  });
  const total = svd.diagonal.reduce((sum, value) => sum + value ** 2, 0);

  const projection = fitPca(sparse(dense), mask, count);
  const scores = project(sparse(dense), projection);
  for (let k = 0; k < count; k++) {
    const axis = svd.rightSingularVectors.getColumnVector(k);
    if (-axis.min() > axis.max()) axis.neg();
    const errors = new Matrix(dense)
      .subRowVector(means)
      .mmul(axis)
      .to1DArray()
      .map((score, row) => Math.abs(score - scores[row * count + k]));
    expect(Math.max(...errors)).toBeLessThan(1e-6);
    expect(projection.varianceExplained[k]).toBeCloseTo(svd.diagonal[k] ** 2 / total, 10);
  }
});

test('gives no more components than the rank', () => {
  const rank = (dense) =>
    fitPca(sparse(dense), new Uint8Array(dense.length).fill(1), 20).varianceExplained.length;
  expect(rank(randomRoots(200, 3).map((row) => [...row, ...row, 1, 0]))).toBe(3);
  expect(rank(randomRoots(6, 200))).toBe(5);
  expect(rank(Array(9).fill([Math.SQRT2, 1]))).toBe(0);
});

test('finds every component of a repeated eigenvalue', () => {
  const { varianceExplained } = fitPca(sparse(Matrix.eye(100).to2DArray()), new Uint8Array(100).fill(1), 5);
  expect([...varianceExplained]).toEqual(Array(5).fill(expect.closeTo(1 / 99, 10)));
});
