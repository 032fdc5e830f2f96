import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { reuseEqual } from '../../../renderer/stores/reuse.ts';

test('gives the new value, whatever the old one was', () => {
  const plain = fc.json({ maxDepth: 3 }).map((text) => JSON.parse(text));
  fc.assert(
    fc.property(plain, plain, (last, next) => {
      expect(reuseEqual(last, next)).toEqual(next);
      expect(reuseEqual(last, structuredClone(last))).toBe(last);
    }),
    { seed: 1 },
  );
});

test('keeps the parts that did not change', () => {
  const last = { items: [{ id: 1, score: NaN }], view: { tab: 'a', page: { id: 1 } } };
  const next = reuseEqual(last, { items: [{ id: 1, score: NaN }], view: { tab: 'b', page: { id: 1 } } });
  expect(next.items).toBe(last.items);
  expect(next.view.page).toBe(last.view.page);
  expect([last.view.tab, next.view.tab]).toEqual(['a', 'b']);
});
