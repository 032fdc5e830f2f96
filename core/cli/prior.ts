import { join } from 'node:path';
import { samplePrior } from '../analysis/dynamics/prior.ts';
import { lengthsOf } from '../data/binning/bins.ts';
import { priorRaster } from '../views/states/prior.ts';
import { priorReport } from '../views/report/report.ts';
import { writeFiles } from '../io/writers/whole.ts';
import { scalar, vector } from '../io/containers/npy.ts';
import { writeNpz } from '../io/containers/npz.ts';
import { priorSpec } from '../analysis/dynamics/prior-spec.ts';
import { type Flags, parseFlags } from '../settings/flags.ts';
import { prepareFolder, refuseReplacing } from '../store/folder.ts';

export function prior(flags: Flags): void {
  const files = ['prior.html', 'prior.npz'].map((name) => join(String(flags.out), name));
  refuseReplacing(files);
  const sample = samplePrior(parseFlags(priorSpec, flags));
  const { offsets, binSeconds } = sample.timeline;
  const figure = priorRaster(sample);
  prepareFolder(String(flags.out), files);
  writeFiles([[files[0], priorReport(figure)]]);
  writeNpz(files[1], {
    z: vector(sample.z),
    lengths: vector(lengthsOf(offsets)),
    ...(binSeconds !== null && { bin_seconds: scalar(binSeconds) }),
  });
  console.log(`${figure.caption}\nWrote ${files.join(' and ')}`);
}
