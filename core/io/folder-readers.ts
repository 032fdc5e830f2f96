// The kinds of folder that a sorter or an archive writes, in the order in which they are tried.
import { basename } from 'node:path';
import type { Session } from '../data/session/session.ts';
import { isAlfFileName } from './alf/folders.ts';
import { readAlf } from './alf/read.ts';
import type { Reading } from './reading.ts';
import { isKlustersFile, readKlusters } from './sorters/klusters.ts';
import { isPhyFile, readPhy } from './sorters/phy.ts';
import { isSpikeInterfaceFile, readSpikeInterface } from './sorters/spikeinterface.ts';
import { isSuite2pFile, readSuite2p } from './sorters/suite2p.ts';

export interface FolderReader {
  /** For people. */
  format: string;
  /** Whether a file is plainly part of such a folder, so that opening it means opening the folder. */
  owns: (path: string) => boolean;
  /** null where the folder holds no such session. */
  read: (folder: string, reading: Reading) => Promise<Session | null>;
}

export const FOLDER_READERS: FolderReader[] = [
  { format: 'ALF folder', owns: (path) => isAlfFileName(basename(path)), read: readAlf },
  { format: 'Kilosort or Phy folder', owns: isPhyFile, read: readPhy },
  { format: 'SpikeInterface folder', owns: isSpikeInterfaceFile, read: readSpikeInterface },
  { format: 'Klusters files', owns: isKlustersFile, read: readKlusters },
  { format: 'suite2p folder', owns: isSuite2pFile, read: readSuite2p },
];
