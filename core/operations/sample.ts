// Draws trials from a saved fit, as an array source.
import { z } from 'zod';
import { lengthsOf } from '../data/binning/bins.ts';
import { MAX_VALUES } from '../data/binning/counts.ts';
import { UserError } from '../errors.ts';
import { scalar, vector, type WritableArray } from '../io/containers/npy.ts';
import { sum } from '../numerics/dense.ts';
import { range } from '../numerics/matrices.ts';
import { seededRandom } from '../numerics/random.ts';
import { requireFinite } from '../numerics/finite.ts';
import { channelCount } from '../ssm/model.ts';
import { reachOf } from '../ssm/sampling/reach.ts';
import { sampleTrials } from '../ssm/sampling/trials.ts';
import { WithinReach } from '../ssm/sampling/within-reach.ts';
import type { SavedFit } from '../store/saved-fit.ts';
import { given, type OnProgress, operation, stagesTo } from './operation.ts';
import { writeSimulatedArrays } from './simulate.ts';
import { sampleSpec } from './specs.ts';

/** With `out`, the sample is written there too. Only an earlier simulation is replaced. */
const schema = z.object({
  saved: given<SavedFit>(),
  spec: sampleSpec.prefault({}),
  out: z.string().optional(),
});

export interface Sample {
  /** `y`, the true `z` and `x`, `lengths`, and any `u` and `bin_seconds`. */
  arrays: Record<string, WritableArray>;
  warnings: string[];
}

/** The fitted trials lend their lengths and inputs, in turn. */
function sampleFit({ saved, spec, out }: z.output<typeof schema>, onProgress: OnProgress): Sample {
  stagesTo(onProgress)('Sampling');
  const { model, offsets, inputs, binSeconds } = saved;
  const { D, M } = model;
  const fitted = lengthsOf(offsets);
  const lengths = range(spec.trials ?? fitted.length).map(
    (trial) => spec.bins ?? fitted[trial % fitted.length],
  );
  const [bins, channels] = [sum(lengths), channelCount(model)];
  if (bins * Math.max(channels, M) > MAX_VALUES) {
    throw new UserError(
      `${bins} bins of ${channels} channels are more than ${MAX_VALUES} values. Ask for fewer or shorter trials.`,
    );
  }
  const u = new Float64Array(bins * M);
  let at = 0;
  for (const [trial, length] of inputs ? lengths.entries() : []) {
    const lender = trial % fitted.length;
    if (length > fitted[lender]) {
      throw new UserError(
        `A sample takes its inputs from the fitted trials, and one has only ${fitted[lender]} bins. Ask for no more than that.`,
      );
    }
    u.set(inputs?.values.subarray(offsets[lender] * M, (offsets[lender] + length) * M) ?? [], at);
    at += length * M;
  }
  const sieve = new WithinReach(model, reachOf(model, saved.x), lengths.length);
  const { y, z, x } = requireFinite(
    sampleTrials(model, lengths, seededRandom(spec.seed), u, sieve),
    'sample',
  );
  const arrays = {
    y: { data: y, shape: [bins, channels] },
    z: vector(z),
    x: { data: x, shape: [bins, D] },
    lengths: vector(Int32Array.from(lengths)),
    ...(inputs && { u: { data: u, shape: [bins, M] } }),
    ...(binSeconds !== null && { bin_seconds: scalar(binSeconds) }),
  };
  if (out !== undefined) writeSimulatedArrays(out, arrays);
  return { arrays, warnings: sieve.warnings() };
}

export const sample = operation({ schema, run: sampleFit });
