// Writes a fit's results to a file. The app and the command line both come here.
import { writeCsv } from '../../io/writers/csv.ts';
import { writeMat } from '../../io/writers/mat.ts';
import { type Write, writeWhole } from '../../io/writers/whole.ts';
import { writeNpz } from '../../io/containers/npz.ts';
import type { FitResults } from '../records.ts';
import type { ExportKind } from './export-kinds.ts';
import { fitArrays } from './fit-arrays.ts';
import { fitNwb } from './fit-nwb.ts';
import { binTable, stayTable, trialTable } from './fit-tables.ts';

export const WRITERS: Record<ExportKind, (results: FitResults) => Write | Promise<Write>> = {
  npz: (results) => (path) => writeNpz(path, fitArrays(results)),
  mat: (results) => (path) => writeMat(path, fitArrays(results)),
  bins: (results) => (path) => writeCsv(path, binTable(results)),
  stays: (results) => (path) => writeCsv(path, stayTable(results)),
  trials: (results) => (path) => writeCsv(path, trialTable(results)),
  nwb: async (results) => (await import('../../io/writers/nwb.ts')).nwbWriter(fitNwb(results)),
};

export const exportResults = async (kind: ExportKind, results: FitResults, path: string): Promise<void> =>
  writeWhole(path, await WRITERS[kind](results));
