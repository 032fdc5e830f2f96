// Reads a fit from its exports, summary.json and fit.npz, which is all that a folder of version 0.1.0 has.
import { join } from 'node:path';
import { z } from 'zod';
import { analyseStates } from '../analysis/analyse.ts';
import { heldOutSchema } from '../analysis/compare/held-out.ts';
import { UserError } from '../errors.ts';
import { openNpz } from '../io/containers/npz.ts';
import { readBytes } from '../io/disk/files.ts';
import { readVector } from '../io/layouts/arrays.ts';
import type { StoredFit } from './derived.ts';
import { readEvidence } from './evidence-form.ts';
import { readStates } from './exports/states-file.ts';
import { SavedArrays } from './saved-arrays.ts';
import { readSavedFit } from './saved-fit.ts';
import { FIRST_RELEASE } from './versions.ts';

/** JSON has null for a number that is not finite. */
const score = z
  .number()
  .nullable()
  .transform((value) => value ?? NaN);

const fitSummary = z
  .object({
    version: z.string().default(FIRST_RELEASE),
    fittedTo: z.string().optional(),
    simulated: z.boolean(),
    activeStates: z.int(),
    seconds: z.number(),
    warnings: z.array(z.string()),
    heldOut: z
      .object({
        logLikelihood: score,
        bins: z.int(),
        perTrial: z.array(score),
        data: heldOutSchema.optional(),
      })
      .nullable(),
  })
  .refine(
    ({ fittedTo, heldOut }) =>
      !heldOut || fittedTo || heldOut.data?.trials.length === heldOut.perTrial.length,
  );

function readSummary(file: string): z.infer<typeof fitSummary> {
  const text = String(readBytes(file));
  try {
    return fitSummary.parse(JSON.parse(text));
  } catch {
    throw new UserError(
      `${file} does not say what its score is of: it was changed, or an earlier Switchyard wrote it. Delete its folder, and fit it again.`,
    );
  }
}

export function readExportedFit(folder: string): StoredFit {
  const { version, fittedTo, simulated, heldOut, ...outcome } = readSummary(join(folder, 'summary.json'));
  const npz = openNpz(join(folder, 'fit.npz'));
  const { spec, model, source, learned, inputs, frame } = readSavedFit(npz);
  const { timeline, states, seed, verdict } = readStates(npz);
  const data = heldOut?.data;
  return {
    version,
    origin: fittedTo === undefined ? undefined : { source, learned, verdict },
    fit: {
      ...outcome,
      spec,
      model,
      evidence: readEvidence(new SavedArrays(npz)),
      posterior: { z: Int32Array.from(readVector(npz, 'z')) },
      heldOut: heldOut && { ...heldOut, perTrial: Float64Array.from(heldOut.perTrial), coSmoothing: null },
    },
    // They take a while, and a ranking needs none.
    get analyses() {
      return analyseStates(timeline, states, seed, verdict);
    },
    dataset: { ...timeline, simulated, inputs, recipe: frame?.recipe ?? null, warnings: [] },
    scores: data ? { digest: data.digest, lineage: data.lineage, fold: data.fold, heldOut: data } : null,
  };
}
