import { UserError } from '../core/errors.ts';
import type { Outcome } from './contract.ts';

/** A utility process ended with neither a result nor a failure. */
export class ProcessLost extends UserError {}

/** What to tell the user. An error that is no `UserError` is a bug, so it is logged too. */
export function describeFailure(error: unknown): string {
  if (error instanceof UserError) return error.message;
  console.error(error);
  return `Switchyard ran into an error of its own. Please report it: ${String(error)}`;
}

/** What the work gives, or why it failed, for another process. */
export async function outcomeOf(work: () => unknown): Promise<Outcome<unknown>> {
  try {
    return { ok: true, value: await work() };
  } catch (error) {
    return { ok: false, message: describeFailure(error) };
  }
}
