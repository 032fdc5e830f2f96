// Tells a file's container from its first bytes, and says what is wrong with one that is not read.
import { basename, extname } from 'node:path';
import { UserError } from '../../errors.ts';
import { damaged, readRange } from '../disk/files.ts';

export type Container = 'npy' | 'npz' | 'mat5' | 'mat73' | 'hdf5' | 'parquet' | 'xlsx' | 'text';

const NAMES: Record<Container, [description: string, extensions: string[]]> = {
  npy: ['a NumPy .npy array', ['.npy']],
  npz: ['a zip archive, as an .npz file is', ['.npz']],
  mat5: ['a MAT-file', ['.mat']],
  mat73: ['a MAT-file', ['.mat']],
  hdf5: ['an HDF5 file, as an NWB file is', ['.nwb', '.h5', '.hdf5']],
  parquet: ['a Parquet table', ['.pqt', '.parquet']],
  xlsx: ['an Excel workbook', ['.xlsx']],
  text: ['text', ['.csv', '.tsv', '.txt', '.json']],
};

/** Whether a file's name promises many arrays, which may be a whole session. */
export const isNamedWhole = (path: string): boolean =>
  namedContainers(path).some((kind) => ['hdf5', 'npz', 'mat5'].includes(kind));

/** Whether a table's kind gives way to a CSV, Parquet, MAT or NumPy file that is named alike. */
export const isLessUsual = (path: string): boolean => /\.(xlsx|json|h5|hdf5)$/i.test(path);

const HDF5 = '\x89HDF\r\n\x1a\n';
const FORMATS =
  'NWB, HDF5, MAT, npz, npy, CSV, text, Excel, JSON and Parquet files, and the folders of ALF, Kilosort, Phy, Klusters, SpikeInterface and suite2p';

/** The containers that a file's name promises. */
export function namedContainers(path: string): Container[] {
  const extension = extname(path).toLowerCase();
  return (Object.keys(NAMES) as Container[]).filter((container) => NAMES[container][1].includes(extension));
}

function containerOf(head: string, extension: string): Container | null {
  if (head.startsWith('\x93NUMPY')) return 'npy';
  if (/^PK[^\x20-\x7e]{2}/.test(head)) return extension === '.xlsx' ? 'xlsx' : 'npz';
  if (head.startsWith('PAR1')) return 'parquet';
  if (['\0\x01IM', '\x01\0MI'].includes(head.slice(124, 128))) return 'mat5';
  if (head.startsWith('MATLAB 7.3')) return 'mat73';
  if ([0, 512, 1024, 2048].some((at) => head.startsWith(HDF5, at))) return 'hdf5';
  return head.includes('\0') ? null : 'text';
}

/** Files that people mistake for data that can be read. */
function knownProblem(head: string, extension: string): string | null {
  if (head === '') return 'is empty. Download or save it again';
  if ((head[0] === '\x80' && head.charCodeAt(1) <= 5) || /^\.(pkl|pickle)$/.test(extension)) {
    return 'is a Python pickle, which is never loaded, as it can run code. Save plain arrays with numpy.savez';
  }
  if (head.startsWith('\x1f\x8b') || extension === '.zip') return 'is a compressed archive. Unpack it first';
  if (/^\.(xls|ods)$/.test(extension))
    return 'is a kind of spreadsheet that is not read. Save it as .xlsx or "CSV UTF-8"';
  if (head.startsWith('version https://git-lfs'))
    return 'is a Git LFS pointer. Fetch the file itself with "git lfs pull"';
  if (/^\s*<(!doctype|html|\?xml)/i.test(head))
    return 'is a web page, as a failed download leaves. Download it again';
  if (/^(\xff\xfe|\xfe\xff)/.test(head)) return 'is not UTF-8 text. Save it as "CSV UTF-8"';
  return null;
}

export function sniff(path: string): Container {
  const [file, extension] = [basename(path), extname(path).toLowerCase()];
  const head = readRange(path, 0, 2056).toString('latin1');
  const problem = knownProblem(head, extension);
  if (problem) throw new UserError(`${file} ${problem}.`);
  const [found, named] = [containerOf(head, extension), namedContainers(path)];
  if (found && (named.includes(found) || (named.length === 0 && found !== 'text'))) return found;
  if (named.length === 0)
    throw new UserError(`${file} is a kind of file that is not read. Switchyard reads ${FORMATS}.`);
  if (found && found !== 'text') {
    const [description, [usual]] = NAMES[found];
    throw new UserError(
      `${file} is named ${extension}, but is ${description}. Rename it to end in ${usual}.`,
    );
  }
  if (extension === '.mat') {
    throw new UserError(
      `${file} is not a MAT-file of version 5 or later, or is cut short. Save it again with -v7.`,
    );
  }
  throw damaged(file, `is not ${NAMES[named[0]][0]}`);
}

export const notASource = (folder: string): UserError =>
  new UserError(
    `${folder} is not a session: no spikes were found in it or under it. Switchyard reads ${FORMATS}.`,
  );
