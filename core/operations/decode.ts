// Decodes movement from a source's spikes.
import { z } from 'zod';
import { lengthsOf } from '../data/binning/bins.ts';
import { importChoices } from '../data/source/guesses.ts';
import { type Decoding, METHOD_LABELS } from '../decoding/result.ts';
import { decodeSpec } from '../decoding/spec.ts';
import { scalar, vector } from '../io/containers/npy.ts';
import { writeNpz } from '../io/containers/npz.ts';
import { id, job, operation, type Save, stagesTo } from './operation.ts';
import { fromSource } from './relink.ts';

const READING_SHARE = 0.2;

/** A source with the same units to test on. It is read with the same choices, but for the trials file. */
const testPath = z.string().optional();

/** The scores are of a column that does not vary or is missing, and the tuning of a direction never taken. */
export const MISSING_IN_DECODING =
  /^(truth|coverage|methods\.(r2|correlation|meanR2)|unitCurve\.meanR2|planes\.(momentum|spikes|blend)|tuning\.(mean|error))$/;

export const decode = operation({
  /** `path` is a source, or a folder that holds a file named for training and one named for testing. */
  schema: z.object({
    path: z.string(),
    testPath,
    spec: decodeSpec.prefault({}),
    choices: importChoices.default({}),
  }),
  computes: ['decoding', MISSING_IN_DECODING],
  async run({ path, testPath, spec, choices }, onProgress): Promise<Decoding> {
    const begin = stagesTo(onProgress);
    begin('Reading the source');
    const movement = await (await import('../decoding/read.ts')).readMovement(path, testPath, spec, choices);
    const result = (await import('../decoding/decode.ts')).decodeMovement(
      movement,
      spec.variant,
      (stage, done) => begin(stage, READING_SHARE + (1 - READING_SHARE) * done),
    );
    return { ...result, spec: { ...spec, kinematics: movement.kinematics }, choices };
  },
  job: job({
    /** `spikes` names the array of spikes, in an array source. */
    schema: z.object({ sourceId: id, spec: decodeSpec, spikes: importChoices.shape.spikes, testPath }),
    name: ({ spec }) => METHOD_LABELS[spec.variant],
    failure: 'The movement could not be decoded',
    async run({ sourceId, spec, spikes, testPath }, project, onProgress): Promise<Save> {
      const decoding = await fromSource(project, { sourceId, testPath }, onProgress, ({ path, choices }) =>
        decode.run({ path, testPath, spec, choices: { ...choices, ...(spikes && { spikes }) } }, onProgress),
      );
      return (into) => into.addDecoding(sourceId, decoding);
    },
  }),
});

/** Writes the test bins as an .npz file. */
export function writeDecoding(path: string, result: Decoding): void {
  const { times, dimensions, offsets, binSeconds } = result;
  const shape = [times.length, dimensions.length];
  writeNpz(path, {
    estimate: { data: result.estimate, shape },
    deviation: { data: result.deviation, shape },
    truth: { data: result.truth, shape },
    dimensions: vector(dimensions.map(({ name }) => name)),
    lengths: vector(lengthsOf(offsets)),
    ...(binSeconds === null
      ? { rows: vector(times) }
      : { times: vector(times), bin_seconds: scalar(binSeconds) }),
  });
}
