// MAT-files of versions 5 to 7: tagged elements, each variable perhaps compressed.
import { basename } from 'node:path';
import type { UserError } from '../../../errors.ts';
import { damaged, fileSize, inflate, type Progress, readRange, unpackingBudget } from '../../disk/files.ts';
import { decodeNumbers, type Numbers, sizeOf } from '../npy.ts';
import { EMPTY, type NumberValue, once, sparseValue, type Variable } from '../variables.ts';
import {
  charNode,
  flatten,
  type MatNode,
  nodeCounter,
  type NodeCounter,
  skipped,
  skippedComplex,
  skippedObject,
  structArray,
} from './tree.ts';

const HEADER_BYTES = 128;
/** Enough of a variable for its class, shape and name. */
const PEEK_BYTES = 1024;
const MAX_DIMENSIONS = 32;
const [UINT16, MATRIX, COMPRESSED, UTF8, UTF32] = [4, 14, 15, 16, 18];
/** The NumPy code of each stored type. It can be narrower than the array's class. */
const TYPES: Record<number, string> = {
  1: 'i1',
  2: 'u1',
  3: 'i2',
  4: 'u2',
  5: 'i4',
  6: 'u4',
  7: 'f4',
  9: 'f8',
  12: 'i8',
  13: 'u8',
  16: 'u1',
  17: 'u2',
  18: 'u4',
};
const CLASS = { cell: 1, struct: 2, object: 3, char: 4, sparse: 5, handle: 16, opaque: 17 };
/** The classes of numbers lie between these. */
const [DOUBLE, UINT64] = [6, 15];
const [LOGICAL, COMPLEX] = [0x200, 0x800];

interface Head {
  type: number;
  flags: number;
  shape: number[];
  name: string;
}

/** Steps through the elements in some bytes. */
class Elements {
  readonly #bytes: Buffer;
  readonly #bigEndian: boolean;
  readonly label: string;
  #at = 0;

  constructor(bytes: Buffer, bigEndian: boolean, label: string) {
    this.#bytes = bytes;
    this.#bigEndian = bigEndian;
    this.label = label;
  }

  get left(): number {
    return this.#bytes.length - this.#at;
  }

  broken(): UserError {
    return damaged(this.label, 'is cut short or malformed');
  }

  word(): number {
    if (this.left < 4) throw this.broken();
    this.#at += 4;
    return this.#bigEndian ? this.#bytes.readUInt32BE(this.#at - 4) : this.#bytes.readUInt32LE(this.#at - 4);
  }

  next(): { type: number; body: Buffer } {
    const first = this.word();
    // A small element has its size in the upper half of its type, and its data in the next word.
    const small = first >>> 16;
    const size = small || this.word();
    if (size > this.left || small > 4) throw this.broken();
    const body = this.#bytes.subarray(this.#at, this.#at + size);
    this.#at += small ? 4 : Math.ceil(size / 8) * 8;
    return { type: first & 0xffff, body };
  }

