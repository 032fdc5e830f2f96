// Decodes movement from a source's spikes. The app and the command line both come here.
import { lengthsOf } from '../data/binning/bins.ts';
import type { ImportChoices } from '../data/source/guesses.ts';
import { decodeMovement } from '../decoding/decode.ts';
import { readMovement } from '../decoding/read.ts';
import type { Decoding } from '../decoding/result.ts';
import type { DecodeSpec } from '../decoding/spec.ts';
import { scalar, vector } from '../io/containers/npy.ts';
import { writeNpz } from '../io/containers/npz.ts';
import type { FitProgress } from '../ssm/result.ts';
import { stagesTo } from './jobs.ts';

export interface DecodeRequest {
  /** A source, or a folder that holds a file named for training and one named for testing. */
  path: string;
  /** A source with the same units to test on. It is read with the same choices, but for the trials file. */
  testPath?: string;
  spec: DecodeSpec;
  choices?: ImportChoices;
}

const READING_SHARE = 0.2;

/** Rejects with a `UserError` where the input or the settings are at fault. */
export async function decodeSource(
  { path, testPath, spec, choices = {} }: DecodeRequest,
  onProgress: (progress: FitProgress) => void = () => {},
): Promise<Decoding> {
  const begin = stagesTo(onProgress);
  begin('Reading the source', 0);
  const movement = await readMovement(path, testPath, spec, choices);
  const result = decodeMovement(movement, spec.variant, (stage, done) =>
    begin(stage, READING_SHARE + (1 - READING_SHARE) * done),
  );
  return { ...result, spec: { ...spec, kinematics: movement.kinematics }, choices };
}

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
