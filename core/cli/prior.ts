import { join } from 'node:path';
import { samplePrior } from '../analysis/prior.ts';
import { priorRaster } from '../figures/prior.ts';
import { priorReport } from '../figures/report.ts';
import { scalar, vector } from '../formats/npy.ts';
import { writeNpz } from '../formats/npz.ts';
import { lengthsOf } from '../jobs/saved-fit.ts';
import { type Flags, parsePrior } from './flags.ts';
import { prepareFolder, writeText } from './results.ts';

export function prior(flags: Flags): void {
  const sample = samplePrior(parsePrior(flags));
  const { offsets, binSeconds } = sample.timeline;
  const figure = priorRaster(sample);
  const files = ['prior.html', 'prior.npz'].map((name) => join(String(flags.out), name));
  prepareFolder(String(flags.out), files);
  writeText(files[0], priorReport(figure));
  writeNpz(files[1], {
    z: vector(sample.z),
    lengths: vector(lengthsOf(offsets)),
    ...(binSeconds !== null && { bin_seconds: scalar(binSeconds) }),
  });
  console.log(`${figure.caption}\nWrote ${files.join(' and ')}`);
}
