// Decodes movement from a source's spikes.
import { z } from 'zod';
import { importChoices } from '../data/source/guesses.ts';
import { decodeMovement } from '../decoding/decode.ts';
import { readMovement } from '../decoding/read.ts';
import type { Decoding } from '../decoding/result.ts';
import { decodeSpec } from '../decoding/spec.ts';
import { operation, stagesTo } from './operation.ts';

const READING_SHARE = 0.2;

/** The scores are of a column that does not vary or is missing, and the tuning of a direction never taken. */
export const MISSING_IN_DECODING =
  /^(truth|coverage|methods\.(r2|correlation|meanR2)|unitCurve\.meanR2|planes\.(momentum|spikes|blend)|tuning\.(mean|error))$/;

export const decode = operation({
  /** `path` is a source, or a folder that holds a file named for training and one named for testing. */
  schema: z.object({
    path: z.string(),
    /** A source with the same units to test on. It is read with the same choices, but for the trials file. */
    testPath: z.string().optional(),
    spec: decodeSpec.prefault({}),
    choices: importChoices.default({}),
  }),
  computes: ['decoding', MISSING_IN_DECODING],
  async run({ path, testPath, spec, choices }, onProgress): Promise<Decoding> {
    const begin = stagesTo(onProgress);
    begin('Reading the source');
    const movement = await readMovement(path, testPath, spec, choices);
    const result = decodeMovement(movement, spec.variant, (stage, done) =>
      begin(stage, READING_SHARE + (1 - READING_SHARE) * done),
    );
    return { ...result, spec: { ...spec, kinematics: movement.kinematics }, choices };
  },
});
