import { useMessage } from 'naive-ui';
import { type Ref, shallowRef } from 'vue';
import type { Outcome } from '../electron/contract.ts';
import { inAppWords } from './forms/wording.ts';

export const api = window.switchyard;

/** The value of a reply. A failure is thrown, with its message for the user. */
export async function valueOf<T>(reply: Promise<Outcome<T>>): Promise<T> {
  const outcome = await reply;
  if (outcome.ok) return outcome.value;
  throw new Error(inAppWords(outcome.message));
}

/** It gives the path of the file; null if the user cancelled. */
type Save = () => Promise<Outcome<string | null>>;

/** `saving` saves one file at a time, and says where it went. It gives false if none was saved. */
export function useSaving(): { saving: (save: Save) => Promise<boolean>; isSaving: Ref<boolean> } {
  const [message, isSaving] = [useMessage(), shallowRef(false)];
  async function saving(save: Save): Promise<boolean> {
    if (isSaving.value) return false;
    isSaving.value = true;
    const path = await attempt(save());
    isSaving.value = false;
    if (path) message.success(`Saved ${path}`);
    return Boolean(path);
  }
  return { saving, isSaving };
}

/** Why the latest request failed. The frame shows it above the page, for as long as that page is on show. */
export const failure = shallowRef<string | null>(null);

/** Awaits a reply, and shows its failure, if any. */
export function attempt<T>(reply: Promise<Outcome<T>>): Promise<T | undefined> {
  failure.value = null;
  return valueOf(reply).catch((error: Error) => void (failure.value = error.message));
}
