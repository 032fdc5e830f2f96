// Writes one result to one file.
import { z } from 'zod';
import { writeWhole } from '../io/writers/whole.ts';
import { writeDecoding } from '../store/exports/decoding.ts';
import { APP_EXPORT_KINDS } from '../store/exports/export-kinds.ts';
import { exportResults } from '../store/exports/export.ts';
import type { Project } from '../store/project.ts';
import type { FitResults } from '../store/records.ts';
import type { Shown } from '../views/selection.ts';
import { given, id, operation } from './operation.ts';
import { resultsOf, sourceOf } from './stored.ts';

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
  run: ({ fit, project, format, path, selection }) =>
    project && typeof fit === 'number'
      ? exportResults(format, resultsOf(project, fit), path, { selection, source: sourceOf(project, fit) })
      : exportResults(format, fit as FitResults, path, { selection }),
});

export const exportDecoding = operation({
  schema: z.object({ project: given<Project>(), id, path: z.string() }),
  run: ({ project, id, path }) =>
    writeWhole(path, (partial) => writeDecoding(partial, project.read('decoding', id))),
});
