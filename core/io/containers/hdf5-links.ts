// HDF5's soft and external links. They are followed here, a name at a time, as the library fails on a chain
// that leads nowhere, and neither names nor counts the other files that it opens.
import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, win32 } from 'node:path';
import { Dataset, File, Group } from 'h5wasm/node';
import { UserError } from '../../errors.ts';
import { type Budget, statOf, unpackingBudget } from '../disk/files.ts';
import { sniff } from './sniff.ts';

export type Node = Dataset | Group;

/** The HDF5 library's own limit on the links in one path. */
const MAX_LINKS = 16;
const MAX_FILES = 64;

/** The open files, by the library's id. */
const OPEN = new Map<bigint, OpenFile>();

export class BrokenLink {
  /** A sentence that starts with "It". */
  readonly reason: string;

  constructor(clause: string) {
    this.reason = `It is a link ${clause}.`;
  }
}

export class OpenFile {
  readonly path: string;
  readonly root: File;
  readonly spend: Budget;
  /** The file that the user opened and those that it links to, by their real paths. */
  readonly #family: Map<string, OpenFile>;
  readonly #names = new Map<string, Set<string>>();

  constructor(path: string, family = new Map<string, OpenFile>()) {
    this.path = path;
    this.spend = unpackingBudget(path);
    this.root = new File(path, 'r');
    this.#family = family.set(realpathSync(path), this);
    OPEN.set(this.root.file_id, this);
  }

  has(group: Group, name: string): boolean {
    const names = this.#names.get(group.path) ?? new Set(group.keys());
    this.#names.set(group.path, names);
    return names.has(name);
  }

  /** The root of a file that this one links to: where the link says, or else beside this file. */
  linked(filename: string): Group | BrokenLink {
    const [folder, name] = [dirname(this.path), win32.basename(filename)];
    const path = [resolve(folder, filename), join(folder, name)].find((place) => statOf(place)?.isFile());
    if (path === undefined) return new BrokenLink(`into ${name}, which is not beside ${basename(this.path)}`);
    const known = this.#family.get(realpathSync(path));
    if (known) return known.root;
    if (this.#family.size > MAX_FILES)
      return new BrokenLink(`into ${name}, and at most ${MAX_FILES} linked files are opened`);
    try {
      if (/hdf5|mat73/.test(sniff(path))) return new OpenFile(path, this.#family).root;
    } catch (error) {
      if (!(error instanceof UserError || /HDF5/.test(String(error)))) throw error;
    }
    return new BrokenLink(`into ${name}, which cannot be read as HDF5`);
  }

  /** The name of the file that the user opened. */
  get opened(): string {
    return basename([...this.#family.values()][0].path);
  }

  /** Closes the linked files too. */
  close(): void {
    for (const { root } of this.#family.values()) {
      OPEN.delete(root.file_id);
      root.close();
    }
  }
}

export function fileOf({ file_id }: Node): OpenFile {
  const file = OPEN.get(file_id);
  if (!file) throw new Error('The HDF5 file is closed.');
  return file;
}

/** What a path leads to, under its own path in its own file. undefined where there is no such name. */
export function follow(parent: Group, path: string): Node | BrokenLink | undefined {
  let links = 0;
  const descend = (top: Group, way: string): Node | BrokenLink | undefined => {
    let at: Node | BrokenLink | undefined = way.startsWith('/') ? top.root : top;
    for (const name of way.split('/').filter((part) => part !== '' && part !== '.')) {
      if (!(at instanceof Group)) return at instanceof BrokenLink ? at : undefined;
      at = step(at, name);
    }
    return at;
  };
  const step = (group: Group, name: string): Node | BrokenLink | undefined => {
    const file = fileOf(group);
    if (!file.has(group, name)) return undefined;
    const own = `${group.path === '/' ? '' : group.path}/${name}`;
    const external = group.get_external_link(own);
    const target: string | null = external.obj_path ?? group.get_link(own);
    if (target === null) {
      const found = group.get(own);
      return found instanceof Dataset || found instanceof Group ? found : undefined;
    }
    if (++links > MAX_LINKS) return new BrokenLink('in a chain that does not end');
    const top = external.filename ? file.linked(external.filename) : group;
    if (top instanceof BrokenLink) return top;
    return descend(top, target) ?? new BrokenLink(`to ${target}, which ${basename(fileOf(top).path)} lacks`);
  };
  return descend(parent, path);
}
