// Between flat row-major arrays and ml-matrix, for work outside the per-bin loops.
import { CholeskyDecomposition, EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { invertInPlace } from './dense.ts';

/** The `index`-th [rows, columns] matrix of a stack. */
export function matrixAt(stack: Float64Array, rows: number, columns: number, index = 0): Matrix {
  const size = rows * columns;
  return Matrix.from1DArray(rows, columns, stack.subarray(index * size, (index + 1) * size));
}

export function flatten(...matrices: Matrix[]): Float64Array {
  const flat = new Float64Array(matrices.reduce((size, matrix) => size + matrix.size, 0));
  let at = 0;
  for (const matrix of matrices) {
    for (let i = 0; i < matrix.rows; i++)
      for (let j = 0; j < matrix.columns; j++) flat[at++] = matrix.get(i, j);
  }
  return flat;
}

export function symmetrised(matrix: Matrix): Matrix {
  return Matrix.add(matrix, matrix.transpose()).mul(0.5);
}

/** For a positive definite matrix. */
export function invert(matrix: Matrix): { inverse: Matrix; logDeterminant: number } {
  const flat = flatten(matrix);
  const logDeterminant = invertInPlace(flat, matrix.rows);
  return { inverse: matrixAt(flat, matrix.rows, matrix.rows), logDeterminant };
}

/** The lower triangular L with L Lᵀ = matrix. */
export function cholesky(matrix: Matrix): Matrix {
  return new CholeskyDecomposition(symmetrised(matrix)).lowerTriangularMatrix;
}

/** Eigenvalues of a symmetric matrix, largest first, with their vectors as columns. */
export function symmetricEigen(matrix: Matrix): { values: number[]; vectors: Matrix } {
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(symmetrised(matrix), {
    assumeSymmetric: true,
  });
  return { values: realEigenvalues.toReversed(), vectors: eigenvectorMatrix.flipRows() };
}

/** W [rank, n] with W · covariance · Wᵀ = I. Directions with next to no variance are left out. */
export function whitener(covariance: Matrix): Matrix {
  const { values, vectors } = symmetricEigen(covariance);
  const kept = values.filter((value) => value > 1e-10 * values[0]);
  return new Matrix(kept.map((value, i) => vectors.getColumn(i).map((entry) => entry / Math.sqrt(value))));
}

/** Σ a ∘ b, which is tr(aᵀ b). */
export function innerProduct(a: Matrix, b: Matrix): number {
  return Matrix.mul(a, b).sum();
}

/** The blocks of a stack, each of `size` entries, in the order of `indices`. */
export function selectBlocks(stack: Float64Array, size: number, indices: readonly number[]): Float64Array {
  const out = new Float64Array(indices.length * size);
  indices.forEach((index, i) => out.set(stack.subarray(index * size, (index + 1) * size), i * size));
  return out;
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, i) => i);
}
