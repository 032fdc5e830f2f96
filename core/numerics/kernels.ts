// The WebAssembly SIMD kernels of ./simd. Operands are copied into the module's memory a piece at a time, and
// results copied back, so callers keep ordinary typed arrays. Each thread has its own instance.
import { WASM_BASE64 } from './simd.generated.ts';

/** Pointers and strides are in bytes. */
interface Kernels {
  memory: { buffer: ArrayBuffer; grow(pages: number): void };
  free: { value: number };
  addProduct(...pointersStridesAndSizes: number[]): void;
  exp(values: number, count: number, low: number, high: number): void;
  eliminate(rows: number, count: number, present: number, D: number): number;
  substitute(rows: number, count: number, present: number, D: number): void;
}

// TypeScript declares this global only among the DOM's types.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernels };
};

/** The numbers that a piece may take up. It is sized to stay in cache. */
export const ROOM = 1 << 15;

export const kernels = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(WASM_BASE64, 'base64')))
  .exports;
kernels.memory.grow(Math.ceil((6 * 8 * ROOM) / 65536));

/** The piece, then spare room that a kernel may gather into or overrun. */
export const room = new Float64Array(kernels.memory.buffer, kernels.free.value);

export function pointerTo(index: number): number {
  return room.byteOffset + 8 * index;
}

/** exp of the entries from `from` up to `to`, in place, each first held between `low` and `high` (at most ±700). */
export function expInPlace(values: Float64Array, from: number, to: number, low: number, high: number): void {
  for (let at = from; at < to; at += ROOM) {
    const count = Math.min(ROOM, to - at);
    room.set(values.subarray(at, at + count));
    kernels.exp(pointerTo(0), count, low, high);
    values.set(room.subarray(0, count), at);
  }
}
