// NumPy's .npy format.
import { basename } from 'node:path';
import { UserError } from '../../errors.ts';
import { damaged, readBytes } from '../disk/files.ts';

export type Numbers =
  Float64Array | Float32Array | Int32Array | Uint32Array | Int16Array | Uint16Array | Int8Array | Uint8Array;

/** Always row-major. Booleans are 0 and 1; 64-bit integers and float16 become float64. */
export interface NdArray<Data = Numbers | string[]> {
  data: Data;
  shape: number[];
}

export type WritableArray = NdArray<Float64Array | Int32Array | Uint8Array | string[]>;

const MAGIC = Buffer.from('\x93NUMPY', 'latin1');
/** Enough for the header of any array that is read. */
export const NPY_HEADER_BYTES = 4096;
/** Each string costs far more memory than its bytes in the file. */
const MAX_STRINGS = 20_000_000;

type View = new (buffer: ArrayBufferLike, offset: number, length: number) => Numbers;
/** What each dtype's bytes are viewed as. `widen` then converts those that JavaScript lacks. */
const VIEWS: Record<string, View> = {
  f8: Float64Array,
  f4: Float32Array,
  f2: Uint16Array,
  i8: Float64Array,
  i4: Int32Array,
  i2: Int16Array,
  i1: Int8Array,
  u8: Float64Array,
  u4: Uint32Array,
  u2: Uint16Array,
  u1: Uint8Array,
  b1: Uint8Array,
};

export const sizeOf = (shape: number[]): number => shape.reduce((a, b) => a * b, 1);

