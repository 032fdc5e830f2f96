// What both MAT versions parse to, and how it becomes variables.
import { UserError } from '../../../errors.ts';
import { type Numbers, sizeOf, toRowMajor } from '../npy.ts';
import { type CellValue, EMPTY, skippedValue, type Value, variable, type Variable } from '../variables.ts';

/** A struct array is a list of structs. A list's items are column-major. */
export type MatNode =
  | Exclude<Value, CellValue>
  | { kind: 'list'; shape: number[]; items: MatNode[] }
  | { kind: 'struct'; fields: [string, MatNode][] };

const MAX_DEPTH = 32;
const MAX_NODES = 4_000_000;

/** Counts a file's cells and fields, before memory is taken for them. */
export type NodeCounter = (nodes: number, depth: number) => void;

export function nodeCounter(file: string): NodeCounter {
  let total = 0;
  return (nodes, depth) => {
    if (depth > MAX_DEPTH) {
      throw new UserError(
        `${file} nests cells or structs over ${MAX_DEPTH} deep, which is the limit. Flatten it.`,
      );
    }
    if ((total += nodes) <= MAX_NODES) return;
    throw new UserError(
      `${file} holds over ${MAX_NODES} cells and fields, which is the limit. Save flat spike times with unit ids instead.`,
    );
  };
}

const USUAL_ADVICE = 'Save it as a struct, cell or numeric array.';

export const skipped = (label: string, what: string, advice = USUAL_ADVICE): MatNode =>
  skippedValue(`${label} is ${what}, which is not read. ${advice}`);

export const skippedComplex = (label: string): MatNode =>
  skipped(label, 'a complex array', 'Save real numbers.');

export const skippedObject = (label: string, type: string): MatNode =>
  skipped(label, `a MATLAB ${type} object`);

/** A char array's rows, without their padding. `codes` are UTF-16 and column-major. */
export function charNode(codes: Numbers, [rows, width]: number[]): MatNode {
  const count = codes.length === 0 ? 0 : codes.length / width;
  const stored = (): string[] =>
    Array.from({ length: count }, (_, item) => {
      const first = (item % rows) + Math.floor(item / rows) * rows * width;
      const units = Uint16Array.from({ length: width }, (_, at) => codes[first + at * rows]);
      return Buffer.from(units.buffer).toString('utf16le').replaceAll('\0', ' ').trimEnd();
    });
  return { kind: 'text', shape: [count], stored };
}

export function structArray(shape: number[], element: (index: number) => [string, MatNode][]): MatNode {
  const items = Array.from({ length: sizeOf(shape) }, (_, index): MatNode => ({
    kind: 'struct',
    fields: element(index),
  }));
  return items.length === 1 ? items[0] : { kind: 'list', shape, items };
}

/** The values under a node, by their path from it. A list of structs gives one cell for each field. */
function leaves(node: MatNode, count: NodeCounter, name = ''): [string, Value][] {
  if (node.kind === 'struct') {
    return node.fields.flatMap(([field, child]) =>
      leaves(child, count, field).map(([path, value]): [string, Value] => [`.${field}${path}`, value]),
    );
  }
  if (node.kind !== 'list') return [['', node]];
  const cells = new Map<string, Value[]>();
  toRowMajor(node.items, node.shape).forEach((item, index) => {
    for (const [path, value] of leaves(item, count)) {
      let items = cells.get(path);
      if (!items) {
        // Structs with fields of their own would otherwise multiply into more cells than the file has.
        if (item.kind === 'struct' && index > 0) count(node.items.length, 0);
        cells.set(path, (items = new Array<Value>(node.items.length).fill(EMPTY)));
      }
      items[index] = value;
    }
  });
  if (cells.size === 0) cells.set('', new Array<Value>(node.items.length).fill(EMPTY));
  return [...cells].map(([path, items]) => [path, { kind: 'cell', shape: node.shape, items, of: name }]);
}

export function flatten(fields: [string, MatNode][], count: NodeCounter): Variable[] {
  return leaves({ kind: 'struct', fields }, count).map(([path, value]) => {
    const last = path.lastIndexOf('.');
    return variable(path.slice(1, last), path.slice(last + 1), value);
  });
}
