import { defineStore } from 'pinia';
import { shallowReactive, watch } from 'vue';
import { NOTHING_CHOSEN, type Selection } from '../../core/views/selection.ts';
import { useWorkspace } from './workspace.ts';

/** Forms keep their settings while their project is open, so that a second try starts from the first. */
export const useDrafts = defineStore('drafts', () => {
  const workspace = useWorkspace();
  const drafts = new Map<string, object>();
  watch(
    () => workspace.state?.project.path,
    () => drafts.clear(),
    { flush: 'sync' },
  );

  /** The settings of a form, named by its item's id. They are shallow, so that `{ ...draft }` is plain data. */
  function draftOf<Settings extends object>(form: number | string, initial: Settings): Settings {
    const key = String(form);
    if (!drafts.has(key)) drafts.set(key, shallowReactive({ ...initial }));
    return drafts.get(key) as Settings;
  }

  /** The options of a page's figures, where the project does not keep them. */
  const optionsOf = (page: number | string): Selection => draftOf(`${page} figures`, NOTHING_CHOSEN);

  return { draftOf, optionsOf };
});
