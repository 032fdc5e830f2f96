// Names for the structure ids of the Allen Mouse Brain Common Coordinate Framework (Wang et al., 2020).
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../../errors.ts';
import { readDelimited } from '../containers/delimited.ts';
import type { Cell } from '../containers/table.ts';
import { COMMON_AREAS } from './allen-areas.ts';

/** The whole ontology, under the name that the iblatlas package gives it. */
const TREE_FILE = 'allen_structure_tree.csv';

/** The ontology in a folder, or in the nearest one above that has it. */
function readTree(folder: string): [number, string][] {
  const path = join(folder, TREE_FILE);
  if (!existsSync(path)) return dirname(folder) === folder ? [] : readTree(dirname(folder));
  const table = readDelimited(path);
  const [ids, acronyms] = [table.get('id'), table.get('acronym')];
  if (!ids || !acronyms)
    throw new UserError(`${path} needs the columns id and acronym. Replace or remove it.`);
  return Array.from(ids, (id, row) => [Number(id), String(acronyms[row])]);
}

/**
 * Turns Allen ids into acronyms, and leaves text as it is. A negative id is the left hemisphere's.
 * @param folder where the search for the whole ontology starts
 */
export function allenAreas(
  regions: Cell[],
  folder: string,
  note: (sentence: string) => void,
): (string | null)[] {
  const names = new Map(
    regions.some((region) => typeof region === 'number') ? [...COMMON_AREAS, ...readTree(folder)] : [],
  );
  const unknown = new Set<number>();
  const areas = regions.map((region) => {
    if (typeof region !== 'number') return region || null;
    const id = Math.abs(region);
    if (!names.has(id)) unknown.add(id);
    return names.get(id) ?? `Allen ${id}`;
  });
  if (unknown.size > 0) {
    note(
      `Some areas are shown by their Allen id (${[...unknown].join(', ')}). To see their acronyms, copy ${TREE_FILE} from the iblatlas package into the session's folder or any folder above it.`,
    );
  }
  return areas;
}
