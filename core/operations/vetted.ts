// The gate between the engine and every interface. Work leaves it as a finite result, or as an error.
import { UserError } from '../errors.ts';
import { outOfMemoryMessage } from '../numerics/address-space.ts';
import { requireFinite } from '../numerics/finite.ts';
import type { JobKind } from './jobs.ts';

/** Each result that is computed: its name, and the paths in it at which NaN stands for a missing value. */
const COMPUTED: Partial<Record<JobKind, [string, RegExp?]>> = {
  fit: ['fit'],
  apply: ['labelling', /^dataset\./],
  forecast: ['forecast', /^actual\.y$/],
  sample: ['sample'],
  // The scores are of a column that does not vary or is missing, and the tuning of a direction never taken.
  decode: [
    'decoding',
    /^(truth|coverage|methods\.(r2|correlation|meanR2)|unitCurve\.meanR2|planes\.(momentum|spikes|blend)|tuning\.(mean|error))$/,
  ],
};

/** How V8, WebAssembly and Node's worker threads each say it. */
const OUT_OF_MEMORY =
  /allocation failed|failed to allocate|out of memory|could not allocate|unable to grow|ERR_WORKER_(INIT_FAILED|OUT_OF_MEMORY)/i;

/** @throws UserError if the result of this kind of job holds a number that is not finite */
export function requireSound<Result>(kind: JobKind, result: Result): Result {
  const computed = COMPUTED[kind];
  return computed ? requireFinite(result, ...computed) : result;
}

/** The same error, or a `UserError` for one that only says that memory ran out. */
export function explained(error: unknown): unknown {
  if (error instanceof UserError || !(error instanceof Error)) return error;
  const { code } = error as NodeJS.ErrnoException;
  return OUT_OF_MEMORY.test(`${code} ${error.message}`) ? new UserError(outOfMemoryMessage()) : error;
}

export async function vetted<Result>(kind: JobKind, work: Promise<Result>): Promise<Result> {
  try {
    return requireSound(kind, await work);
  } catch (error) {
    throw explained(error);
  }
}
