import { expect, test } from 'vitest';
import { treeRows } from '../../../renderer/frame/tree.ts';

/** Ids are decimal: fit 3 of dataset 2 of source 1 is 10203. */
function rowsOf([sources, datasets, fits], { trail = [], jobs = [], opened = [] } = {}) {
  const list = (count, parent, kind, step) =>
    Array.from({ length: count }, (_, i) => ({ id: parent + step * (i + 1), parent, kind, outline: {} }));
  const childrenOf = (id) => {
    if (id === null) return list(sources, null, 'source', 10_000);
    if (id % 10_000 === 0) return list(datasets, id, 'dataset', 100);
    return id % 100 === 0 ? list(fits, id, 'fit', 1) : [];
  };
  return treeRows({ childrenOf, jobs, trail, opened: new Map(opened) });
}

test('a small project is listed whole', () => {
  expect(rowsOf([2, 2, 3])).toHaveLength(18);
});

test('of ten folds of ten fits, only the fold on show lists its fits', () => {
  const rows = rowsOf([1, 10, 10], { trail: [10_000, 10_200, 10_203] });
  expect(rows).toHaveLength(21);
  expect(rows[1]).toMatchObject({ expanded: false, note: '10 fits' });
});

test('300 sessions take a row each, but for the one on show, one that is opened and one with a job', () => {
  expect(rowsOf([300, 1, 1])).toHaveLength(300);
  expect(rowsOf([300, 1, 1], { trail: [20_000], opened: [[50_000, true]] })).toHaveLength(304);
  const rows = rowsOf([300, 1, 1], { jobs: [{ id: 1, parent: 10_100, status: 'running' }] });
  expect(rows.slice(0, 4).map(({ id }) => id)).toEqual([10_000, 10_100, 1, 20_000]);
});
