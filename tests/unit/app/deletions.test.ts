import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Deletions } from '../../../electron/project/deletions.ts';

const node = (id: number, parent: number | null) => ({ id, parent });
const ids = (items: { id: number }[]) => items.map(({ id }) => id);

/** Each node's parent is an earlier one, or none. */
const forest = fc
  .array(fc.nat(), { minLength: 1, maxLength: 20 })
  .map((draws) => draws.map((draw, index) => node(index + 1, draw % (index + 1) || null)));

test('deleting hides just the descendants, and undoing retraces every step', () => {
  fc.assert(
    fc.property(forest, fc.array(fc.nat(), { maxLength: 8 }), (items, picks) => {
      const descends = (id, from) => id !== null && (id === from || descends(items[id - 1].parent, from));
      const deletions = new Deletions();
      const history = [];
      for (const pick of picks) {
        const before = ids(deletions.visible(items));
        if (before.length === 0) break;
        const chosen = before[pick % before.length];
        deletions.add(items, chosen, []);
        history.push({ before, chosen });
        expect(ids(deletions.visible(items))).toEqual(before.filter((id) => !descends(id, chosen)));
      }
      for (const { before, chosen } of history.reverse()) {
        expect(deletions.undo().id).toBe(chosen);
        expect(ids(deletions.visible(items))).toEqual(before);
      }
      expect(deletions.isEmpty).toBe(true);
    }),
    { seed: 1 },
  );
});

test('an item added under deleted ones brings back its ancestors for good, and no others', () => {
  const items = [node(1, null), node(2, 1), node(3, 2), node(4, 1)];
  const deletions = new Deletions();
  deletions.add(items, 1, []);
  items.push(node(5, 2));
  expect(ids(deletions.visible(items))).toEqual([1, 2, 5]);
  deletions.add(items, 5, []);
  expect(ids(deletions.visible(items))).toEqual([1, 2]);
  deletions.undo();
  deletions.undo();
  expect(deletions.visible(items)).toEqual(items);
});
