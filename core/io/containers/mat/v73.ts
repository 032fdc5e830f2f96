// MAT-files of version 7.3: HDF5 with the dimensions reversed, and cells as references into #refs#.
import { damaged } from '../../disk/files.ts';
import {
  addressOf,
  attribute,
  child,
  contentOf,
  Dataset,
  datasetIn,
  type Group,
  groupIn,
  type Hdf5,
  readItems,
  readNumbers,
  type Reference,
  shapeOf,
} from '../hdf5.ts';
import { type Numbers, sizeOf } from '../npy.ts';
import { EMPTY, once, sparseValue, type Variable } from '../variables.ts';
import {
  charNode,
  flatten,
  type MatNode,
  nodeCounter,
  skipped,
  skippedComplex,
  skippedObject,
  structArray,
} from './tree.ts';

const PLAIN_CLASS = /^(double|single|u?int\d+|logical|char|cell|struct|canonical empty)$/;

/** Numeric arrays are read only when they are used, so the file must still be open then. */
export function readMat73({ root, file }: Hdf5): Variable[] {
  const count = nodeCounter(file);
  // The library searches the whole file for each reference that it follows, so they are listed once.
  const targets = once(() => {
    const refs = groupIn(root, '#refs#');
    const all = refs?.keys().flatMap((name) => child(refs, name) ?? []) ?? [];
    return new Map(all.map((target) => [addressOf(target.create_reference()), target]));
  });
  const containers = new Set<string>();

  const follow = (dataset: Dataset, name: string, depth: number): MatNode[] => {
    count(sizeOf(shapeOf(dataset)), depth);
    return readItems<Reference>(dataset).map((reference) => {
      const target = targets().get(addressOf(reference));
      if (!target) throw damaged(`"${name}" in ${file}`, 'refers to something that is not there');
      return read(target, name, depth + 1);
    });
  };

  const readSparse = (group: Group, rows: number, label: string): MatNode => {
    const [values, indices, starts] = ['data', 'ir', 'jc'].map((name) => datasetIn(group, name));
    if (values && !contentOf(values)) return skippedComplex(label);
    const numbers = (part?: Dataset): Numbers => (part ? readNumbers(part) : new Float64Array(0));
    const sparse = { values: numbers(values), rows: numbers(indices), starts: numbers(starts) };
    const value = sparseValue([rows, sparse.starts.length - 1], sparse, label);
    if (!value) throw damaged(label, 'is a malformed sparse matrix');
    return value;
  };

  const readStruct = (group: Group, name: string, depth: number): MatNode => {
    const fields = group.keys().flatMap((field) => {
      const item = field.startsWith('#') ? undefined : child(group, field);
      return item ? [{ field, item, path: name ? `${name}.${field}` : field }] : [];
    });
    count(fields.length, depth);
    // A struct array's fields are references with no class of their own.
    const first = fields[0]?.item;
    const isArray =
      first instanceof Dataset && contentOf(first) === 'references' && !attribute(first, 'MATLAB_class');
    if (!name || !isArray) {
      return {
        kind: 'struct',
        fields: fields.map(({ field, item, path }) => [field, read(item, path, depth + 1)]),
      };
    }
    const columns = fields.map(({ item, path }) =>
      item instanceof Dataset ? follow(item, path, depth) : [],
    );
    return structArray(shapeOf(first).toReversed(), (index) =>
      fields.map(({ field }, k) => [field, columns[k][index] ?? EMPTY]),
    );
  };

  function read(item: Dataset | Group, name: string, depth: number): MatNode {
    const label = `"${name}" in ${file}`;
    const { attrs } = item;
    const type = String(attrs.MATLAB_class?.value ?? 'double');
    if (!PLAIN_CLASS.test(type)) return skippedObject(label, type);
    if (!(item instanceof Dataset) || contentOf(item) === 'references') {
      const address = addressOf(item.create_reference());
      if (containers.has(address)) throw damaged(label, 'holds itself, or one cell twice');
      containers.add(address);
    }
    if (!(item instanceof Dataset)) {
      return attrs.MATLAB_sparse
        ? readSparse(item, Number(attrs.MATLAB_sparse.value), label)
        : readStruct(item, name, depth);
    }
    // What an empty array holds is its shape.
    if (Number(attrs.MATLAB_empty?.value)) return EMPTY;
    const shape = shapeOf(item).toReversed();
    const content = contentOf(item);
    if (content === 'references') return { kind: 'list', shape, items: follow(item, name, depth) };
    if (content === 'text') return skipped(label, 'text that MATLAB did not write');
    if (!content) return skippedComplex(label);
    if (type === 'char') return charNode(readNumbers(item), [shape[0] ?? 1, shape[1] ?? 1]);
    return { kind: 'numbers', shape, columnMajor: true, stored: once(() => readNumbers(item)) };
  }

  const top = readStruct(root, '', 0);
  return flatten(top.kind === 'struct' ? top.fields : [], count);
}
