// The leading eigenpairs of a large covariance matrix, by Lanczos iteration with full reorthogonalisation.
import { Matrix } from 'ml-matrix';
import { addScaled } from './dense.ts';
import { range, symmetricEigen } from './matrices.ts';
import { seededRandom } from './random.ts';

/** Residuals, relative to the matrix's trace. */
const TOLERANCE = 1e-12;

export interface Eigenpair {
  value: number;
  vector: Float64Array; // of length 1
}

/** Four sums at once, as each addition must wait for the one before it. */
function dot(a: Float64Array, b: Float64Array): number {
  let s0 = 0, s1 = 0, s2 = 0, s3 = 0, i = 0; // prettier-ignore
  for (; i + 3 < a.length; i += 4) {
    s0 += a[i] * b[i];
    s1 += a[i + 1] * b[i + 1];
    s2 += a[i + 2] * b[i + 2];
    s3 += a[i + 3] * b[i + 3];
  }
  for (; i < a.length; i++) s0 += a[i] * b[i];
  return s0 + s1 + s2 + s3;
}

/** Reads only the lower triangle, and four rows at a time, so that they share each load and store. */
function multiply(matrix: Float64Array, vector: Float64Array): Float64Array {
  const n = vector.length;
  const product = new Float64Array(n);
  const finishRow = (row: number, from: number, sum: number): void => {
    for (let j = from; j < row; j++) {
      sum += matrix[row * n + j] * vector[j];
      product[j] += matrix[row * n + j] * vector[row];
    }
    product[row] = sum + matrix[row * n + row] * vector[row];
  };
  let i = 0;
  for (; i + 3 < n; i += 4) {
    const v0 = vector[i], v1 = vector[i + 1], v2 = vector[i + 2], v3 = vector[i + 3]; // prettier-ignore
    let s0 = 0, s1 = 0, s2 = 0, s3 = 0; // prettier-ignore
    for (let j = 0, at = (i * n) | 0; j < i; j++, at = (at + 1) | 0) {
      const m0 = matrix[at];
      const m1 = matrix[(at + n) | 0];
      const m2 = matrix[(at + n + n) | 0];
      const m3 = matrix[(at + n + n + n) | 0];
      const own = vector[j];
      s0 += m0 * own;
      s1 += m1 * own;
      s2 += m2 * own;
      s3 += m3 * own;
      product[j] += m0 * v0 + m1 * v1 + (m2 * v2 + m3 * v3);
    }
    finishRow(i, i, s0);
    finishRow(i + 1, i, s1);
    finishRow(i + 2, i, s2);
    finishRow(i + 3, i, s3);
  }
  for (; i < n; i++) finishRow(i, 0, 0);
  return product;
}

/** Makes a vector orthogonal to the basis, and returns its length. */
function orthogonalise(vector: Float64Array, basis: Float64Array[]): number {
  const remove = (other: Float64Array): void =>
    addScaled(vector, 0, -dot(vector, other), other, 0, vector.length);
  // The last two hold nearly all that is to be removed. With them gone, one pass leaves little rounding behind.
  for (const other of basis.slice(-2)) remove(other);
  const before = Math.sqrt(dot(vector, vector));
  for (const other of basis) remove(other);
  const length = Math.sqrt(dot(vector, vector));
  if (length > before / 2) return length;
  for (const other of basis) remove(other);
  return Math.sqrt(dot(vector, vector));
}

/**
 * The `count` largest, largest first.
 * @param matrix [n, n] positive semi-definite; only its lower triangle is read
 */
export function leadingEigenpairs(matrix: Float64Array, n: number, count: number): Eigenpair[] {
  let negligible = 0;
  for (let i = 0; i < n; i++) negligible += TOLERANCE * matrix[i * n + i];
  const { normal } = seededRandom(0);
  const basis: Float64Array[] = [];
  // In that basis the matrix is tridiagonal. below[i] links vector i to the next.
  const diagonal: number[] = [];
  const below: number[] = [];
  let next: Float64Array = new Float64Array(n);
  let length = 0;

  for (let size = Math.min(n, 4 * count + 20); ; size = Math.min(n, Math.ceil(1.2 * size))) {
    while (basis.length < size) {
      if (length <= negligible) {
        // At the start, and wherever the basis has closed on itself.
        next = Float64Array.from({ length: n }, normal);
        length = orthogonalise(next, basis);
      }
      const vector = next.map((value) => value / length);
      basis.push(vector);
      next = multiply(matrix, vector);
      diagonal.push(dot(next, vector));
      length = orthogonalise(next, basis);
      below.push(length <= negligible ? 0 : length);
    }
    const tridiagonal = Matrix.diag(diagonal);
    for (let i = 1; i < size; i++) tridiagonal.set(i, i - 1, below[i - 1]).set(i - 1, i, below[i - 1]);
    const { values, vectors } = symmetricEigen(tridiagonal);
    const leading = range(Math.min(count, size));
    const converged = leading.every((k) => Math.abs(length * vectors.get(size - 1, k)) <= negligible);
    if (!converged && size < n) continue;
    return leading.map((k) => {
      const vector = new Float64Array(n);
      basis.forEach((own, i) => addScaled(vector, 0, vectors.get(i, k), own, 0, vector.length));
      return { value: values[k], vector };
    });
  }
}
