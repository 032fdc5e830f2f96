// AssemblyScript: what the WebAssembly module exports. `../kernels.ts` is its other side.
export { eliminate, substitute } from './chain';
export { exp } from './exp';
export { addProduct } from './product';

/** Where the memory that the caller may use begins. */
export const free: i32 = (i32(__heap_base) + 63) & ~63;
