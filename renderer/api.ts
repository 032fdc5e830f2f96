import { useMessage } from 'naive-ui';
import { h } from 'vue';
import type { Outcome } from '../electron/contract.ts';

export const api = window.switchyard;

/** The value of a reply. A failure is thrown, with its message for the user. */
export async function valueOf<T>(reply: Promise<Outcome<T>>): Promise<T> {
  const outcome = await reply;
  if (outcome.ok) return outcome.value;
  throw new Error(outcome.message);
}

/** Gives a function that awaits the saving of a file, and says where it went. It gives false if none was saved. */
export function useSaving(): (reply: Promise<Outcome<string | null>>) => Promise<boolean> {
  const [attempt, message] = [useAttempt(), useMessage()];
  return async (reply) => {
    const path = await attempt(reply);
    if (path) message.success(`Saved ${path}`);
    return Boolean(path);
  };
}

/** Gives a function that awaits a reply, and shows its failure, if any, over the page. */
export function useAttempt(): <T>(reply: Promise<Outcome<T>>) => Promise<T | undefined> {
  const message = useMessage();
  return (reply) =>
    valueOf(reply).catch((error: Error) => {
      message.error(() => h('span', { role: 'alert' }, error.message), { duration: 0, closable: true });
      return undefined;
    });
}
