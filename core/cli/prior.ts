import { lengthsOf } from '../data/binning/bins.ts';
import { runOperation } from '../operations/index.ts';
import { priorRaster } from '../views/states/prior.ts';
import { priorReport } from '../views/report/report.ts';
import { scalar, vector } from '../io/containers/npy.ts';
import { writeNpz } from '../io/containers/npz.ts';
import { priorSpec } from '../analysis/dynamics/prior-spec.ts';
import { parseFlags } from '../settings/flags.ts';
import { resultFiles, writeResults } from '../store/folder.ts';
import type { OutFlags } from './terminal.ts';

export async function prior(flags: OutFlags): Promise<void> {
  const files = resultFiles(flags.out, ['prior.html', 'prior.npz']);
  const sample = await runOperation({ kind: 'prior', ...parseFlags(priorSpec, flags) });
  const { offsets, binSeconds } = sample.timeline;
  const figure = priorRaster(sample);
  const arrays = {
    z: vector(sample.z),
    lengths: vector(lengthsOf(offsets)),
    ...(binSeconds !== null && { bin_seconds: scalar(binSeconds) }),
  };
  await writeResults(flags.out, {
    'prior.html': priorReport(figure),
    'prior.npz': (file) => writeNpz(file, arrays),
  });
  console.log(`${figure.caption}\nWrote ${files.join(' and ')}`);
}
