// A fit in a folder: its record, which is read back, and its exports, which are for the user.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fitKey } from '../analysis/compare/candidate.ts';
import type { ScoredFit } from '../analysis/compare/comparison.ts';
import type { Dataset } from '../data/dataset.ts';
import { splitOf } from '../data/splits/split.ts';
import { UserError } from '../errors.ts';
import { onDisk } from '../io/disk/files.ts';
import { jsonText, type Write } from '../io/writers/whole.ts';
import type { FitSpec } from '../ssm/spec.ts';
import { scoredFit, type StoredFit } from './derived.ts';
import { digestOf, encode } from './encoding.ts';
import { EXPORTS, type ExportKind } from './exports/export-kinds.ts';
import { likeness, manifestOf, writeResults } from './folder.ts';
import { cellName } from './names.ts';
import { distinctEnds, shareableChoices } from './paths.ts';
import { openRecords, type RecordReader, recordWriter } from './record-file.ts';
import { copyWithout, LEFT_OUT } from './record.ts';
import type { FitResults, LightValues } from './records.ts';
import { readExportedFit } from './released-fit.ts';
import { type FitStore, scoreDataset, THIS_VERSION } from './store.ts';
import { FIRST_RELEASE } from './versions.ts';

/** Where a sweep keeps a folder for each fit. */
export const FITS = 'fits';
export const FIT_RECORD = 'fit-record.zip';
const [SUMMARY, ARRAYS] = ['summary.json', 'fit.npz'];

const exportName = (kind: ExportKind): string => `fit${EXPORTS[kind].suffix}.${EXPORTS[kind].extension}`;

/** The files of a fit's folder that are for the user. */
export const fitFileNames = (kinds: ExportKind[]): string[] => [
  SUMMARY,
  'report.html',
  ...kinds.map(exportName),
];

/**
 * The record has the dataset without its bins, and borrows the posterior's large arrays from fit.npz.
 * @param source its path, for the command that the report gives
 */
export async function writeFitFolder(
  folder: string,
  results: FitResults,
  { kinds, source }: { kinds: ExportKind[]; source: string },
): Promise<void> {
  const [{ fitReport }, { shareableRepeat }, { fitSummary }, { WRITERS }, { largeArrays }] =
    await Promise.all([
      import('../views/report/report.ts'),
      import('../views/methods/repeat.ts'),
      import('./exports/summary.ts'),
      import('./exports/export.ts'),
      import('./exports/fit-arrays.ts'),
    ]);
  const { dataset, fit, analyses, origin, version, names } = results;
  const scores = origin ? null : scoreDataset(dataset, fit);
  const light = copyWithout({ ...dataset, choices: shareableChoices(dataset.choices) }, LEFT_OUT.dataset);
  const records = { fit: { fit, analyses, origin, version }, dataset: light, ...(scores && { scores }) };
  const repeat = shareableRepeat(results, source);
  const files: Record<string, string | Write> = {
    [SUMMARY]: jsonText(fitSummary(results, scores)),
    'report.html': fitReport(dataset, fit, analyses, { fittedTo: origin?.source, names, repeat, version }),
    [FIT_RECORD]: recordWriter(records, largeArrays(fit)),
  };
  for (const kind of new Set<ExportKind>(['npz', ...kinds]))
    files[exportName(kind)] = await WRITERS[kind](results);
  await writeResults(folder, files);
}

/** null for a folder that has no record, or whose summary another program has replaced since. */
export function fitRecords(folder: string): RecordReader | null {
  const [manifest, file] = [manifestOf(folder), join(folder, FIT_RECORD)];
  const isCurrent = existsSync(file) && likeness(join(folder, SUMMARY), manifest).every(Boolean);
  return isCurrent ? openRecords(file, join(folder, ARRAYS)) : null;
}

export function openFit(folder: string): StoredFit {
  const read = fitRecords(folder);
  if (!read) return readExportedFit(folder);
  const light = read<LightValues['fit']>('fit', LEFT_OUT.fit);
  return { ...light, dataset: read('dataset'), scores: light.origin ? null : read('scores') };
}

