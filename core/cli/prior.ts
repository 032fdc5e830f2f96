import { join } from 'node:path';
import { samplePrior } from '../analysis/dynamics/prior.ts';
import { lengthsOf } from '../data/binning/bins.ts';
import { priorRaster } from '../views/states/prior.ts';
import { priorReport } from '../views/report/report.ts';
import { scalar, vector } from '../io/containers/npy.ts';
import { writeNpz } from '../io/containers/npz.ts';
import { priorSpec } from '../analysis/dynamics/prior-spec.ts';
import { type Flags, parseFlags } from '../settings/flags.ts';
import { refuseReplacing, writeResults } from '../store/folder.ts';

export async function prior(flags: Flags): Promise<void> {
  const files = ['prior.html', 'prior.npz'].map((name) => join(String(flags.out), name));
  refuseReplacing(files);
  const sample = samplePrior(parseFlags(priorSpec, flags));
  const { offsets, binSeconds } = sample.timeline;
  const figure = priorRaster(sample);
  const arrays = {
    z: vector(sample.z),
    lengths: vector(lengthsOf(offsets)),
    ...(binSeconds !== null && { bin_seconds: scalar(binSeconds) }),
  };
  await writeResults(String(flags.out), {
    'prior.html': priorReport(figure),
    'prior.npz': (file) => writeNpz(file, arrays),
  });
  console.log(`${figure.caption}\nWrote ${files.join(' and ')}`);
}
