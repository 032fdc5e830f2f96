// A plain HDF5 file's datasets and attributes, as variables.
import { orElse } from '../../errors.ts';
import { checkArraySize } from '../disk/files.ts';
import { walk } from './hdf5-walk.ts';
import {
  contentOfType,
  type Dataset,
  enumNames,
  forEachRecord,
  type Hdf5,
  type Metadata,
  type Node,
  readColumn,
  readNumbers,
  shapeOf,
} from './hdf5.ts';
import { plainNumbers, sizeOf } from './npy.ts';
import type { Cell } from './table.ts';
import { numberValue, once, skippedValue, type Value, variable, type Variable } from './variables.ts';

const [FLOAT, VARIABLE_LENGTH] = [1, 9];
const MAX_ATTRIBUTE_VALUES = 2 ** 16;
/** What HDF5's dimension scales, PyTables and netCDF keep for themselves. */
const BOOKKEEPING =
  /^(_|(CLASS|TITLE|VERSION|NAME|FLAVOR|FILTERS|NROWS|EXTDIM|(FIELD|DIMENSION|REFERENCE|PYTABLES)_\w+)$)/;

/**
 * Whether values of a type are read as numbers or as text. undefined if they are not read.
 * @param inner whether it is part of another type, whose bytes the library does not put in this machine's order
 */
function kindOf(type: Metadata, inner = false): 'numbers' | 'text' | undefined {
  const content = contentOfType(type);
  if (content !== 'numbers') return content === 'text' ? content : undefined;
  if (type.type === FLOAT ? type.size !== 4 && type.size !== 8 : type.size > 8) return undefined;
  if (inner && !type.littleEndian && type.size > 1) return undefined;
  return enumNames(type) ? 'text' : 'numbers';
}

const unread = (label: string, shape: number[]): Value =>
  skippedValue(
    `${label} holds a type of value that is not read. Save it as text, or as little-endian integers, float32 or float64.`,
    shape,
  );

const isRagged = ({ type, vlen_type }: Metadata): boolean =>
  type === VARIABLE_LENGTH && vlen_type !== undefined && kindOf(vlen_type, true) === 'numbers';

const textOf = (value: unknown, names: Map<number, string> | undefined): Cell =>
  names ? (names.get(Number(value)) ?? null) : String(value);

/** A value for each field of a compound dataset, or one for a dataset of variable length. All are read in one pass. */
function recordValues(dataset: Dataset, fields: Metadata[], label: string): Value[] {
  const shape = shapeOf(dataset);
  const shapes = fields.map(({ array_type }) => [...shape, ...(array_type?.shape ?? [])]);
  const kinds = fields.map((field) => (isRagged(field) ? 'cell' : kindOf(field.array_type ?? field, true)));
  const read = once(() => {
    const count = shapes.reduce((sum, own) => sum + sizeOf(own), 0);
    const names = fields.map(enumNames);
    const columns = fields.map(() => ({
      numbers: new Float64Array(0),
      filled: 0,
      texts: [] as Cell[],
      items: [] as Value[],
    }));
    checkArraySize(8 * count, label);
    forEachRecord(dataset, kinds.includes('cell'), (record, index) => {
      const parts = dataset.metadata.compound_type ? (record as unknown[]) : [record];
      columns.forEach((column, k) => {
        if (kinds[k] === 'cell') column.items.push(numberValue(plainNumbers(parts[k])));
        if (kinds[k] === 'numbers' && index === 0) column.numbers = new Float64Array(sizeOf(shapes[k]));
        for (const part of Array.isArray(parts[k]) ? parts[k].flat(Infinity) : [parts[k]]) {
          if (kinds[k] === 'numbers') column.numbers[column.filled++] = Number(part);
          else if (kinds[k] === 'text') column.texts.push(textOf(part, names[k]));
        }
      });
    });
    return columns;
  });
  return kinds.map((kind, k): Value => {
    if (kind === 'cell') return { kind, shape, items: read()[k].items };
    if (kind === 'text') return { kind, shape: shapes[k], stored: () => read()[k].texts };
    return kind
      ? { kind, shape: shapes[k], columnMajor: false, stored: () => read()[k].numbers }
      : unread(`A field of ${label}`, shapes[k]);
  });
}

function datasetVariables(hdf5: Hdf5, dataset: Dataset, group: string, field: string): Variable[] {
  const own = (value: Value): Variable[] => [variable(group, field, value)];
  const name = group ? `${group}.${field}` : field;
  const [{ metadata }, shape, label] = [dataset, shapeOf(dataset), `"${name}" in ${hdf5.file}`];
  const members = metadata.compound_type?.members;
  if (!metadata.shape) return own(numberValue(new Float64Array(0)));
  const records = (fields: Metadata[], named: (values: Value[]) => Variable[]): Variable[] =>
    orElse(
      () => named(recordValues(dataset, fields, label)),
      ({ message }) => own(skippedValue(message, shape)),
    );
  // That is how h5py stores a complex number.
  if (members && members.map((member) => member.name).join() !== 'r,i')
    return records(members, (values) => members.map((member, k) => variable(name, member.name, values[k])));
  if (isRagged(metadata)) return records([metadata], ([value]) => own(value));
  const kind = kindOf(metadata);
  if (kind === 'text') return own({ kind, shape, stored: once(() => readColumn(dataset)) });
  if (kind) return own({ kind, shape, columnMajor: false, stored: once(() => readNumbers(dataset)) });
  return own(unread(label, shape));
}

function attributeVariables(owner: Node, group: string, file: string): Variable[] {
  const { attrs } = owner;
  return Object.keys(attrs)
    .filter((field) => !BOOKKEEPING.test(field))
    .map((field) => {
      const attribute = attrs[field];
      const [kind, shape] = [kindOf(attribute.metadata), attribute.shape ?? [0]];
      if (!kind || sizeOf(shape) > MAX_ATTRIBUTE_VALUES)
        return variable(group, field, unread(`The attribute "${field}" in ${file}`, shape));
      const stored = attribute.value ?? [];
      const values = typeof stored === 'object' ? Array.from(stored as ArrayLike<unknown>) : [stored];
      const names = enumNames(attribute.metadata);
      const value: Value =
        kind === 'text'
          ? { kind, shape, stored: () => values.map((item) => textOf(item, names)) }
          : numberValue(Float64Array.from(values, Number), shape);
      return variable(group, field, value);
    });
}

/**
 * A dataset `/a/b` is the variable `a.b`, and its fields and attributes are `a.b.NAME`. A dataset hides an attribute of its name.
 * Arrays are read only when they are used, so the file must still be open then.
 */
export function readHdf5Variables(hdf5: Hdf5): Variable[] {
  const entries = walk(hdf5);
  const variables = entries.flatMap((entry): Variable[] => {
    const [group, field] = [entry.way.slice(0, -1).join('.'), entry.way.at(-1) ?? ''];
    if (entry.kind === 'group') return [];
    if (entry.kind === 'dataset') return datasetVariables(hdf5, entry.dataset, group, field);
    const reason = entry.reason.replace(/^It/, () => `"${entry.way.join('.')}" in ${hdf5.file}`);
    return [variable(group, field, skippedValue(reason))];
  });
  const names = new Set(variables.map(({ name }) => name));
  const attributes = entries.flatMap((entry) => {
    const owner = entry.kind === 'group' ? entry.group : entry.kind === 'dataset' && entry.dataset;
    return owner ? attributeVariables(owner, entry.way.join('.'), hdf5.file) : [];
  });
  return [...variables, ...attributes.filter(({ name }) => !names.has(name))];
}
