// Words a lack of memory, which can strike in any operation.
import { UserError } from '../errors.ts';
import { outOfMemoryMessage } from '../numerics/address-space.ts';

/** How V8, WebAssembly and Node's worker threads each say it. */
const OUT_OF_MEMORY =
  /allocation failed|failed to allocate|out of memory|could not allocate|unable to grow|ERR_WORKER_(INIT_FAILED|OUT_OF_MEMORY)/i;

/** The same error, or a `UserError` for one that only says that memory ran out. */
export function explained(error: unknown): unknown {
  if (error instanceof UserError || !(error instanceof Error)) return error;
  const { code } = error as NodeJS.ErrnoException;
  return OUT_OF_MEMORY.test(`${code} ${error.message}`) ? new UserError(outOfMemoryMessage()) : error;
}
