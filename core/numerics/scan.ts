// The recurrence v_t ← v_t + U v_{t-1} over the rows of a table, for a symmetric tridiagonal U. It is affine,
// so blocks of it compose: each block is scanned from zero, then takes in what the blocks before it carry.
import { Matrix } from 'ml-matrix';
import { addScaled } from './dense.ts';
import { range } from './matrices.ts';

/** U: its diagonal and its off-diagonal entry. */
export interface Tridiagonal {
  diagonal: number;
  offDiagonal: number;
}

/** `rows` rows of K entries, the first at `at` and each next one `step` further: K, or −K to run backwards. */
export interface ScanBlock {
  table: Float64Array;
  at: number;
  step: number;
  rows: number;
  U: Tridiagonal;
  /** What comes in from the row before the block. Without it, the block is scanned from zero. */
  carry?: Float64Array;
}

/** Lends a long scan more threads: runs `scanBlock` on each block, and returns when all are done. */
export type ParallelScan = (blocks: ScanBlock[]) => void;

/** Rows in a block. It is fixed, so that the result does not depend on the threads. */
const BLOCK = 4096;

/** out += scale · U · source, for vectors of K entries. `out` may be `source`. */
export function addTridiagonal(
  out: Float64Array,
  outAt: number,
  scale: number,
  U: Tridiagonal,
  source: Float64Array,
  sourceAt: number,
  K: number,
): void {
  const diagonal = scale * U.diagonal;
  const offDiagonal = scale * U.offDiagonal;
  let left = 0;
  let here = source[sourceAt];
  for (let k = 0; k < K; k++) {
    const right = k + 1 < K ? source[sourceAt + k + 1] : 0;
    out[outAt + k] += diagonal * here + offDiagonal * (left + right);
    left = here;
    here = right;
  }
}

export function tridiagonalMatrix({ diagonal, offDiagonal }: Tridiagonal, K: number): Matrix {
  const matrix = Matrix.eye(K, K, diagonal);
  for (let k = 1; k < K; k++) matrix.set(k, k - 1, offDiagonal).set(k - 1, k, offDiagonal);
  return matrix;
}

export function scanBlock({ table, at, step, rows, U, carry }: ScanBlock): void {
  const K = Math.abs(step);
  if (!carry) {
    for (let row = 1; row < rows; row++)
      addTridiagonal(table, at + row * step, 1, U, table, at + (row - 1) * step, K);
    return;
  }
  // v += (U − I) v turns v into U v. Once it has died away, the rest of the block is right as it is.
  const change = { ...U, diagonal: U.diagonal - 1 };
  const fading = carry.slice();
  for (let row = 0; row < rows && fading.some((entry) => Math.abs(entry) > 1e-18); row++) {
    addTridiagonal(fading, 0, 1, change, fading, 0, K);
    addScaled(table, at + row * step, 1, fading, 0, K);
  }
}

/** Scans in place. A long scan runs in blocks, and with a `parallelScan` in parallel, for which the table must be on shared memory. */
export function scan(whole: ScanBlock, parallelScan?: ParallelScan): void {
  const { table, at, step, rows, U } = whole;
  if (rows <= BLOCK) return scanBlock(whole);
  const K = Math.abs(step);
  const run: ParallelScan = parallelScan ?? ((blocks) => blocks.forEach(scanBlock));
  const blocks = range(Math.ceil(rows / BLOCK)).map((i) => ({
    table,
    at: at + i * BLOCK * step,
    step,
    U,
    rows: Math.min(BLOCK, rows - i * BLOCK),
  }));
  run(blocks);
  const acrossBlock = tridiagonalMatrix(U, K).mpow(BLOCK);
  let carry = Matrix.zeros(K, 1);
  run(
    blocks.slice(1).map((block) => {
      const before = block.at - step;
      carry = acrossBlock.mmul(carry).add(Matrix.columnVector([...table.subarray(before, before + K)]));
      return { ...block, carry: Float64Array.from(carry.getColumn(0)) };
    }),
  );
}
