// MATLAB's level 5 format, uncompressed, as `save -v6` writes it.
import { appendFileSync, writeFileSync } from 'node:fs';
import { toRowMajor, type WritableArray } from '../containers/npy.ts';
import { distinctNames } from './table.ts';

const TYPE = { int8: 1, uint8: 2, int32: 5, uint32: 6, double: 9, matrix: 14, utf16: 17 };
const CLASS = { cell: 1, char: 4, double: 6, logical: 0x200 | 9 };
/** MATLAB allows 63, and a repeat gets a number. */
const NAME_LENGTH = 58;

function element(type: number, ...parts: ArrayBufferView[]): Buffer {
  const size = parts.reduce((sum, part) => sum + part.byteLength, 0);
  const bytes = [Uint32Array.of(type, size), ...parts, new Uint8Array(-size & 7)];
  return Buffer.concat(bytes.map((part) => new Uint8Array(part.buffer, part.byteOffset, part.byteLength)));
}

function matrix(name: string, kind: number, dimensions: number[], content: Buffer[]): Buffer {
  return element(
    TYPE.matrix,
    element(TYPE.uint32, Uint32Array.of(kind, 0)),
    element(TYPE.int32, Int32Array.from(dimensions)),
    element(TYPE.int8, Buffer.from(name)),
    ...content,
  );
}

/** MATLAB holds text as UTF-16. A character that takes two units would be miscounted by other readers. */
function text(name: string, value: string): Buffer {
  const units = Buffer.from(value.replace(/[^\0-\uffff]/gu, '\ufffd'), 'utf16le');
  return matrix(name, CLASS.char, [Math.sign(units.length), units.length / 2], [element(TYPE.utf16, units)]);
}

function variable(name: string, { data, shape }: WritableArray): Buffer {
  const dimensions = [...shape, 1, 1].slice(0, Math.max(2, shape.length));
  if (Array.isArray(data)) {
    if (shape.length === 0) return text(name, data[0]);
    return matrix(
      name,
      CLASS.cell,
      dimensions,
      data.map((value) => text('', value)),
    );
  }
  // Column-major order is the row-major order of the transpose.
  const values = toRowMajor(new Float64Array(data), shape.toReversed());
  return data instanceof Uint8Array
    ? matrix(name, CLASS.logical, dimensions, [element(TYPE.uint8, Uint8Array.from(values))])
    : matrix(name, CLASS.double, dimensions, [element(TYPE.double, values)]);
}

/**
 * Numbers become doubles, a Uint8Array logicals, and text a char array or a column of cells. Shapes are kept, with
 * a vector as a column. In a name, whatever MATLAB does not allow becomes an underscore.
 */
export function writeMat(path: string, arrays: Record<string, WritableArray>): void {
  const header = 'MATLAB 5.0 MAT-file, written by Switchyard'.padEnd(116) + '\0'.repeat(8) + '\0\x01IM';
  writeFileSync(path, header, 'latin1');
  const names = distinctNames(
    Object.keys(arrays).map((name) => name.replace(/\W/g, '_').slice(0, NAME_LENGTH)),
  );
  Object.values(arrays).forEach((array, index) => appendFileSync(path, variable(names[index], array)));
}
