// Each dataset has one selection, which its fits share. The window changes it at once, and the project follows.
import { shallowReactive, watch } from 'vue';
import { NOTHING_CHOSEN, type Selection } from '../../core/views/selection.ts';
import { onNewProject, workspace } from './workspace.ts';

/** Stepping through trials goes to the disk once it pauses for so long. */
const PAUSE_MILLISECONDS = 250;

const open = shallowReactive(new Map<number, Selection>());
const stored = (): Record<string, Selection> => workspace.state?.view.selections ?? {};

onNewProject(() => open.clear());
watch(
  () => Object.fromEntries(Array.from(open, ([datasetId, selection]) => [datasetId, { ...selection }])),
  (changed, _, onCleanup) => {
    const store = (): void => workspace.setView({ selections: { ...stored(), ...changed } });
    const timer = setTimeout(store, PAUSE_MILLISECONDS);
    onCleanup(() => clearTimeout(timer));
  },
);

export function selectionOf(datasetId: number): Selection {
  if (!open.has(datasetId))
    open.set(datasetId, shallowReactive({ ...NOTHING_CHOSEN, ...stored()[datasetId] }));
  return open.get(datasetId) as Selection;
}
