import { computed, onScopeDispose, type ShallowRef, shallowRef, watch } from 'vue';
import type { Comparison } from '../core/analysis/comparison.ts';
import type { Item } from '../core/project/records.ts';
import type { Outcome } from '../electron/contract.ts';
import { api } from './api.ts';
import { useWorkspace } from './stores/workspace.ts';

/** The comparison of a dataset's fits; undefined at first. It follows the fits as they come and go. */
export function useComparison({ id, parent }: Item): ShallowRef<Outcome<Comparison> | undefined> {
  const workspace = useWorkspace();
  const outcome = shallowRef<Outcome<Comparison>>();
  const fits = computed(() =>
    JSON.stringify(
      workspace.childrenOf(parent).map((dataset) => workspace.childrenOf(dataset.id).map((fit) => fit.id)),
    ),
  );
  let [asking, isShown] = [false, true];
  onScopeDispose(() => (isShown = false));

  // One request at a time, however fast a sweep stores its fits.
  async function refresh(): Promise<void> {
    if (asking) return;
    asking = true;
    for (let asked = ''; isShown && asked !== fits.value;) {
      asked = fits.value;
      outcome.value = await api.getComparison({ id });
    }
    asking = false;
  }
  watch(fits, refresh, { immediate: true });
  return outcome;
}
