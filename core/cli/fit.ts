import { UserError } from '../errors.ts';
import { runJob } from '../jobs/jobs.ts';
import { type Flags, parseChoices, parseRecipe, parseSpec, parseThreads, sessionFlags } from './flags.ts';
import { progressPrinter } from './progress.ts';
import { ResultFolder } from './results.ts';

export async function fit(path: string, flags: Flags): Promise<void> {
  const [spec, recipe, threads] = [parseSpec(flags), parseRecipe(flags), parseThreads(flags)];
  const folder = new ResultFolder(path, flags);
  const onProgress = progressPrinter();
  const dataset = await runJob({ kind: 'dataset', path, recipe, choices: parseChoices(flags) }, onProgress);
  const unusable = dataset.recipe === null ? sessionFlags(flags) : [];
  if (unusable.length > 0) {
    throw new UserError(
      `${path} is an array source, which is fitted as it is. Leave out ${unusable.join(' and ')}.`,
    );
  }
  await folder.fill(dataset, async () => ({
    dataset,
    ...(await runJob({ kind: 'fit', dataset, spec, threads }, onProgress)),
  }));
}
