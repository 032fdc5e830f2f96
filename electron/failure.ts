import { UserError } from '../core/errors.ts';

/** What to tell the user. An error that is no `UserError` is a bug, so it is logged too. */
export function describeFailure(error: unknown): string {
  if (error instanceof UserError) return error.message;
  console.error(error);
  return `Switchyard ran into an error of its own. Please report it: ${String(error)}`;
}
