// A limit on a process's address space, as `ulimit -v` and some schedulers set, and what fits within it.
// Node and WebAssembly reserve far more of it than they use.
import { readFileSync } from 'node:fs';

const GIB = 2 ** 30;
/** Without this flag of Node's, each WebAssembly memory reserves `GUARDED` bytes, whatever its size. */
export const COMPACT_WASM = '--disable-wasm-trap-handler';
const GUARDED = 10 * GIB;
/** In bytes: what Node itself reserves for a worker thread, and more where it strips the sources' types with WebAssembly. */
const THREAD = (import.meta.url.endsWith('.ts') ? 5 : 1) * GIB;
/** Of the free address space, the share that worker threads may take. The rest is for data. */
const FOR_THREADS = 2 / 3;

/** A number from a file about this process. null where there is none, as outside Linux. */
function ownNumber(file: string, pattern: RegExp): number | null {
  try {
    const found = pattern.exec(readFileSync(`/proc/self/${file}`, 'utf8'));
    return found && Number(found[1]);
  } catch {
    return null;
  }
}

/** In bytes; Infinity where there is none. */
export const ADDRESS_LIMIT = ownNumber('limits', /^Max address space +(\d+)/m) ?? Infinity;

/** In bytes: the most memory that one thread's kernels may have. Their pointers reach 2 GiB. */
export const KERNEL_BYTES = Math.min(2 * GIB, Math.max(GIB / 4, ADDRESS_LIMIT / 16));

export const isWasmCompact = (): boolean =>
  [...process.execArgv, process.env.NODE_OPTIONS].some((options) => options?.includes(COMPACT_WASM));

/** How many threads there is room for, this one included. */
export function affordableThreads(): number {
  if (ADDRESS_LIMIT === Infinity) return Infinity;
  const free = ADDRESS_LIMIT - 1024 * (ownNumber('status', /^VmSize:\s+(\d+)/m) ?? 0);
  return 1 + Math.floor((FOR_THREADS * free) / (THREAD + (isWasmCompact() ? KERNEL_BYTES : GUARDED)));
}

/** What to tell a user whose memory ran out. `compact` is whether that process had the flag. */
export function outOfMemoryMessage(compact = isWasmCompact()): string {
  const less = 'use fewer threads, latents, units or trials, or wider bins';
  if (ADDRESS_LIMIT === Infinity) return `There is not enough memory. Close other programs, or ${less}.`;
  const remedy = compact ? 'Raise the limit' : `Start Node with ${COMPACT_WASM}, raise the limit`;
  return `There is not enough memory within this process's limit of ${(ADDRESS_LIMIT / GIB).toFixed(1)} GB of address space (ulimit -v). ${remedy}, or ${less}.`;
}
