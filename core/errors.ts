/** A mistake in the input or the settings. Its message names the cause and says what to do. */
export class UserError extends Error {
  override name = 'UserError';
}

/** A handler of errors, which leaves a `UserError` to `instead`. Any other is a bug, and goes on. */
export const onUserError =
  <Other>(instead: (error: UserError) => Other, Kind = UserError) =>
  (error: unknown): Other => {
    if (error instanceof Kind) return instead(error);
    throw error;
  };

/** What `work` gives, or what `instead` makes of its `UserError`. */
export function orElse<Value, Other>(
  work: () => Value,
  instead: (error: UserError) => Other,
  Kind = UserError,
): Value | Other {
  try {
    return work();
  } catch (error) {
    return onUserError(instead, Kind)(error);
  }
}

/** How V8, WebAssembly, Node's worker threads and C++ each say it, in an error or in the dump of a process. */
export const OUT_OF_MEMORY =
  /allocation failed|failed to allocate|out of memory|could not allocate|unable to grow|bad_alloc|\b(OOM|ENOMEM)\b|uv_thread_create|ERR_WORKER_(INIT_FAILED|OUT_OF_MEMORY)/i;

export const isOutOfMemory = (error: unknown): boolean =>
  error instanceof Error &&
  !(error instanceof UserError) &&
  OUT_OF_MEMORY.test(`${(error as { code?: string }).code} ${error.message}`);
