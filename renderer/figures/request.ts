// How a view comes by an entry's figure: from the process that holds its subject, or by building it here.
import { type AnyEntry, prepare } from '../../core/views/entry.ts';
import { showing, type Shown } from '../../core/views/selection.ts';
import type { Outcome, Reply } from '../../electron/contract.ts';
import { api } from '../api.ts';
import { remembering } from '../replies.ts';

/** An entry of any subject. */
export type ShownEntry = AnyEntry<never, unknown>;

/** It gives null until the reply has come. */
export type Ask = (entry: ShownEntry, shown: Shown) => Outcome<Reply<'getFigure'>> | null;

/** A group may be a latency from the event aligned to. */
const FOLLOWED = {
  trial: ['trial'],
  align: ['align'],
  group: ['align', 'group'],
  sort: ['align', 'sort', 'descending'],
  states: ['names', 'highlight'],
};

/** A request holds only what the entry follows, so that no other change of the selection asks for the figure again. */
export function askProcess(subject: { fitId: number } | { datasetId: number }): Ask {
  const ask = remembering(api.getFigure);
  return ({ id, follows = [], options = {} }, shown) => {
    const keys = [...follows.flatMap((part) => FOLLOWED[part]), ...Object.keys(options)];
    const followed = keys.filter((key) => key in shown).map((key) => [key, shown[key]]);
    return ask({ ...subject, figure: id, shown: showing(Object.fromEntries(followed)) });
  };
}

/** For a subject that the window has whole, or has yet to get. */
export const buildHere =
  (scene: () => object | false | null | undefined): Ask =>
  (entry, shown) => {
    const own = scene();
    if (!own) return null;
    const { controls, draw } = prepare(entry as AnyEntry<object>, own, shown);
    return { ok: true, value: { controls, drawn: draw(), failed: false } };
  };
