// Reads back the folders that `fit` and `sweep` wrote.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { analyseStates } from '../analysis/analyse.ts';
import type { ScoredFit } from '../analysis/compare/comparison.ts';
import type { Side } from '../analysis/compare/fit-pair.ts';
import type { Timeline } from '../data/dataset.ts';
import { UserError } from '../errors.ts';
import { readVector } from '../io/layouts/arrays.ts';
import { onDisk } from '../io/disk/files.ts';
import { type Npz, openNpz } from '../io/containers/npz.ts';
import { readSavedFit } from '../store/saved-fit.ts';
import { cellName } from '../operations/sweep-spec.ts';
import { readStates } from './states-file.ts';
import { countParameters } from '../ssm/model.ts';

/** Where a sweep keeps a folder for each fit. */
export const FITS = 'fits';

const numbers = z.array(z.number());
const heldOutData = z.object({
  digest: z.string(),
  lineage: z.string(),
  fold: z.int(),
  source: z.string(),
  holdout: z.number(),
  inputs: z.string(),
  recipe: z.record(z.string(), z.string()),
  trials: numbers,
  bins: numbers,
  baselines: z.array(z.object({ name: z.string(), perTrial: numbers })),
});

/** What a comparison needs of a summary.json. */
const fitSummary = z
  .object({
    fittedTo: z.string().optional(),
    simulated: z.boolean(),
    seconds: z.number(),
    warnings: z.array(z.string()),
    // JSON has null for a number that is not finite.
    heldOut: z
      .object({
        perTrial: z.array(
          z
            .number()
            .nullable()
            .transform((score) => score ?? NaN),
        ),
        data: heldOutData.optional(),
      })
      .nullable(),
  })
  .refine(
    ({ fittedTo, heldOut }) =>
      !heldOut || fittedTo || heldOut.data?.trials.length === heldOut.perTrial.length,
  );

export interface FitFolder extends ScoredFit {
  folder: string;
  simulated: boolean;
  seconds: number;
  warnings: string[];
}

/** summary.json is written last, so a fit that was cut short has none. */
export const isWhole = (folder: string): boolean =>
  ['fit.npz', 'summary.json'].every((name) => existsSync(join(folder, name)));

function foldersIn(path: string): string[] {
  const named = onDisk('read', path, () => statSync(path)).isDirectory() ? path : dirname(path);
  if (named !== path && !['fit.npz', 'summary.json'].includes(basename(path)))
    throw new UserError(`${path} is a file. Give the folders that fit or sweep wrote.`);
  if (isWhole(named)) return [named];
  const inside = existsSync(join(named, FITS)) ? join(named, FITS) : named;
  const found = onDisk('read', inside, () => readdirSync(inside))
    .sort()
    .map((name) => join(inside, name))
    .filter(isWhole);
  if (found.length > 0) return found;
  throw new UserError(
    `${path} holds no fit. Give a folder that fit or sweep wrote, with its summary.json and fit.npz.`,
  );
}

/** The folder of each fit, once. A path may also hold such folders, as a sweep's does. */
export function findFits(paths: string[]): string[] {
  return [...new Map(paths.flatMap(foldersIn).map((folder) => [realpathSync(folder), folder])).values()];
}

const arraysIn = (folder: string): Npz => openNpz(join(folder, 'fit.npz'));

function readSummary(file: string): z.infer<typeof fitSummary> {
  const text = onDisk('read', file, () => readFileSync(file, 'utf8'));
  try {
    return fitSummary.parse(JSON.parse(text));
  } catch {
    throw new UserError(
      `${file} does not say what its score is of: it was changed, or an earlier Switchyard wrote it. Delete its folder, and fit it again.`,
    );
  }
}

export function readFit(folder: string, id: number): FitFolder {
  const { fittedTo, heldOut, ...summary } = readSummary(join(folder, 'summary.json'));
  const npz = arraysIn(folder);
  const { spec, model } = readSavedFit(npz);
  return {
    ...summary,
    id,
    folder,
    name: `${cellName(spec)} (${folder})`,
    spec,
    states: model.K,
    latents: model.D,
    parameters: countParameters(model),
    z: Uint8Array.from(readVector(npz, 'z')),
    perTrial: heldOut?.perTrial ?? [],
    data: heldOut?.data ?? null,
    applied: fittedTo !== undefined,
  };
}

export function readSide(
  { folder, spec, z, perTrial }: FitFolder,
  name: string,
): Side & { timeline: Timeline } {
  const npz = arraysIn(folder);
  const { timeline, states, seed } = readStates(npz);
  const inputs = npz.names.includes('input_names')
    ? { names: Array.from<unknown>(npz.read('input_names').data).map(String) }
    : null;
  const analyses = analyseStates(timeline, states, seed);
  return {
    name,
    z: Int32Array.from(z),
    analyses,
    emissions: spec.emissions,
    perTrial,
    timeline: Object.assign(timeline, { inputs }),
  };
}
