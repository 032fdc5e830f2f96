import { defineStore } from 'pinia';
import { shallowReactive, watch } from 'vue';
import type { SwitchEvent } from '../../core/analysis/results.ts';
import type { Selection } from '../../electron/contract/explore.ts';
import { useWorkspace } from './workspace.ts';

const NOTHING_CHOSEN: Selection = {
  trial: null,
  align: null,
  group: null,
  sort: null,
  descending: false,
  highlight: null,
  show: 'states',
  event: null,
  source: null,
  behaviour: 0,
  latentPage: 0,
  hidden: [],
};

/** The event whose switches are shown. At first, the tested one that the most trials have: a choice that does not look at the results. */
export const chosenEvent = (events: SwitchEvent[], { event: name }: Selection): SwitchEvent =>
  events.find(({ event }) => event === name) ??
  events.toSorted((a, b) => +!a.test - +!b.test || b.trials - a.trials)[0];

/** Stepping through trials goes to the disk once it pauses for so long. */
const PAUSE_MILLISECONDS = 250;

/** Each dataset has one selection, which its fits share. The window changes it at once, and the project follows. */
export const useSelections = defineStore('selections', () => {
  const workspace = useWorkspace();
  const open = shallowReactive(new Map<number, Selection>());
  const stored = (): Record<string, Selection> => workspace.state?.view.selections ?? {};

  watch(
    () => workspace.state?.project.path,
    () => open.clear(),
    { flush: 'sync' },
  );
  watch(
    () => Object.fromEntries(Array.from(open, ([datasetId, selection]) => [datasetId, { ...selection }])),
    (changed, _, onCleanup) => {
      const store = (): void => workspace.setView({ selections: { ...stored(), ...changed } });
      const timer = setTimeout(store, PAUSE_MILLISECONDS);
      onCleanup(() => clearTimeout(timer));
    },
  );

  function selectionOf(datasetId: number): Selection {
    if (!open.has(datasetId))
      open.set(datasetId, shallowReactive({ ...NOTHING_CHOSEN, ...stored()[datasetId] }));
    return open.get(datasetId) as Selection;
  }

  return { selectionOf };
});
