import { LOG_2PI } from '../numerics/dense.ts';
import { kernels, pointerTo, room, ROOM } from '../numerics/kernels.ts';
import type { Layout } from './moments.ts';

/**
 * Solves the block-tridiagonal system of a Gaussian chain, in O(T D³): the coefficients of a trial's log
 * density become its moments, in place.
 * @param rows [T, stride]
 * @returns the entropy; NaN if the precision is not positive definite
 */
export function solveChain(rows: Float64Array, { D, stride }: Layout): number {
  const T = rows.length / stride;
  // Each piece brings along the row that follows it.
  const piece = Math.floor(ROOM / stride) - 1;
  const last = piece * Math.floor((T - 1) / piece);
  const present = (from: number): number => Math.min(piece + 1, T - from);
  const copyIn = (from: number): void =>
    room.set(rows.subarray(from * stride, (from + present(from)) * stride));
  const copyOut = (from: number): void => rows.set(room.subarray(0, present(from) * stride), from * stride);

  let logDeterminant = 0;
  for (let from = 0; from <= last; from += piece) {
    copyIn(from);
    logDeterminant += kernels.eliminate(pointerTo(0), Math.min(piece, T - from), present(from), D);
    if (from < last) copyOut(from);
  }
  for (let from = last; from >= 0; from -= piece) {
    if (from < last) copyIn(from);
    kernels.substitute(pointerTo(0), Math.min(piece, T - from), present(from), D);
    copyOut(from);
  }
  return 0.5 * (T * D * (1 + LOG_2PI) - logDeterminant);
}
