import { runOperation } from '../operations/index.ts';
import { fitSpec } from '../ssm/spec.ts';
import { parseChoices, parseRecipe, parseThreads, refuseSessionFlags } from '../operations/flags.ts';
import { type Flags, parseFlags } from '../settings/flags.ts';
import { progressPrinter } from './progress.ts';
import { ResultFolder } from './results.ts';

export async function fit(path: string, flags: Flags): Promise<void> {
  const [spec, recipe, threads] = [parseFlags(fitSpec, flags), parseRecipe(flags), parseThreads(flags)];
  const folder = new ResultFolder(path, flags);
  const onProgress = progressPrinter();
  const dataset = await runOperation(
    { kind: 'dataset', source: path, recipe, choices: parseChoices(flags) },
    onProgress,
  );
  refuseSessionFlags(path, dataset, flags);
  await folder.fill(dataset, async () => ({
    dataset,
    ...(await runOperation({ kind: 'fit', dataset, spec, threads }, onProgress)),
  }));
}
