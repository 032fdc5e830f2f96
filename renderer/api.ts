import { useMessage } from 'naive-ui';
import { shallowRef } from 'vue';
import type { Outcome } from '../electron/contract.ts';
import { inAppWords } from './forms/wording.ts';

export const api = window.switchyard;

/** The value of a reply. A failure is thrown, with its message for the user. */
export async function valueOf<T>(reply: Promise<Outcome<T>>): Promise<T> {
  const outcome = await reply;
  if (outcome.ok) return outcome.value;
  throw new Error(inAppWords(outcome.message));
}

/** Gives a function that awaits the saving of a file, and says where it went. It gives false if none was saved. */
export function useSaving(): (reply: Promise<Outcome<string | null>>) => Promise<boolean> {
  const message = useMessage();
  return async (reply) => {
    const path = await attempt(reply);
    if (path) message.success(`Saved ${path}`);
    return Boolean(path);
  };
}

/** Why the latest request failed. The frame shows it above the page, for as long as that page is on show. */
export const failure = shallowRef<string | null>(null);

/** Awaits a reply, and shows its failure, if any. */
export function attempt<T>(reply: Promise<Outcome<T>>): Promise<T | undefined> {
  failure.value = null;
  return valueOf(reply).catch((error: Error) => void (failure.value = error.message));
}
