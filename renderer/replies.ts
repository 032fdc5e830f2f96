import { type ShallowRef, shallowRef } from 'vue';
import type { Outcome } from '../electron/contract.ts';

const KEPT_REPLIES = 40;

/** Asks once for each of the latest requests. Whatever read a reply too early runs again when it comes. */
export function remembering<Asked, Value>(
  ask: (request: Asked) => Promise<Outcome<Value>>,
): (request: Asked) => Outcome<Value> | null {
  const replies = new Map<string, ShallowRef<Outcome<Value> | null>>();
  return (request) => {
    const key = JSON.stringify(request);
    const reply = replies.get(key) ?? shallowRef(null);
    if (!replies.delete(key)) void ask(request).then((outcome) => (reply.value = outcome));
    replies.set(key, reply);
    if (replies.size > KEPT_REPLIES) replies.delete([...replies.keys()][0]);
    return reply.value;
  };
}
