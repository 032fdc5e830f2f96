import { rowsOf, setProduct, type View } from '../numerics/product.ts';

/** [rows, columns] `a` [rows, any width] times `b`, as a new array. */
export function productOf(a: Float64Array, b: View, rows: number, columns: number): Float64Array {
  const [out, inner] = [new Float64Array(rows * columns), a.length / rows];
  setProduct(out, rowsOf(a, inner), b, rows, columns, inner);
  return out;
}
