// Lists all that an HDF5 file holds, without reading any values.
import { UserError } from '../../errors.ts';
import { BrokenLink, follow } from './hdf5-links.ts';
import { Dataset, type Group, type Hdf5, identityOf } from './hdf5.ts';

const MAX_DEPTH = 32;
const MAX_OBJECTS = 200_000;

/** `way` is the names that lead to it from the root. */
export type Entry = { way: string[] } & (
  | { kind: 'group'; group: Group }
  | { kind: 'dataset'; dataset: Dataset }
  /** `reason` is a sentence that starts with "It". `broken` is a link that leads nowhere. */
  | { kind: 'broken' | 'passed'; reason: string }
);

/**
 * The root, and all under it, level by level. An object with several names is taken once, under its own name rather than a link's.
 * @param enter whether to list what a group holds
 */
export function walk(
  { root, file }: Hdf5,
  enter: (group: Group, way: string[]) => boolean = () => true,
): Entry[] {
  const entries: Entry[] = [];
  const seen = new Map<string, string[]>();
  type Waiting = { way: string[]; node: Dataset | Group };
  const [own, linked]: Waiting[][] = [[{ way: [], node: root }], []];
  let objects = 0;

  for (let [next, nextLink] = [0, 0]; next < own.length || nextLink < linked.length;) {
    const { way, node } = next < own.length ? own[next++] : linked[nextLink++];
    const identity = identityOf(node);
    const first = seen.get(identity);
    if (first || way.length > MAX_DEPTH) {
      const reason = first
        ? `It is another name for /${first.join('/')}.`
        : `It lies over ${MAX_DEPTH} groups deep, which is the limit.`;
      entries.push({ way, kind: 'passed', reason });
      continue;
    }
    seen.set(identity, way);
    entries.push(
      node instanceof Dataset ? { way, kind: 'dataset', dataset: node } : { way, kind: 'group', group: node },
    );
    if (node instanceof Dataset || !enter(node, way)) continue;
    const names = node.keys();
    if ((objects += names.length) > MAX_OBJECTS) {
      throw new UserError(
        `${file} holds over ${MAX_OBJECTS} groups and datasets, which is the limit. Save flat spike times with unit ids instead.`,
      );
    }
    for (const name of names) {
      const found = follow(node, name);
      if (found instanceof BrokenLink)
        entries.push({ way: [...way, name], kind: 'broken', reason: found.reason });
      else if (found) {
        const isOwn =
          found.file_id === node.file_id && found.path === `${node.path}/${name}`.replace('//', '/');
        (isOwn ? own : linked).push({ way: [...way, name], node: found });
      }
    }
  }
  return entries;
}
