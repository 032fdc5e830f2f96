// Writes a fit's results to a file. The app and the command line both come here.
import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { UserError } from '../errors.ts';
import { writeCsv } from '../formats/export/csv.ts';
import { writeMat } from '../formats/export/mat.ts';
import { onDisk } from '../formats/files.ts';
import { writeNpz } from '../formats/npz.ts';
import type { ExportKind } from './export-kinds.ts';
import { fitArrays } from './fit-arrays.ts';
import { fitNwb } from './fit-nwb.ts';
import { binTable, type FitResults, stayTable, trialTable } from './fit-tables.ts';

const WRITERS: Record<ExportKind, (path: string, results: FitResults) => void | Promise<void>> = {
  npz: (path, results) => writeNpz(path, fitArrays(results)),
  mat: (path, results) => writeMat(path, fitArrays(results)),
  bins: (path, results) => writeCsv(path, binTable(results)),
  stays: (path, results) => writeCsv(path, stayTable(results)),
  trials: (path, results) => writeCsv(path, trialTable(results)),
  nwb: async (path, results) => (await import('../formats/export/nwb.ts')).writeNwb(path, fitNwb(results)),
};

/** The path with its links followed, whether or not its last parts exist yet. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

/** @param sources the source, and its trials file if it was given one */
export function refuseWritingInto(sources: (string | undefined)[], paths: string[]): void {
  for (const source of sources.filter((path) => path !== undefined)) {
    const inside = realPath(resolve(source)) + sep;
    const clash = paths.find((path) => (realPath(resolve(path)) + sep).startsWith(inside));
    if (clash === undefined) continue;
    throw new UserError(
      `Writing ${clash} would change the source, which is only ever read. Choose a place outside ${source}.`,
    );
  }
}

/** A file already at `path` is replaced only once the new one is whole. */
export async function writeWhole(
  path: string,
  write: (partial: string) => void | Promise<void>,
): Promise<void> {
  const partial = join(dirname(path), `.${randomUUID()}.partial`);
  onDisk('write', path, () => writeFileSync(partial, ''));
  try {
    await onDisk('write', path, () => write(partial));
    onDisk('write', path, () => renameSync(partial, path));
  } finally {
    rmSync(partial, { force: true });
  }
}

export const exportResults = (kind: ExportKind, results: FitResults, path: string): Promise<void> =>
  writeWhole(path, (partial) => WRITERS[kind](partial, results));
