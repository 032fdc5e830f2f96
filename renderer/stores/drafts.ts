// Forms keep their settings while their project is open, so that a second try starts from the first.
import { shallowReactive } from 'vue';
import { NOTHING_CHOSEN, type Selection } from '../../core/views/selection.ts';
import { onNewProject } from './workspace.ts';

const drafts = new Map<string, object>();
onNewProject(() => drafts.clear());

/** The settings of a form, named by its item's id. They are shallow, so that `{ ...draft }` is plain data. */
export function draftOf<Settings extends object>(form: number | string, initial: Settings): Settings {
  const key = String(form);
  if (!drafts.has(key)) drafts.set(key, shallowReactive({ ...initial }));
  return drafts.get(key) as Settings;
}

/** The options of a page's figures, where the project does not keep them. */
export const optionsOf = (page: number | string): Selection => draftOf(`${page} figures`, NOTHING_CHOSEN);
