import { existsSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { app, type BrowserWindow, dialog, type FileFilter, type OpenDialogOptions } from 'electron';
import { UserError } from '../core/errors.ts';
import { EXPORTS } from '../core/jobs/export-kinds.ts';
import { describeFailure } from './failure.ts';

export const NPZ = { name: EXPORTS.npz.label, extensions: [EXPORTS.npz.extension] };

let lastSaveFolder: string | undefined;

/** null if the user cancels. A file is at the path only if the user agreed to replace it. */
export async function askSavePath(
  window: BrowserWindow,
  title: string,
  name: string,
  filter: FileFilter,
): Promise<string | null> {
  const [extension] = filter.extensions;
  const fileName = `${name.replace(/[\\/:*?"<>|\p{Cc}]+/gu, '-').slice(0, 120)}.${extension}`;
  const { canceled, filePath } = await dialog.showSaveDialog(window, {
    title,
    defaultPath: join(lastSaveFolder ?? app.getPath('documents'), fileName),
    filters: [filter],
    properties: ['createDirectory', 'showOverwriteConfirmation'],
  });
  if (canceled) return null;
  lastSaveFolder = dirname(filePath);
  if (extname(filePath).toLowerCase() === `.${extension}`) return filePath;
  // Linux's dialog adds no ending, so it has not asked about the file that has one.
  const completed = `${filePath}.${extension}`;
  if (!existsSync(completed)) return completed;
  throw new UserError(`${completed} already exists. To replace it, choose it by its full name.`);
}

const ALL_FILES = { name: 'All files', extensions: ['*'] };

const RECORDINGS = [
  { name: 'Recordings', extensions: ['nwb', 'mat', 'npz', 'npy', 'csv', 'tsv', 'pqt', 'parquet'] },
  ALL_FILES,
];

const OPEN_DIALOGS = {
  folder: { title: 'Open a session folder', properties: ['openDirectory'] },
  file: { title: 'Open a recording', properties: ['openFile'], filters: RECORDINGS },
  test: { title: 'Choose the recording to test on', properties: ['openFile'], filters: RECORDINGS },
  trials: {
    title: 'Choose the table of trials',
    properties: ['openFile'],
    filters: [{ name: 'Tables', extensions: ['csv', 'tsv', 'pqt', 'parquet', 'mat', 'npz'] }, ALL_FILES],
  },
} satisfies Record<string, OpenDialogOptions>;

/** null if the user cancels. Only macOS has a dialog that takes files and folders alike. */
export async function askOpenPath(
  window: BrowserWindow,
  kind: keyof typeof OPEN_DIALOGS,
  defaultPath?: string,
): Promise<string | null> {
  const { filePaths } = await dialog.showOpenDialog(window, { ...OPEN_DIALOGS[kind], defaultPath });
  return filePaths[0] ?? null;
}

export function showFailure(window: BrowserWindow, error: unknown): void {
  void dialog.showMessageBox(window, { type: 'error', message: describeFailure(error) });
}
