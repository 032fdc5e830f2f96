import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { adjustedRand, matchStates } from '../../../core/numerics/state-match.ts';

const paths = fc.array(fc.tuple(fc.nat(3), fc.nat(3)), { minLength: 5, maxLength: 40 });
const unzip = (bins) => [0, 1].map((side) => bins.map((both) => both[side]));
const orders = (left) =>
  left.length === 0
    ? [[]]
    : left.flatMap((first) => orders(left.filter((k) => k !== first)).map((rest) => [first, ...rest]));

test('the adjusted Rand index is that of counting every pair of bins', () => {
  const holds = (bins) => {
    const [a, b] = unzip(bins);
    const n = [0, 0, 0, 0];
    for (let i = 0; i < a.length; i++)
      for (let j = 0; j < i; j++) n[2 * +(a[i] === a[j]) + +(b[i] === b[j])]++;
    const expected =
      (2 * (n[0] * n[3] - n[1] * n[2])) / ((n[0] + n[1]) * (n[1] + n[3]) + (n[0] + n[2]) * (n[2] + n[3]));
    expect(adjustedRand(a, b)).toEqual(Number.isNaN(expected) ? null : expect.closeTo(expected, 10));
  };
  fc.assert(fc.property(paths, holds), { seed: 1 });
  expect([adjustedRand([0, 0, 0], [4, 4, 4]), adjustedRand([0, 0, 0], [0, 1, 1])]).toEqual([null, 0]);
});

test('no renaming of the states agrees in more bins than the match, and no two share a colour', () => {
  const holds = (bins) => {
    const [a, b] = unzip(bins);
    const agreeing = (names) => a.filter((state, bin) => state === names[b[bin]]).length;
    const { agreement, colours } = matchStates(a, b);
    expect(agreement * a.length).toBeCloseTo(Math.max(...orders([0, 1, 2, 3]).map(agreeing)));
    expect(agreeing(colours)).toBeCloseTo(agreement * a.length);
    expect(new Set(b.map((state) => colours[state])).size).toBe(new Set(b).size);
  };
  fc.assert(fc.property(paths, holds), { seed: 1 });
});

test('a state without a partner takes a colour that the first fit does not use', () => {
  const { pairs, colours } = matchStates([0, 0, 0, 1, 1], [2, 2, 0, 1, 1]);
  expect(pairs).toEqual([
    { first: 0, second: 2, shared: 2, overlap: 2 / 3 },
    { first: 1, second: 1, shared: 2, overlap: 1 },
  ]);
  expect(colours.slice(0, 3)).toEqual([2, 1, 0]);
});
