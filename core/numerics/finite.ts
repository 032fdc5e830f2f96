// The check that keeps a computation which broke down from passing for a result.
import { UserError } from '../errors.ts';

/** The path of the first number in some plain data that is not finite, and that number. */
function findNonFinite(value: unknown, path: string, mayLack: RegExp | null): [string, number] | undefined {
  const isFault = (number: number): boolean =>
    !Number.isFinite(number) && !(Number.isNaN(number) && mayLack?.test(path));
  if (typeof value === 'number') return isFault(value) ? [path, value] : undefined;
  if (value instanceof Float64Array || value instanceof Float32Array) {
    for (let at = 0; at < value.length; at++) {
      if (!Number.isFinite(value[at]) && isFault(value[at])) return [path, value[at]];
    }
  }
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return undefined;
  for (const [key, entry] of Object.entries(value)) {
    const found = findNonFinite(entry, Array.isArray(value) ? path : path ? `${path}.${key}` : key, mayLack);
    if (found) return found;
  }
  return undefined;
}

/**
 * Gives back plain data in which every number is finite.
 * @param what its name in a sentence, such as "fit"
 * @param mayLack matches the paths, such as `methods.r2`, at which NaN stands for a value that is missing
 * @throws UserError for any other
 */
export function requireFinite<Value>(value: Value, what: string, mayLack: RegExp | null = null): Value {
  const found = findNonFinite(value, '', mayLack);
  if (!found) return value;
  throw new UserError(
    `The ${what} broke down numerically: its ${found[0]} holds ${found[1]}, so it gives no result. Look for artefacts or extreme values in the data, or try other settings. If it happens again, please report it.`,
  );
}
