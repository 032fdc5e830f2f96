// ALF's names and folders: [#revision#/][_namespace_]object.attribute[_timescale][.extra].extension
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { UserError } from '../../errors.ts';

export interface AlfFile {
  path: string;
  /** '' outside a revision folder, which sorts first. */
  revision: string;
  namespace: string;
  object: string;
  /** With its timescale, if it has one. */
  attribute: string;
  /** What sets it apart from the attribute's other pieces. */
  piece: string;
  extension: string;
}

/** The sorting to read for one probe. */
export interface Sorting {
  probe: string | null;
  folder: string;
  /** The probe's other sortings. */
  others: string[];
}

export interface SessionFolders {
  /** The folder that the probes are in: usually `alf`. */
  root: string;
  sortings: Sorting[];
}

const FILE_NAME = /^(?:_([a-z\d]+)_)?([a-z\d]+)\.(\w+)((?:\.[\w-]+)*)\.(npy|pqt|parquet|csv|tsv)$/i;
const UUID = /\.[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
const REVISION = /^#(.+)#$/;
const SORTERS = ['iblsorter', 'pykilosort'];
const MAX_DEPTH = 9;
const MAX_FOLDERS = 20_000;
const MAX_LISTED = 20;

/** A folder that cannot be listed, such as a disk's lost+found, holds nothing for us. */
function list(folder: string): { files: string[]; folders: string[] } {
  const listing = { files: [] as string[], folders: [] as string[] };
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.name.startsWith('.') || (entry.isSymbolicLink() && !existsSync(path))) continue;
      const isFolder = (entry.isSymbolicLink() ? statSync(path) : entry).isDirectory();
      listing[isFolder ? 'folders' : 'files'].push(entry.name);
    }
  } catch (error) {
    if (!['EACCES', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
  return { files: listing.files.sort(), folders: listing.folders.sort() };
}

export function isAlfFileName(name: string): boolean {
  return FILE_NAME.test(name);
}

/** The files of one collection, in all its revisions. An empty file counts as absent. */
export function collectionFiles(folder: string): AlfFile[] {
  const revisions = list(folder).folders.filter((name) => REVISION.test(name));
  return ['', ...revisions].flatMap((revision) =>
    list(join(folder, revision)).files.flatMap((name) => {
      const parts = FILE_NAME.exec(name);
      const path = join(folder, revision, name);
      if (!parts || statSync(path).size === 0) return [];
      const [, namespace = '', object, attribute, extra, extension] = parts;
      const piece = extra.replace(UUID, '');
      return [{ path, revision: revision.slice(1, -1), namespace, object, attribute, piece, extension }];
    }),
  );
}

const holds = (folder: string, ...objects: string[]): boolean =>
  collectionFiles(folder).some(({ object }) => objects.includes(object));

/** The collections with trials: the root itself, or else one folder a task. */
export function trialFolders(root: string): string[] {
  const tasks = list(root).folders.filter((name) => /^task_\d+$/.test(name));
  return [root, ...tasks.map((name) => join(root, name))].filter((folder) => holds(folder, 'trials'));
}

function spikeFolders(top: string): string[] {
  const found: string[] = [];
  const queue = [{ folder: top, depth: 0 }];
  for (const { folder, depth } of queue) {
    if (holds(folder, 'spikes', 'passingSpikes')) found.push(folder);
    if (depth === MAX_DEPTH) continue;
    for (const name of list(folder).folders) {
      if (!REVISION.test(name)) queue.push({ folder: join(folder, name), depth: depth + 1 });
    }
    if (queue.length > MAX_FOLDERS) {
      throw new UserError(`${top} holds over ${MAX_FOLDERS} folders. Open the folder of one session.`);
    }
  }
  return found;
}

/** Spikes lie in a session's root, in a probe's folder there, or in a sorter's folder in that. */
function rootOf(folder: string): string {
  if (trialFolders(folder).length > 0) return folder;
  const probe = [folder, dirname(folder)].find((path) => /^(probe|imec)/i.test(basename(path)));
  if (probe) return dirname(probe);
  const above = [dirname(folder), dirname(dirname(folder))];
  return above.find((path) => basename(path) === 'alf' && trialFolders(path).length > 0) ?? folder;
}

function chooseSortings(root: string, folders: string[]): Sorting[] {
  const probeOf = (folder: string): string | null => {
    const [first] = relative(root, folder).split(sep);
    return first === '' || SORTERS.includes(first) ? null : first;
  };
  const rank = (folder: string): number => {
    const known = SORTERS.indexOf(basename(folder));
    return known >= 0 ? known : SORTERS.length + folder.length;
  };
  const probes = [...new Set(folders.map(probeOf))].sort();
  // Spikes in the root, beside probes' folders, would be the same spikes over again.
  return probes
    .filter((probe) => probe !== null || probes.length === 1)
    .map((probe) => {
      const own = folders.filter((folder) => probeOf(folder) === probe);
      const [folder, ...others] = own.sort((a, b) => rank(a) - rank(b));
      return { probe, folder, others };
    });
}

/**
 * Finds the one session at, under or around a folder. Inside a session, only the spikes under the folder
 * are taken. null where there are none.
 */
export function findSession(path: string): SessionFolders | null {
  const folders = spikeFolders(REVISION.test(basename(path)) ? dirname(path) : path);
  const roots = [...new Set(folders.map(rootOf))].sort();
  if (roots.length > 1) {
    const lines = roots.slice(0, MAX_LISTED).map((root) => `\n  ${sessionFolder(root)}`);
    const more = roots.length > MAX_LISTED ? `\n  and ${roots.length - MAX_LISTED} more` : '';
    throw new UserError(`${path} holds ${roots.length} sessions. Open one of them:${lines.join('')}${more}`);
  }
  return roots.length === 0 ? null : { root: roots[0], sortings: chooseSortings(roots[0], folders) };
}

function sessionFolder(root: string): string {
  return basename(root) === 'alf' ? dirname(root) : root;
}

/** "subject date number" where the path has them, or else the name of the session's folder. */
export function sessionName(root: string): string {
  const parts = sessionFolder(root).split(sep).slice(-3);
  return /^\d{4}-\d\d-\d\d$/.test(parts[1]) ? parts.join(' ') : parts[parts.length - 1];
}
