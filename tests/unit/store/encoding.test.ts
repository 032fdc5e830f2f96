import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, encode } from '../../../core/store/encoding.ts';

function roundTrip(value) {
  const { json, arrays } = encode(value);
  return decode(json, (number, bytes) => bytes.set(arrays[number]));
}

test('any plain value comes back the same', () => {
  const key = fc.oneof(fc.string(), fc.constantFrom('$', 'type', 'text', '__proto__', 'toJSON'));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { depthSize: 'small' },
      fc.double(),
      fc.constantFrom(null, true, NaN, -0, Infinity, -Infinity, 'number', 'array'),
      fc.string({ unit: 'binary' }),
      fc.float64Array(),
      fc.float32Array(),
      fc.int32Array(),
      fc.uint8Array(),
      fc.array(tie('value'), { maxLength: 4 }),
      fc.dictionary(key, tie('value'), { maxKeys: 4, noNullPrototype: true }),
    ),
  }));
  fc.assert(
    fc.property(value, (original) => void expect(roundTrip(original)).toEqual(original)),
    { seed: 1, numRuns: 500 },
  );
});

test('writes the documented form', () => {
  const { json, arrays } = encode({ gap: NaN, z: Int32Array.of(9, 1, 258).subarray(1), odd: { $: 1 } });
  expect(JSON.parse(json)).toEqual({
    gap: { $: 'number', text: 'NaN' },
    z: { $: 'array', type: 'int32', length: 2, number: 0 },
    odd: { $: 'object', entries: [['$', 1]] },
  });
  expect([...arrays[0]]).toEqual([1, 0, 0, 0, 2, 1, 0, 0]);
});

test('refuses what would not come back the same', () => {
  expect(() => encode({ lookup: new Map([[1, 2]]) })).toThrow(/cannot store.*Map/);
});
