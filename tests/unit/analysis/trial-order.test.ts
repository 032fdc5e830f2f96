import { expect, test } from 'vitest';
import { arrangeTrials, trialColumns } from '../../../core/analysis/trials/trial-order.ts';
import { timelineOf } from './scenarios.ts';

const table = {
  ...timelineOf([9, 9, 9, 9], { cue: [2, 2, 2, 2], go: [7, NaN, 3, 5], lick: [8, 6, 8, 5.5] }),
  startSeconds: -0.04,
  alignedTo: 'cue',
  conditions: [
    { name: 'side', values: ['s10', 's9', null, 's9'] },
    { name: 'level', values: [10, 9, -1, 9] },
  ],
};
const order = (options) => arrangeTrials(table, options).groups.map(({ trials }) => trials);

test('latencies count from the dataset’s time 0, and also from the event aligned to', () => {
  const columns = Object.fromEntries(trialColumns(table, 'go').map(({ name, values }) => [name, values]));
  expect(columns['go latency (s)']).toEqual([0.1, NaN, 0.02, 0.06]);
  expect(columns['lick from go (s)']).toEqual([0.02, NaN, 0.1, 0.01]);
});

test('missing values sort last either way, and ties keep their order', () => {
  expect(order({ sort: 'go latency (s)' })).toEqual([[2, 3, 0, 1]]);
  expect(order({ sort: 'go latency (s)', descending: true })).toEqual([[0, 3, 2, 1]]);
  expect(order({ sort: 'side' })).toEqual([[1, 3, 0, 2]]);
  expect(order({ sort: 'level', descending: true })).toEqual([[0, 1, 3, 2]]);
});

test('trials are sorted within their groups, without those that lack the event', () => {
  expect(order({ group: 'side', sort: 'lick latency (s)' })).toEqual([[3, 1], [0], [2]]);
  expect(order({ group: 'side', align: 'go' })).toEqual([[3], [0], [2]]);
});

test('a name that the dataset lacks counts as none', () => {
  expect(arrangeTrials(table, { align: 'x', group: 'x', sort: 'x' })).toEqual(arrangeTrials(table));
});
