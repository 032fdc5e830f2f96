const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

/**
 * `next`, with each part that equals the same part of `last` replaced by that. Both are plain data. Vue
 * compares objects by identity, so only what has changed is then drawn again.
 */
export function reuseEqual<T>(last: unknown, next: T): T {
  if (!isObject(last) || !isObject(next) || Array.isArray(last) !== Array.isArray(next)) return next;
  const parts = Object.entries(next).map(([key, part]) => [key, reuseEqual(last[key], part)] as const);
  const same =
    parts.length === Object.keys(last).length &&
    parts.every(([key, part]) => key in last && Object.is(part, last[key]));
  if (same) return last as T;
  return (Array.isArray(next) ? parts.map(([, part]) => part) : Object.fromEntries(parts)) as T;
}
