import { inWorkspace, kernels, pointerTo, workspace } from './kernels.ts';

/** The numbers that a piece of a product may take up. It is sized to stay in cache. */
const ROOM = 1 << 15;
/** For the operands of a piece that are not in the workspace, and then the kernel's own panel. */
const room = workspace(5 * ROOM);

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

/** How many entries of its array a view of this shape reaches over. */
function span({ rowStride, columnStride }: View, rows: number, columns: number): number {
  return (rows - 1) * rowStride + (columns - 1) * columnStride + 1;
}

function moved(view: View, rows: number, columns: number): View {
  return { ...view, offset: view.offset + rows * view.rowStride + columns * view.columnStride };
}

/** A pointer to the `length` entries of a view, which are copied to `at` in the room unless the kernel can reach them. */
function reach({ data, offset }: View, length: number, at: number): number {
  if (inWorkspace(data)) return data.byteOffset + 8 * offset;
  room.set(data.subarray(offset, offset + length), at);
  return pointerTo(room, at);
}

/** Halves the product along whichever side shrinks its operands most. */
function addHalves(out: View, a: View, b: View, rows: number, columns: number, inner: number): void {
  const byRows = (rows - 1) * (out.rowStride + a.rowStride);
  const byColumns = (columns - 1) * (1 + b.columnStride);
  const byInner = (inner - 1) * (a.columnStride + b.rowStride);
  // In whole tiles of 4, where the side has room for two.
  const half = (side: number): number => (side < 8 ? side >> 1 : (side >> 3) << 2);
  const most = Math.max(byRows, byColumns, byInner);
  // The second half starts at row i, column j and inner index k, two of which are 0.
  const [i, j, k] =
    byRows === most ? [half(rows), 0, 0] : byColumns === most ? [0, half(columns), 0] : [0, 0, half(inner)];
  addProduct(out, a, b, i || rows, j || columns, k || inner);
  addProduct(moved(out, i, j), moved(a, i, k), moved(b, k, j), rows - i, columns - j, inner - k);
}

/**
 * out [rows, columns] += a [rows, inner] · b [inner, columns]. The engine spends most of its time here.
 * @param out from `rowsOf`
 */
export function addProduct(out: View, a: View, b: View, rows: number, columns: number, inner: number): void {
  if (rows <= 0 || columns <= 0 || inner <= 0) return;
  const aAt = span(out, rows, columns);
  const bAt = aAt + span(a, rows, inner);
  const end = bAt + span(b, inner, columns);
  if (end > ROOM) return addHalves(out, a, b, rows, columns, inner);
  // prettier-ignore
  kernels.addProduct(
    reach(out, aAt, 0), 8 * out.rowStride,
    reach(a, bAt - aAt, aAt), 8 * a.rowStride, 8 * a.columnStride,
    reach(b, end - bAt, bAt), 8 * b.rowStride, 8 * b.columnStride,
    rows, columns, inner, pointerTo(room, end),
  );
  if (!inWorkspace(out.data)) out.data.set(room.subarray(0, aAt), out.offset);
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
  addProduct(rowsOf(out.fill(0, 0, rows * columns), columns), a, b, rows, columns, inner);
}

/** [rows, columns] `a` [rows, any width] times `b`, as a new array. */
export function productOf(a: Float64Array, b: View, rows: number, columns: number): Float64Array {
  const [out, inner] = [new Float64Array(rows * columns), a.length / rows];
  setProduct(out, rowsOf(a, inner), b, rows, columns, inner);
  return out;
}

/** [m, n] aᵀ b for a [bins, m] and b [bins, n], over all the rows or some. */
export function crossProduct(
  a: Float64Array,
  b: Float64Array,
  bins: number,
  { from, to } = { from: 0, to: bins },
): Float64Array {
  const [m, n] = [a.length / bins, b.length / bins];
  const out = new Float64Array(m * n);
  setProduct(out, columnsOf(a, m, from * m), rowsOf(b, n, from * n), m, n, to - from);
  return out;
}
