import type { Item } from '../../core/store/records.ts';

type Node = Pick<Item, 'id' | 'parent'>;

/** The ids of an item and of all that was made from it. `items` are oldest first, so parents come first. */
export function familyOf(items: Node[], id: number): Set<number> {
  const family = new Set<number>();
  for (const item of items) {
    if (item.id === id || (item.parent !== null && family.has(item.parent))) family.add(item.id);
  }
  return family;
}

interface Deletion {
  /** The item that the user chose. */
  id: number;
  hidden: Set<number>;
  /** The jobs that it stopped, and that run again if it is undone. */
  jobs: number[];
}

/** Deleted items, which are only hidden for as long as their project is open. */
export class Deletions {
  /** The latest is last. No item is in two. */
  #stack: Deletion[] = [];

  get isEmpty(): boolean {
    return this.#stack.length === 0;
  }

  hides(id: number | null): boolean {
    return id !== null && this.#stack.some(({ hidden }) => hidden.has(id));
  }

  add(items: Node[], id: number, jobs: number[]): void {
    const hidden = familyOf(this.visible(items), id);
    if (hidden.size > 0) this.#stack.push({ id, hidden, jobs });
  }

  /** Takes back the latest deletion. */
  undo(): Deletion | undefined {
    return this.#stack.pop();
  }

  /** Brings back one item, which the user has made again. What was made from it stays deleted. */
  revive(id: number): void {
    for (const { hidden } of this.#stack) hidden.delete(id);
    this.#stack = this.#stack.filter(({ hidden }) => hidden.size > 0);
  }

  /**
   * Those of a project's `items` that are not deleted. One that was added since, as by the command line, must
   * not be lost with its parent, so it revives all that it was made from.
   */
  visible<T extends Node>(items: T[]): T[] {
    for (const { id, parent } of items.toReversed()) {
      if (parent !== null && this.hides(parent) && !this.hides(id)) this.revive(parent);
    }
    return items.filter(({ id }) => !this.hides(id));
  }
}
