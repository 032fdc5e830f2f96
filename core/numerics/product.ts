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
  if (byRows >= Math.max(byColumns, byInner)) {
    addProduct(out, a, b, half(rows), columns, inner);
    addProduct(moved(out, half(rows), 0), moved(a, half(rows), 0), b, rows - half(rows), columns, inner);
  } else if (byColumns >= byInner) {
    addProduct(out, a, b, rows, half(columns), inner);
    addProduct(
      moved(out, 0, half(columns)),
      a,
      moved(b, 0, half(columns)),
      rows,
      columns - half(columns),
      inner,
    );
  } else {
    addProduct(out, a, b, rows, columns, half(inner));
    addProduct(out, moved(a, 0, half(inner)), moved(b, half(inner), 0), rows, columns, inner - half(inner));
  }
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

/** aᵀ b, over all the rows or some. */
export function crossProduct(
  a: Float64Array,
  b: Float64Array,
  bins: number,
  { from, to } = { from: 0, to: bins },
): Float64Array {
  const [rows, columns] = [a.length / bins, b.length / bins];
  const out = new Float64Array(rows * columns);
  addProduct(
    rowsOf(out, columns),
    columnsOf(a, rows, from * rows),
    rowsOf(b, columns, from * columns),
    rows,
    columns,
    to - from,
  );
  return out;
}
