// Keeps the account of what a source's readers found, and holds them to the roles that the user gave.
import { basename } from 'node:path';
import type { InventoryItem, Role } from '../data/source/inventory.ts';
import { UserError } from '../errors.ts';
import { isNamed, listNames } from './names.ts';

/** A variable or column. The user may call it by its whole `name`, as `units.area`, or by its `field`, as `area`. */
export interface Named {
  name: string;
  field: string;
}

/** What is called by the last name of its path, with `/` between its parts. */
export const namedByPath = (path: string): Named => ({ name: path, field: path.split('/').at(-1) ?? '' });

/** A file in the source's own folder. */
export const fileNamed = (path: string): Named => namedByPath(basename(path));

const NO_ROLE = 'Neither its name nor its form gives it a role.';

export class Inventory {
  readonly #given: Map<string, Role>;
  readonly #items = new Map<string, InventoryItem & Named>();

  constructor(given: Record<string, Role> = {}) {
    this.#given = new Map(Object.entries(given));
  }

  /** The role that the user gave it, if any. */
  roleOf({ name, field }: Named): Role | undefined {
    return this.#given.get(name) ?? this.#given.get(field);
  }

  /** Whether the user gave it that role, or none. */
  allows(item: Named, role: Role): boolean {
    return (this.roleOf(item) ?? role) === role;
  }

  /** The items that the user gave a role. If there are none, those with no role whose fields fit `patterns`, in that order. */
  withRole<Item extends Named>(role: Role, items: Item[], ...patterns: RegExp[]): Item[] {
    const given = items.filter((item) => this.roleOf(item) === role);
    if (given.length > 0) return given;
    const free = items.filter((item) => !this.roleOf(item));
    return [...new Set(patterns.flatMap((pattern) => free.filter(({ field }) => isNamed(field, pattern))))];
  }

  #entry(item: Named): InventoryItem {
    const { name, field } = item;
    let entry = this.#items.get(name);
    if (!entry) {
      entry = { name, field, kind: 'variable', shape: [], role: 'unused', detail: NO_ROLE, chosen: false };
      this.#items.set(name, entry);
    }
    return entry;
  }

  /** Lists something that was found. It counts as unused until `use` is called. */
  found(item: Named, shape: number[], kind: InventoryItem['kind'] = 'variable'): void {
    Object.assign(this.#entry(item), { shape, kind });
  }

  use(items: Named | Named[], role: InventoryItem['role'], detail = ''): void {
    for (const item of [items].flat()) Object.assign(this.#entry(item), { role, detail });
  }

  /** Gives the reason, as a sentence, why something is unused. It changes nothing for one that is in use. */
  skip(items: Named | Named[], why: string): void {
    for (const item of [items].flat()) if (!this.isUsed(item)) this.#entry(item).detail = why;
  }

  skipFile(file: Named, why: string): void {
    this.found(file, [], 'file');
    this.skip(file, why);
  }

  isUsed({ name }: Named): boolean {
    return (this.#items.get(name)?.role ?? 'unused') !== 'unused';
  }

  has(name: string): boolean {
    return this.#items.has(name);
  }

  /** All that was found. Refuses a role of the user's that names nothing, or that no reader could give. */
  close(): InventoryItem[] {
    const entries = [...this.#items.values()];
    for (const [name, role] of this.#given) {
      const own = entries.filter((entry) => entry.name === name || entry.field === name);
      if (own.length === 0) {
        const names = listNames(entries.map((entry) => entry.name));
        throw new UserError(`The source has no "${name}" to take as ${role}. It has: ${names}.`);
      }
      if (
        role === 'unused'
          ? own.every((entry) => entry.role === role)
          : own.some((entry) => [role, 'read'].includes(entry.role))
      )
        continue;
      const [{ role: taken, detail }] = own;
      const why =
        taken !== 'unused'
          ? 'The source cannot be read without it where it is.'
          : detail === NO_ROLE
            ? 'Its shape or its values do not fit that role.'
            : detail;
      throw new UserError(`${name} cannot be ${role === 'unused' ? 'left out' : `taken as ${role}`}. ${why}`);
    }
    return entries.map(({ field, ...entry }) => {
      const given = this.roleOf({ name: entry.name, field });
      return {
        ...entry,
        chosen: given !== undefined,
        ...(given === 'unused' && { detail: 'You left it out.' }),
      };
    });
  }
}
