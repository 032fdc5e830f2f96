// How a value is stored: JSON, with tagged objects for what JSON cannot say. docs/projects.md gives the tags.
import { createHash } from 'node:crypto';

const ARRAY_TYPES = {
  float64: Float64Array,
  float32: Float32Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int8: Int8Array,
  uint8: Uint8Array,
};
type ArrayType = keyof typeof ARRAY_TYPES;

type Tagged =
  | { $: 'number'; text: string }
  | { $: 'array'; type: ArrayType; length: number; number: number }
  | { $: 'object'; entries: [string, unknown][] };

export interface Encoded {
  json: string;
  /** The little-endian bytes of each typed array, in the order of their `number`s. Not copies. */
  arrays: Uint8Array[];
}

/** @throws TypeError for anything but plain data and typed arrays, which would not come back the same. */
export function encode(root: unknown): Encoded {
  const arrays: Uint8Array[] = [];
  const json = JSON.stringify(root, (_key, value: unknown): unknown => {
    if (typeof value === 'number') {
      if (Object.is(value, -0)) return { $: 'number', text: '-0' } satisfies Tagged;
      return Number.isFinite(value) ? value : ({ $: 'number', text: String(value) } satisfies Tagged);
    }
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    if (Object.getPrototypeOf(value) === Object.prototype) {
      return '$' in value ? ({ $: 'object', entries: Object.entries(value) } satisfies Tagged) : value;
    }
    for (const [type, Kind] of Object.entries(ARRAY_TYPES)) {
      if (!(value instanceof Kind)) continue;
      const number = arrays.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) - 1;
      return { $: 'array', type: type as ArrayType, length: value.length, number } satisfies Tagged;
    }
    throw new TypeError(`A project cannot store a ${Object.prototype.toString.call(value)}.`);
  });
  return { json, arrays };
}

export const digestOf = ({ json, arrays }: Encoded): string =>
  arrays.reduce((hash, bytes) => hash.update(bytes), createHash('sha256').update(json)).digest('hex');

/**
 * @param fill writes the bytes of the array with that number into `bytes`
 * @param without the fields to leave out, as `fit.posterior.x`. A list's entries share its path.
 */
export function decode(
  json: string,
  fill: (number: number, bytes: Uint8Array) => void,
  without: readonly string[] = [],
): unknown {
  const reviveFields = (entries: [string, unknown][], path: string): unknown =>
    Object.fromEntries(
      entries
        .filter(([key]) => !without.includes(path + key))
        .map(([key, value]) => [key, revive(value, `${path}${key}.`)]),
    );
  function revive(value: unknown, path: string): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((entry) => revive(entry, path));
    if (!('$' in value)) return reviveFields(Object.entries(value), path);
    const tagged = value as Tagged;
    if (tagged.$ === 'number') return Number(tagged.text);
    if (tagged.$ === 'object') return reviveFields(tagged.entries, path);
    const array = new ARRAY_TYPES[tagged.type](tagged.length);
    fill(tagged.number, new Uint8Array(array.buffer));
    return array;
  }
  return revive(JSON.parse(json), '');
}
