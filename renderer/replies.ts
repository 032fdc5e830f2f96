// Replies as reactive values. Each is null until it has come.
import { computed, onScopeDispose, type ShallowRef, shallowRef, watch } from 'vue';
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

/** Asks again whenever `basis` changes, but one request at a time, however fast a sweep stores its fits. */
export function following<Value>(
  basis: () => unknown,
  ask: () => Promise<Outcome<Value>>,
): ShallowRef<Outcome<Value> | null> {
  const reply = shallowRef<Outcome<Value> | null>(null);
  const wanted = computed(() => JSON.stringify(basis()));
  let [isAsking, isShown] = [false, true];
  onScopeDispose(() => (isShown = false));

  async function refresh(): Promise<void> {
    if (isAsking) return;
    isAsking = true;
    for (let asked; isShown && asked !== wanted.value;) {
      asked = wanted.value;
      reply.value = await ask();
    }
    isAsking = false;
  }
  watch(wanted, refresh, { immediate: true });
  return reply;
}