  numbers({ type, body } = this.next()): Numbers {
    const code = TYPES[type];
    if (!code) throw this.broken();
    return decodeNumbers(body, code, this.#bigEndian);
  }

  text(): string {
    return this.next().body.toString('utf8');
  }

  matrix(label: string): Elements {
    const { type, body } = this.next();
    if (type !== MATRIX) throw this.broken();
    return new Elements(body, this.#bigEndian, label);
  }

  head(): Head {
    const [flags] = this.numbers();
    const type = flags & 0xff;
    const sizes = type === CLASS.opaque ? [1, 1] : this.numbers();
    if (sizes.length < 2 || sizes.length > MAX_DIMENSIONS) throw this.broken();
    const shape = [...sizes];
    if (!shape.every((size) => Number.isInteger(size) && size >= 0)) throw this.broken();
    return { type, flags, shape, name: this.text() };
  }
}

const isPlainArray = ({ type, flags }: Head): boolean =>
  type >= DOUBLE && type <= UINT64 && !(flags & COMPLEX);

function readNumbers(elements: Elements, { shape }: Head): Numbers {
  const data = elements.numbers();
  if (data.length !== sizeOf(shape)) throw elements.broken();
  return data;
}

/** With -v6, MATLAB may put both bytes of an accented letter's UTF-8 in one code. */
function unpackUtf8(codes: Numbers): Numbers {
  const packed = codes.every((code) => code < 0x80 || (code & 0xfec0) === 0xc280);
  return packed ? codes.map((code) => (code < 0x80 ? code : ((code >> 2) & 0xc0) | (code & 0x3f))) : codes;
}

function readChars(elements: Elements, { shape }: Head): MatNode {
  const element = elements.next();
  let codes = elements.numbers(element);
  if (element.type === UTF8 || element.type === UTF32) {
    const text =
      element.type === UTF8
        ? element.body.toString('utf8')
        : Array.from(codes, (code) => String.fromCodePoint(Math.min(code, 0x10ffff))).join('');
    // MATLAB counts UTF-16 units, and other writers count characters.
    if (text.length !== sizeOf(shape) && shape[0] === 1)
      return { kind: 'text', shape: [1], stored: () => [text] };
    codes = Uint16Array.from({ length: text.length }, (_, at) => text.charCodeAt(at));
  }
  if (element.type === UINT16) codes = unpackUtf8(codes);
  if (codes.length === 0 || codes.length === sizeOf(shape)) return charNode(codes, shape);
  return skipped(elements.label, 'a char array of uneven rows', 'Save it as a cell of text.');
}

function readSparse(elements: Elements, { shape, flags }: Head): NumberValue {
  const [rows, starts] = [elements.numbers(), elements.numbers()];
  // MATLAB tags the bytes of a logical matrix as doubles, and they are all 1.
  const values = flags & LOGICAL ? new Uint8Array(rows.length).fill(1) : elements.numbers();
  const value = shape.length === 2 && sparseValue(shape, { starts, rows, values }, elements.label);
  if (!value) throw elements.broken();
  return value;
}

function readNode(elements: Elements, count: NodeCounter, depth: number): MatNode {
  if (elements.left === 0) return EMPTY;
  const head = elements.head();
  const { type, shape } = head;
  const { label } = elements;
  if (isPlainArray(head)) {
    const data = readNumbers(elements, head);
    return { kind: 'numbers', shape, columnMajor: true, stored: () => data };
  }
  if (head.flags & COMPLEX) return skippedComplex(label);
  const child = (name: string): MatNode => readNode(elements.matrix(name), count, depth + 1);
  switch (type) {
    case CLASS.char:
      return readChars(elements, head);
    case CLASS.sparse:
      return readSparse(elements, head);
    case CLASS.cell:
      count(sizeOf(shape), depth);
      return { kind: 'list', shape, items: Array.from({ length: sizeOf(shape) }, () => child(label)) };
    case CLASS.struct: {
      const [width] = elements.numbers();
      const { body } = elements.next();
      const fieldCount = width >= 1 ? Math.floor(body.length / width) : 0;
      count(Math.max(1, sizeOf(shape)) * (fieldCount + 1), depth);
      const fields = Array.from({ length: fieldCount }, (_, field) => {
        const [name] = body.toString('utf8', field * width, (field + 1) * width).split('\0');
        return [name, label.replace('" in ', () => `.${name}" in `)];
      });
      return structArray(shape, () => fields.map(([name, own]) => [name, child(own)]));
    }
    case CLASS.opaque:
      elements.next();
      return skippedObject(label, elements.text());
    case CLASS.object:
      return skippedObject(label, elements.text());
    case CLASS.handle:
      return skippedObject(label, 'function_handle');
    default:
      throw elements.broken();
  }
}

/** A plain array is unpacked only when it is used. */
export function readMat5(path: string, progress: Progress): Variable[] {
  const file = basename(path);
  const bigEndian = readRange(path, HEADER_BYTES - 2, 2).toString('latin1') === 'MI';
  const [spend, count, total] = [unpackingBudget(path), nodeCounter(file), fileSize(path)];
  const fields: [string, MatNode][] = [];
  for (let at = HEADER_BYTES; at < total;) {
    const start = at;
    const tag = new Elements(readRange(path, start, 8), bigEndian, file);
    const [type, packed] = [tag.word(), tag.word()];
    at += 8 + packed;
    if (at > total || (type !== MATRIX && type !== COMPRESSED)) throw tag.broken();
    const unpack = (label: string, size?: number): Elements => {
      const length = size === undefined ? Math.min(packed, PEEK_BYTES) : packed;
      const bytes =
        type === MATRIX
          ? readRange(path, start, 8 + length)
          : inflate('zlib', readRange(path, start + 8, length), label, size);
      return new Elements(bytes, bigEndian, label);
    };
    const peek = unpack(file);
    peek.word();
    const size = 8 + peek.word();
    count(1, 0);
    if (size === 8) continue;
    const head = peek.head();
    // The variable with no name holds the insides of objects.
    if (head.name === '') continue;
    const label = `"${head.name}" in ${file}`;
    const open = (): Elements => {
      spend(Math.max(size, packed), label);
      return unpack(label, size).matrix(label);
    };
    const stored = once(() => {
      const elements = open();
      return readNumbers(elements, elements.head());
    });
    const lazy: MatNode = { kind: 'numbers', shape: head.shape, columnMajor: true, stored };
    if (isPlainArray(head) && sizeOf(head.shape) > size) throw damaged(label, 'is smaller than its shape');
    fields.push([head.name, isPlainArray(head) ? lazy : readNode(open(), count, 0)]);
    progress(at / total);
  }
  return flatten(fields, count);
}
