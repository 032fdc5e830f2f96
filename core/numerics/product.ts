/** A matrix laid over a typed array: entry (i, j) is data[offset + i · rowStride + j · columnStride]. */
export interface View {
  data: Float64Array;
  offset: number;
  rowStride: number;
  columnStride: number;
}

/** Rows may overlap: `rowStride` can be less than their length. */
export function rowsOf(data: Float64Array, rowStride: number, offset = 0): View {
  return { data, offset, rowStride, columnStride: 1 };
}

/** The transpose of `rowsOf` with the same arguments. */
export function columnsOf(data: Float64Array, columnStride: number, offset = 0): View {
  return { data, offset, rowStride: 1, columnStride };
}

/** Long sums are cut into runs of this length, so that their operands stay in cache. */
const RUN = 256;

/** out [rows, columns] += a [rows, inner] · b [inner, columns]. The engine spends most of its time here. */
export function addProduct(out: View, a: View, b: View, rows: number, columns: number, inner: number): void {
  for (let from = 0; from < inner; from += RUN) {
    const length = Math.min(RUN, inner - from);
    for (let row = 0; row < rows; row += 4)
      addFourRows(out, a, b, row, Math.min(4, rows - row), columns, from, length);
  }
}

/** Works on 4 × 2 tiles held in registers. A tile that overhangs rereads its last row or column. */
function addFourRows(
  out: View,
  a: View,
  b: View,
  row: number,
  height: number,
  columns: number,
  from: number,
  length: number,
): void {
  const { data: A, rowStride: aRow, columnStride: aStep } = a;
  const { data: B, rowStride: bStep, columnStride: bColumn } = b;
  const { data: O, rowStride: oRow, columnStride: oColumn } = out;
  const a1 = Math.min(1, height - 1) * aRow;
  const a2 = Math.min(2, height - 1) * aRow;
  const a3 = (height - 1) * aRow;
  const aStart = a.offset + row * aRow + from * aStep;
  for (let column = 0; column < columns; column += 2) {
    const wide = column + 1 < columns;
    const b1 = wide ? bColumn : 0;
    let s00 = 0, s01 = 0, s10 = 0, s11 = 0, s20 = 0, s21 = 0, s30 = 0, s31 = 0; // prettier-ignore
    let p = aStart | 0;
    let q = (b.offset + column * bColumn + from * bStep) | 0;
    for (let k = 0; k < length; k++) {
      const u = B[q];
      const v = B[(q + b1) | 0];
      let w = A[p];
      s00 += w * u;
      s01 += w * v;
      w = A[(p + a1) | 0];
      s10 += w * u;
      s11 += w * v;
      w = A[(p + a2) | 0];
      s20 += w * u;
      s21 += w * v;
      w = A[(p + a3) | 0];
      s30 += w * u;
      s31 += w * v;
      p = (p + aStep) | 0;
      q = (q + bStep) | 0;
    }
    let o = out.offset + row * oRow + column * oColumn;
    O[o] += s00;
    if (height > 1) O[o + oRow] += s10;
    if (height > 2) O[o + 2 * oRow] += s20;
    if (height > 3) O[o + 3 * oRow] += s30;
    if (!wide) continue;
    o += oColumn;
    O[o] += s01;
    if (height > 1) O[o + oRow] += s11;
    if (height > 2) O[o + 2 * oRow] += s21;
    if (height > 3) O[o + 3 * oRow] += s31;
  }
}

/** The same, overwriting a contiguous `out` [rows, columns]. */
export function setProduct(
  out: Float64Array,
  a: View,
  b: View,
  rows: number,
  columns: number,
  inner: number,
): void {
  out.fill(0, 0, rows * columns);
  addProduct(rowsOf(out, columns), a, b, rows, columns, inner);
}
