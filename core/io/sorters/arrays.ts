// A sorter's .npy files as variables, which are read when they are first used.
import { UserError } from '../../errors.ts';
import { readLoose } from '../containers/open.ts';
import { stemOf } from '../disk/files.ts';
import { AREA, isNamed } from '../names.ts';
import { mayTellQuality, type UnitColumn } from '../units/quality.ts';
import type { Reading } from '../reading.ts';
import { cellsOf } from '../containers/table.ts';
import { columnOf, isColumn, type Value, type Variable, variable } from '../containers/variables.ts';

/** Lists the array in the inventory. One that cannot be read, such as a pickle, is `skipped`. */
export async function openArray(path: string, group: string, { inventory }: Reading): Promise<Variable> {
  const value = await readLoose(path).then(
    ([{ value: own }]) => own,
    (error): Value => {
      if (!(error instanceof UserError)) throw error;
      return { kind: 'skipped', shape: [], reason: error.message };
    },
  );
  const item = variable(group, stemOf(path), value);
  inventory.found(item, value.shape);
  if (value.kind === 'skipped') inventory.skip(item, value.reason);
  return item;
}

/** Those of the arrays that have one value for each of `count` units. */
export async function arrayColumns(
  paths: string[],
  group: string,
  count: number,
  reading: Reading,
): Promise<UnitColumn[]> {
  const columns: UnitColumn[] = [];
  for (const path of paths) {
    const item = await openArray(path, group, reading);
    const { name, field, value } = item;
    if (isColumn(value) && value.shape[0] === count) {
      columns.push({ name, field, cells: () => cellsOf(columnOf(value)) });
      continue;
    }
    const why =
      value.kind === 'skipped' ? value.reason : `It does not have one value for each of the ${count} units.`;
    reading.inventory.skip(item, why);
    if (mayTellQuality(item, reading) || isNamed(field, AREA))
      reading.notes.push(`${name} was skipped: ${why}`);
  }
  return columns;
}