/** The version of Switchyard that wrote a fit in this folder. null if it holds no whole fit. */
function fitVersionIn(folder: string): string | null {
  const version = manifestOf(folder)?.files[ARRAYS]?.version ?? FIRST_RELEASE;
  return [ARRAYS, SUMMARY].every((name) => existsSync(join(folder, name))) ? version : null;
}

export const holdsFit = (folder: string): boolean => fitVersionIn(folder) !== null;

interface FolderOptions {
  kinds?: ExportKind[];
  source: string;
  /** Whether a fit that has only its exports is made again. They are enough to compare it, but not to put it in a project. */
  needsRecord?: boolean;
}

/** A folder for each fit. Its name ends in a digest of its dataset and settings, so no other is taken for it. */
export function folderStore(
  out: string,
  dataset: Dataset,
  { kinds = ['npz'], source, needsRecord }: FolderOptions,
): FitStore & { folderOf(spec: FitSpec): string } {
  const data = digestOf(encode(dataset));
  function folderOf(spec: FitSpec): string {
    const { model, states, latents, seed } = spec;
    const digest = digestOf(encode([data, fitKey(spec)])).slice(0, 12);
    const parts = [model, model !== 'lds' && `k${states}`, latents && `d${latents}`, `seed${seed}`];
    const folder = join(
      out,
      FITS,
      [...parts, `fold${splitOf(dataset).fold}`, digest].filter(Boolean).join('-'),
    );
    // Another version's fit stays where it is.
    return (fitVersionIn(folder) ?? THIS_VERSION) === THIS_VERSION ? folder : `${folder}-v${THIS_VERSION}`;
  }
  return {
    folderOf,
    has(spec) {
      const folder = folderOf(spec);
      const names = [...kinds.map(exportName), ...(needsRecord ? [FIT_RECORD] : [])];
      return holdsFit(folder) && names.every((name) => existsSync(join(folder, name)));
    },
    put: (results) => writeFitFolder(folderOf(results.fit.spec), results, { kinds, source }),
  };
}

function foldersIn(path: string): string[] {
  const named = onDisk('read', path, () => statSync(path)).isDirectory() ? path : dirname(path);
  if (named !== path && ![ARRAYS, SUMMARY].includes(basename(path)))
    throw new UserError(`${path} is a file. Give the folders that fit or sweep wrote.`);
  if (holdsFit(named)) return [named];
  const inside = existsSync(join(named, FITS)) ? join(named, FITS) : named;
  const found = onDisk('read', inside, () => readdirSync(inside))
    .sort()
    .map((name) => join(inside, name))
    .filter(holdsFit);
  if (found.length > 0) return found;
  throw new UserError(
    `${path} holds no fit. Give a folder that fit or sweep wrote, with its summary.json and fit.npz.`,
  );
}

/** The folder of each fit, once. A path may also hold such folders, as a sweep's does. */
export function findFits(paths: string[]): string[] {
  return [...new Map(paths.flatMap(foldersIn).map((folder) => [realpathSync(folder), folder])).values()];
}

export interface FolderFit extends ScoredFit, Pick<StoredFit['fit'], 'seconds' | 'warnings'> {
  path: string;
  /** Its path for a file that may be shared. */
  folder: string;
  simulated: boolean;
}

/**
 * Reads one fit at a time, and keeps what a ranking needs.
 * @param given the paths that the folders were found by. Of one that starts at the root, only its end is named.
 */
export function scoreFolders(folders: string[], given: string[]): FolderFit[] {
  const roots = [
    ...new Set(given.map((path) => resolve(statSync(path).isDirectory() ? path : dirname(path)))),
  ];
  const ends = distinctEnds(roots, 1);
  return folders.map((path, id) => {
    const stored = openFit(path);
    const { spec, seconds, warnings } = stored.fit;
    const root = roots.findIndex((start) => (resolve(path) + sep).startsWith(start + sep));
    const folder = isAbsolute(path) ? join(ends[root], relative(roots[root], path)) : path;
    const scored = scoredFit(stored, id, `${cellName(spec)} (${folder})`);
    return {
      ...scored,
      path,
      folder,
      seconds,
      warnings: [...new Set([...stored.dataset.warnings, ...warnings])],
      simulated: stored.dataset.simulated,
    };
  });
}
