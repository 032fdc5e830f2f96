import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { groupingColumns, MOST_GROUPS, trialGroups } from '../../../core/analysis/trials/trial-groups.ts';

type Values = (number | string | null)[];
const datasetOf = (values: Values) => ({
  conditions: [{ name: 'c', values }],
  trialNumbers: Int32Array.from(values.keys()),
});
const grouped = (values: Values) =>
  trialGroups(datasetOf(values), 'c').map(({ label, trials }) => [label, trials]);

test('numbers rise, and missing values come last', () => {
  expect(grouped([10, null, -1, 0.1 + 0.2, NaN, 10, 123456])).toEqual([
    ['-1', [2]],
    ['0.3', [3]],
    ['10', [0, 5]],
    ['123456', [6]],
    ['missing', [1, 4]],
  ]);
});

test('close numbers get labels that differ', () => {
  expect(grouped([1.00012, 1.00019]).map(([label]) => label)).toEqual(['1.0001', '1.0002']);
});

test('text is in natural order', () => {
  expect(grouped(['odour 10', 'odour 2', '', 7]).map(([label]) => label)).toEqual([
    '7',
    'odour 2',
    'odour 10',
    'missing',
  ]);
});

test('many numbers are cut into quartiles, and ties stay together', () => {
  const sizes = (values: Values) => grouped(values).map(([label, trials]) => [label, trials.length]);
  expect(sizes(Array.from({ length: 100 }, (_, i) => (99 - i) / 10))).toEqual([
    ['0 to 2.4', 25],
    ['2.5 to 4.9', 25],
    ['5 to 7.4', 25],
    ['7.5 to 9.9', 25],
  ]);
  expect(sizes(Array.from({ length: 100 }, (_, i) => Math.max(0, i - 59)))).toEqual([
    ['0', 60],
    ['1 to 15', 15],
    ['16 to 40', 25],
  ]);
});

test('the rarest of many words are pooled', () => {
  const groups = grouped([...'abcdefghijklmnopzz']);
  expect(groups.slice(-2)).toEqual([
    ['z', [16, 17]],
    ['6 others', [10, 11, 12, 13, 14, 15]],
  ]);
});

test('with no column there is one group, and a constant column is not offered', () => {
  expect(trialGroups(datasetOf([1, 2]), 'gone')).toEqual([{ label: 'All trials', trials: [0, 1] }]);
  expect(groupingColumns(datasetOf([1, 1]))).toEqual([]);
  expect(groupingColumns(datasetOf([1, null]))).toEqual(['c']);
});

test('every trial is in exactly one of a few groups', () => {
  const columns = [fc.double(), fc.oneof(fc.string(), fc.nat(3))].map((value) =>
    fc.array(fc.option(value), { minLength: 1, maxLength: 60, size: 'max' }),
  );
  fc.assert(
    fc.property(fc.oneof(...columns), (values) => {
      const groups = trialGroups(datasetOf(values), 'c');
      expect(groups.length).toBeLessThanOrEqual(MOST_GROUPS + 1);
      expect(groups.flatMap(({ trials }) => trials).sort((a, b) => a - b)).toEqual([...values.keys()]);
    }),
    { seed: 1 },
  );
});
