// Tells what a path is, and reads it. A new layout is one more entry in READERS.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import type { ArraySource } from '../data/array-source.ts';
import type { Guess, ImportChoices } from '../data/guesses.ts';
import type { Session } from '../data/session.ts';
import { UserError } from '../errors.ts';
import { isAlfFileName } from './alf/folders.ts';
import { readAlf } from './alf/read.ts';
import { readArraySource } from './arrays.ts';
import { onDisk } from './files.ts';
import { type Npz, openNpz } from './npz.ts';

export type Source = Found & { guesses: Guess[] };

type Found =
  | { kind: 'session'; format: string; session: Session }
  | { kind: 'arrays'; format: string; arrays: ArraySource; npz: Npz };

/** Gives null for a path that is not of its layout. */
type Reader = (path: string, isFolder: boolean) => Promise<Found | null>;

const READERS: Reader[] = [
  async (path, isFolder) => {
    if (!isFolder && !isAlfFileName(basename(path))) return null;
    const session = await readAlf(isFolder ? path : dirname(path));
    return session && { kind: 'session', format: 'ALF folder', session };
  },
  async (path, isFolder) => {
    if (isFolder || !['.npz', ''].includes(extname(path).toLowerCase())) return null;
    const npz = openNpz(path);
    return { kind: 'arrays', format: 'NumPy arrays', arrays: readArraySource(npz), npz };
  },
];

const UNREAD_FILES: Record<string, string> = {
  '.nwb': 'an NWB file',
  '.mat': 'a MATLAB file',
  '.csv': 'a lone table',
  '.tsv': 'a lone table',
  '.pqt': 'a lone table',
  '.npy': 'a lone array',
};

function describeUnread(path: string, isFolder: boolean): string {
  if (!isFolder)
    return `is ${UNREAD_FILES[extname(path).toLowerCase()] ?? 'a kind of file'} that cannot be opened`;
  if (existsSync(join(path, 'spike_times.npy'))) return 'is a Kilosort or Phy folder, which cannot be opened';
  return 'is not a session: no spikes.times.npy was found in it or under it';
}

/** Only ever reads. */
export async function readSource(path: string, _choices: ImportChoices = {}): Promise<Source> {
  const isFolder = onDisk('read', path, () => statSync(path)).isDirectory();
  for (const reader of READERS) {
    const source = await reader(resolve(path), isFolder);
    if (source) return { ...source, guesses: [] };
  }
  throw new UserError(
    `${path} ${describeUnread(path, isFolder)}. Switchyard reads an ALF session folder, as the IBL's ONE downloads it (with spikes.times.npy and spikes.clusters.npy), or an .npz file with an array y of [bins, channels].`,
  );
}