function halfToNumber(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  const sign = bits >> 15 ? -1 : 1;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

function widen(view: Numbers, type: string): Numbers {
  if (type === 'f2') return new Float64Array(view).map(halfToNumber);
  if (type !== 'i8' && type !== 'u8') return view;
  const low = new Uint32Array(view.buffer, view.byteOffset, 2 * view.length);
  const high = type === 'u8' ? low : new Int32Array(view.buffer, view.byteOffset, 2 * view.length);
  for (let i = 0; i < view.length; i++) view[i] = high[2 * i + 1] * 2 ** 32 + low[2 * i];
  return view;
}

/**
 * Views bytes as numbers. To spare memory, the result may share and overwrite them.
 * @param type a NumPy type code, such as f8
 */
export function decodeNumbers(bytes: Uint8Array, type: string, bigEndian: boolean): Numbers {
  const size = Number(type[1]);
  const own = bytes.byteOffset % size === 0 ? bytes : new Uint8Array(bytes);
  const body = Buffer.from(own.buffer, own.byteOffset, own.length - (own.length % size));
  if (bigEndian && size > 1) body[`swap${(8 * size) as 16 | 32 | 64}`]();
  return widen(new VIEWS[type](body.buffer, body.byteOffset, body.length / size), type);
}

/** A library's typed array, with 64-bit integers turned to float64 in place. */
export function plainNumbers(data: unknown): Numbers {
  if (!(data instanceof BigInt64Array || data instanceof BigUint64Array)) return data as Numbers;
  return widen(
    new Float64Array(data.buffer, data.byteOffset, data.length),
    data instanceof BigInt64Array ? 'i8' : 'u8',
  );
}

function decodeStrings(body: Buffer, kind: string, characters: number, count: number): string[] {
  return Array.from({ length: count }, (_, item) => {
    const at = item * characters;
    if (kind === 'S') return body.toString('utf8', at, at + characters).replaceAll('\0', '');
    let text = '';
    for (let i = at; i < at + characters; i++) {
      const code = body.readUInt32LE(4 * i);
      if (code > 0) text += code > 0x10ffff ? '\ufffd' : String.fromCodePoint(code);
    }
    return text;
  });
}

export function toRowMajor<Data extends Numbers | unknown[]>(data: Data, shape: number[]): Data {
  if (shape.filter((size) => size > 1).length < 2) return data;
  const result = data.slice() as Data;
  const strides = shape.map((_, axis) => sizeOf(shape.slice(0, axis)));
  const index = shape.map(() => 0);
  for (let to = 0, from = 0; to < data.length; to++) {
    result[to] = data[from];
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      from += strides[axis];
      if (++index[axis] < shape[axis]) break;
      from -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
  return result;
}

export interface NpyHeader {
  /** A NumPy type code, such as f8 or U5. */
  type: string;
  isText: boolean;
  bigEndian: boolean;
  columnMajor: boolean;
  shape: number[];
  /** Where the data start. */
  end: number;
}

/** The text of a file's header, with the shape that it states and where the data start. */
export function readNpyDictionary(
  file: Buffer,
  name: string,
): { dictionary: string; shape: number[]; end: number } {
  if (file.length < 12 || !file.subarray(0, 6).equals(MAGIC) || file[6] < 1 || file[6] > 3) {
    throw damaged(name, 'is not a NumPy .npy array');
  }
  const start = file[6] === 1 ? 10 : 12;
  const end = start + (file[6] === 1 ? file.readUInt16LE(8) : file.readUInt32LE(8));
  const dictionary = file.toString('latin1', start, Math.min(end, NPY_HEADER_BYTES));
  const sizes = /['"]shape['"]\s*:\s*\(([\d\sL,]{0,200})\)/.exec(dictionary);
  if (!sizes || end > file.length) throw damaged(name, 'has a broken header');
  return { dictionary, shape: (sizes[1].match(/\d+/g) ?? []).map(Number), end };
}

/** Refuses an array that cannot be read, from the start of its file alone. */
export function parseNpyHeader(file: Buffer, fileBytes: number, name: string): NpyHeader {
  const { dictionary, shape, end } = readNpyDictionary(file, name);
  if (/['"]descr['"]\s*:\s*\[/.test(dictionary)) {
    throw new UserError(`${name} is an array of records. Save each field as an array of its own.`);
  }
  const descr = /['"]descr['"]\s*:\s*['"]([^'"]{1,20})['"]/.exec(dictionary);
  const order = /['"]fortran_order['"]\s*:\s*(True|False)/.exec(dictionary);
  if (!descr || !order) throw damaged(name, 'has a broken header');
  const type = descr[1].replace(/^[<>|=]/, '');
  if (type[0] === 'O') {
    throw new UserError(
      `${name} holds pickled Python objects, which are never loaded. Save plain numeric arrays instead, such as flat spike times with unit ids.`,
    );
  }
  const isText = /^[US][1-9]\d*$/.test(type);
  if (!isText && !Object.hasOwn(VIEWS, type)) {
    throw new UserError(`${name} has the dtype "${descr[1]}", which is not read. Save it as float64.`);
  }
  const bodyBytes = sizeOf(shape) * Number(type.slice(1)) * (type[0] === 'U' ? 4 : 1);
  if (fileBytes - end !== bodyBytes) {
    throw damaged(name, `holds ${fileBytes - end} bytes of data, where its shape needs ${bodyBytes}`);
  }
  if (isText && sizeOf(shape) > MAX_STRINGS) {
    throw new UserError(
      `${name} holds over ${MAX_STRINGS} strings, which is the limit. Save numbers instead.`,
    );
  }
  return { type, isText, bigEndian: descr[1][0] === '>', columnMajor: order[1] === 'True', shape, end };
}

/** The values in the file's own order. The result may share and overwrite `file`. */
export function decodeNpy(file: Buffer, { type, isText, bigEndian, shape, end }: NpyHeader): NdArray['data'] {
  const body = file.subarray(end);
  if (!isText) return decodeNumbers(body, type, bigEndian);
  if (bigEndian && type[0] === 'U') body.swap32();
  return decodeStrings(body, type[0], Number(type.slice(1)), sizeOf(shape));
}

/**
 * To spare memory, the result may share and overwrite `bytes`.
 * @param name how messages call the file
 */
export function parseNpy(bytes: Uint8Array, name: string): NdArray {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const header = parseNpyHeader(file, file.length, name);
  const data = decodeNpy(file, header);
  return { data: header.columnMajor ? toRowMajor(data, header.shape) : data, shape: header.shape };
}

export const readNpy = (path: string): NdArray => parseNpy(readBytes(path), basename(path));

function encodeBody(data: WritableArray['data']): { descr: string; body: Uint8Array } {
  if (!Array.isArray(data)) {
    const descr = data instanceof Float64Array ? '<f8' : data instanceof Int32Array ? '<i4' : '|b1';
    return { descr, body: new Uint8Array(data.buffer, data.byteOffset, data.byteLength) };
  }
  const items = data.map((text) => Array.from(text, (character) => character.codePointAt(0) ?? 0));
  const width = items.reduce((most, item) => Math.max(most, item.length), 1);
  const codes = new Uint32Array(items.length * width);
  items.forEach((item, index) => codes.set(item, index * width));
  return { descr: `<U${width}`, body: new Uint8Array(codes.buffer) };
}

/** A file's header, then its body, which shares the array's memory. A Uint8Array is written as booleans. */
export function npyParts({ data, shape }: WritableArray): [Uint8Array, Uint8Array] {
  if (sizeOf(shape) !== data.length) {
    throw new RangeError(`${data.length} values do not fill the shape [${shape.join(', ')}].`);
  }
  const { descr, body } = encodeBody(data);
  const sizes = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  const dictionary = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${sizes}), }`;
  // The data start on a multiple of 64 bytes.
  const length = Math.ceil((dictionary.length + 11) / 64) * 64 - 10;
  const header = Buffer.from(`${dictionary.padEnd(length - 1)}\n`, 'latin1');
  return [Buffer.concat([MAGIC, Uint8Array.of(1, 0, length & 255, length >> 8), header]), body];
}

export const encodeNpy = (array: WritableArray): Uint8Array => Buffer.concat(npyParts(array));

/** A one-dimensional array. */
export function vector<Data extends { length: number }>(data: Data): NdArray<Data> {
  return { data, shape: [data.length] };
}

/** An array of no dimensions. */
export function scalar(value: number | string): WritableArray {
  return { data: typeof value === 'string' ? [value] : Float64Array.of(value), shape: [] };
}
