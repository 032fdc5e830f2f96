import { defineStore } from 'pinia';
import { computed, shallowReactive, shallowRef, type WritableComputedRef } from 'vue';
import type { JobProgress } from '../../core/jobs/jobs.ts';
import type { Item } from '../../core/project/records.ts';
import type { Outcome, State, View } from '../../electron/contract.ts';
import { api } from '../api.ts';

/** The window's copy of the main process's state. It changes only when the main process says so. */
export const useWorkspace = defineStore('workspace', () => {
  const state = shallowRef<State | null>(null);
  /** Why there is no state. */
  const failure = shallowRef<string | null>(null);
  /** Of the running jobs, by id. */
  const progress = shallowReactive(new Map<number, JobProgress>());
  const items = computed(() => state.value?.items ?? []);
  const jobs = computed(() => state.value?.jobs ?? []);

  function receive(outcome: Outcome<State>): void {
    state.value = outcome.ok ? outcome.value : null;
    failure.value = outcome.ok ? null : outcome.message;
    const running = jobs.value.filter((job) => job.status === 'running').map((job) => job.id);
    for (const id of progress.keys()) if (!running.includes(id)) progress.delete(id);
  }
  api.onState(receive);
  api.onProgress((notice) => void progress.set(notice.jobId, notice.progress));
  void api.getState(undefined).then(receive);

  const childrenOf = (parent: number | null): Item[] => items.value.filter((item) => item.parent === parent);

  /** The item with this id, after those that it was made from. */
  function lineage(id: number | null): Item[] {
    const item = items.value.find((candidate) => candidate.id === id);
    return item ? [...lineage(item.parent), item] : [];
  }

  function setView(change: Partial<View>): void {
    if (state.value) void api.setView({ ...state.value.view, ...change });
  }
  const showItem = (id: number): void => setView({ page: { kind: 'item', id } });

  /** A setting of the view, for `v-model`. */
  const viewModel = <Key extends keyof View>(key: Key): WritableComputedRef<View[Key]> =>
    computed({ get: () => state.value?.view[key] as View[Key], set: (value) => setView({ [key]: value }) });

  /** What to call the files that come from an item. */
  function fileNameOf(id: number): string {
    const line = lineage(id);
    return `${line[0]?.name}, ${line.at(-1)?.name}`;
  }

  const stateNamesOf = (fitId: number): string[] => state.value?.stateNames[fitId] ?? [];

  return {
    stateNamesOf,
    state,
    failure,
    progress,
    jobs,
    childrenOf,
    lineage,
    setView,
    showItem,
    viewModel,
    fileNameOf,
  };
});
