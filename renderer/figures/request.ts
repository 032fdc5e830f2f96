import type { FitEntry } from '../../core/views/catalogue.ts';
import { showing, type Shown } from '../../core/views/selection.ts';
import type { Request } from '../../electron/contract.ts';

/** A group may be a latency from the event aligned to. */
const FOLLOWED = {
  trial: ['trial'],
  align: ['align'],
  group: ['align', 'group'],
  sort: ['align', 'sort', 'descending'],
  states: ['names', 'highlight'],
};

export type Subject = { fitId: number } | { datasetId: number };

/** It holds only what the entry follows, so that no other change of the selection asks for the figure again. */
export function figureRequest(
  subject: Subject,
  { id, follows, options = {} }: FitEntry,
  shown: Shown,
): Request<'getFigure'> {
  const keys = [...follows.flatMap((part) => FOLLOWED[part]), ...Object.keys(options)];
  const followed = keys.filter((key) => key in shown).map((key) => [key, shown[key]]);
  return { ...subject, figure: id, shown: showing(Object.fromEntries(followed)) };
}
