// Writes a fit's results to a file. The app and the command line both come here.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { UserError } from '../../errors.ts';
import { writeCsv } from '../../io/writers/csv.ts';
import { writeMat } from '../../io/writers/mat.ts';
import { type Write, writeWhole } from '../../io/writers/whole.ts';
import { writeNpz } from '../../io/containers/npz.ts';
import type { ExportKind } from './export-kinds.ts';
import { fitArrays } from './fit-arrays.ts';
import { fitNwb } from './fit-nwb.ts';
import { binTable, type FitResults, stayTable, trialTable } from './fit-tables.ts';

const WRITERS: Record<ExportKind, (results: FitResults) => Write | Promise<Write>> = {
  npz: (results) => (path) => writeNpz(path, fitArrays(results)),
  mat: (results) => (path) => writeMat(path, fitArrays(results)),
  bins: (results) => (path) => writeCsv(path, binTable(results)),
  stays: (results) => (path) => writeCsv(path, stayTable(results)),
  trials: (results) => (path) => writeCsv(path, trialTable(results)),
  nwb: async (results) => (await import('../../io/writers/nwb.ts')).nwbWriter(fitNwb(results)),
};

/** The path with its links followed, whether or not its last parts, or its drive, exist. */
function realPath(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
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

export const exportResults = async (kind: ExportKind, results: FitResults, path: string): Promise<void> =>
  writeWhole(path, await WRITERS[kind](results));
