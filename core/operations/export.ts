// Writes one result to one file.
import { z } from 'zod';
import { writeFiles, writeWhole } from '../io/writers/whole.ts';
import { APP_EXPORT_KINDS } from '../store/exports/export-kinds.ts';
import type { Project } from '../store/project.ts';
import type { FitResults } from '../store/records.ts';
import type { Shown } from '../views/selection.ts';
import { writeDecoding } from './decode.ts';
import { given, id, operation } from './operation.ts';
import { resultsOf, sourceOf } from './stored.ts';

/** @param source with it, the report gives the command that repeats the fit */
async function reportOf(
  results: FitResults,
  selection?: Shown,
  source?: ReturnType<typeof sourceOf>,
): Promise<string> {
  const [{ fitReport }, { shareableRepeat }] = await Promise.all([
    import('../views/report/report.ts'),
    import('../views/methods/repeat.ts'),
  ]);
  const { dataset, fit, analyses, origin, names, version } = results;
  const repeat =
    source && shareableRepeat({ dataset: { ...dataset, choices: source.choices }, fit, origin }, source.path);
  return fitReport(dataset, fit, analyses, { fittedTo: origin?.source, names, repeat, version, selection });
}

export const exportFit = operation({
  schema: z.object({
    /** In memory, or by its id in the project. */
    fit: given<FitResults | number>(),
    project: given<Project>().optional(),
    format: z.enum(APP_EXPORT_KINDS),
    path: z.string(),
    /** What the report shows. */
    selection: given<Shown>().optional(),
  }),
  async run({ fit, project, format, path, selection }) {
    const [results, source] =
      project && typeof fit === 'number'
        ? [resultsOf(project, fit), sourceOf(project, fit)]
        : [fit as FitResults];
    if (format !== 'report')
      return (await import('../store/exports/export.ts')).exportResults(format, results, path);
    writeFiles([[path, await reportOf(results, selection, source)]]);
  },
});

export const exportDecoding = operation({
  schema: z.object({ project: given<Project>(), id, path: z.string() }),
  run: ({ project, id, path }) =>
    writeWhole(path, (partial) => writeDecoding(partial, project.read('decoding', id))),
});
