// The kinds of folder that a sorter or an archive writes, in the order in which they are tried.
import { basename, dirname } from 'node:path';
import type { Session } from '../data/session.ts';
import { isAlfFileName } from './alf/folders.ts';
import { readAlf } from './alf/read.ts';
import { isPhyFolder, readPhy } from './phy.ts';
import type { Reading } from './reading.ts';

export interface FolderReader {
  /** For people. */
  format: string;
  /** Whether a file is plainly part of such a folder, so that opening it means opening the folder. */
  owns: (path: string) => boolean;
  /** null where the folder holds no such session. */
  read: (folder: string, reading: Reading) => Promise<Session | null>;
}

const PHY_FILE = /^(params\.py|spike_\w+\.npy|cluster_\w+\.[ct]sv)$/;

export const FOLDER_READERS: FolderReader[] = [
  { format: 'ALF folder', owns: (path) => isAlfFileName(basename(path)), read: readAlf },
  {
    format: 'Kilosort or Phy folder',
    owns: (path) => PHY_FILE.test(basename(path)) && isPhyFolder(dirname(path)),
    read: readPhy,
  },
];
