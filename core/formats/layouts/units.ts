// Each unit's id, area, quality and probe, from the columns beside the spikes.
import type { Unit } from '../../data/session.ts';
import { AREA, findNamed, isNamed, PROBE, QUALITY, SORTER_LABEL, TRIALS, UNIT_ID, UNITS } from '../names.ts';
import { sizeOf } from '../npy.ts';
import { qualityOfPhyCode, qualityOfWord, unknownLabelNotes } from '../quality.ts';
import type { Reading } from '../reading.ts';
import { type Cell, cellsOf, type Table } from '../table.ts';
import { columnOf, isColumn, type Variable } from '../variables.ts';
import type { Spikes } from './spikes.ts';

const text = (cell: Cell | undefined): string | null =>
  cell === null || cell === undefined || cell === '' ? null : String(cell);

export function describeUnits(
  spikes: Spikes,
  count: number,
  variables: Variable[],
  firstIndex: number,
  reading: Reading,
): Unit[] {
  const columns = variables.filter(
    (item) =>
      !spikes.used.includes(item) &&
      isColumn(item.value) &&
      (!isNamed(item.group, TRIALS) || isNamed(item.group, UNITS)),
  );
  const size = ({ value }: Variable): number => sizeOf(value.shape);
  const idsFor = (length: number, group?: string): Cell[] | undefined => {
    const alike = columns.filter(
      (item) => size(item) === length && (group === undefined || item.group === group),
    );
    const found = findNamed(alike, ({ field }) => field, UNIT_ID, /^(ids?|names?)$/);
    return found && cellsOf(columnOf(found.value));
  };
  const listed = spikes.ids ? undefined : idsFor(count);
  const ids =
    spikes.ids ??
    (listed && new Set(listed).size === count
      ? listed
      : Array.from({ length: count }, (_, unit) => unit + firstIndex));
  const own: Table = spikes.unitColumns ?? new Map();
  const probeName = findNamed([...own.keys()], String, PROBE);
  const ownProbes = probeName === undefined ? undefined : own.get(probeName);

  /** A column's row for each unit: by the ids beside it, by its place, or with the id as an index. */
  const rowsIn = (item: Variable): number[] | undefined => {
    const length = size(item);
    const keys = spikes.ids && idsFor(length, item.group);
    if (keys) {
      const probes =
        ownProbes &&
        findNamed(
          columns.filter((other) => other.group === item.group && size(other) === length),
          ({ field }) => field,
          PROBE,
        );
      const sites = probes && columnOf(probes.value);
      const rows = new Map(keys.map((key, row) => [`${sites?.[row]} ${key}`, row]));
      const found = ids.map((id, unit) => rows.get(`${sites && ownProbes[unit]} ${id}`) ?? -1);
      if (!found.includes(-1) || (length !== count && found.some((row) => row >= 0))) return found;
      // Where each spike holds a row of the table, not an id, the rows are all there in order.
      if (ids.every((id, unit) => id === unit + firstIndex)) return ids.map((_, unit) => unit);
      return found.some((row) => row >= 0) ? found : undefined;
    }
    if (length === count) return ids.map((_, unit) => unit);
    // The ids themselves may show what they count from, whatever the language.
    const numbers = ids.map(Number);
    const first = numbers.includes(0) ? 0 : numbers.includes(length) ? 1 : firstIndex;
    const rows = numbers.map((id) => id - first);
    if (!spikes.ids || !rows.every((row) => row >= 0 && row < length)) return undefined;
    if (!numbers.includes(0) && !numbers.includes(length)) {
      reading.notes.push(
        `The units' ids do not show whether they count from 0 or 1. They were taken as rows of ${item.name} from ${first}; if that is wrong, save unit_ids beside it.`,
      );
    }
    return rows;
  };
  const lookUp = (...patterns: RegExp[]): { name: string; cells: Cell[] } | undefined => {
    const name = findNamed([...own.keys()], String, ...patterns);
    if (name !== undefined) return { name, cells: cellsOf(own.get(name) ?? []) };
    for (const item of patterns.flatMap((pattern) =>
      columns.filter(({ field }) => isNamed(field, pattern)),
    )) {
      const column = columnOf(item.value);
      const rows = size(item) === 1 ? ids.map(() => 0) : rowsIn(item);
      if (rows) return { name: item.field, cells: cellsOf(rows.map((row) => column[row] ?? null)) };
      if (!/label|group/i.test(item.field))
        reading.notes.push(
          `${item.name} was not used: its ${size(item)} rows do not match the ${count} units.`,
        );
    }
    return undefined;
  };

  const [areas, probes, labels] = [
    lookUp(AREA),
    lookUp(PROBE),
    lookUp(/quality|qualities/, QUALITY, SORTER_LABEL),
  ];
  const qualityOf = labels && isNamed(labels.name, /^cgs$|phy/) ? qualityOfPhyCode : qualityOfWord;
  if (labels) reading.notes.push(...unknownLabelNotes(labels.name, labels.cells, qualityOf));
  return ids.map((id, unit) => ({
    id: String(id),
    probe: text(probes?.cells[unit]),
    area: text(areas?.cells[unit]),
    quality: qualityOf(labels?.cells[unit]),
  }));
}
