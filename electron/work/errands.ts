// All that a utility process can be started for. Each errand loads only the code that it needs.
import { writeFiles, writeWhole } from '../../core/io/writers/whole.ts';
import type { AppExportKind } from '../../core/store/exports/export-kinds.ts';
import type { ProjectSweep } from '../../core/operations/project-sweep.ts';
import { checkSource, type Move, relinkSource } from '../../core/operations/relink.ts';
import type { Project } from '../../core/store/project.ts';
import type { Item } from '../../core/store/records.ts';
import type { Shown } from '../../core/views/selection.ts';
import { resultsOf, sourceOf } from '../project/stored.ts';
import { answerRequests, run } from './port.ts';
import { runTask } from './run-task.ts';

async function reportOf(project: Project, fitId: number, selection?: Shown): Promise<string> {
  const [{ fitReport }, { shareableRepeat }] = await Promise.all([
    import('../../core/views/report/report.ts'),
    import('../../core/views/methods/repeat.ts'),
  ]);
  const { dataset, fit, analyses, origin, names, version } = resultsOf(project, fitId);
  const { path, choices } = sourceOf(project, fitId);
  const repeat = shareableRepeat({ dataset: { ...dataset, choices }, fit, origin }, path);
  return fitReport(dataset, fit, analyses, { fittedTo: origin?.source, names, selection, repeat, version });
}

/** `items` are those that the user sees: the file also holds the deleted ones. */
export const ERRANDS = {
  /** The one errand that the project keeps as a job. Run again, an export would replace a file unasked. */
  task: runTask,

  check: (project, sourceId: number) => checkSource(project, sourceId, run),
  relink: (project, { sourceId, move }: { sourceId: number; move: Move }) =>
    relinkSource(project, sourceId, move, run),

  estimate: async (project, sweep: ProjectSweep) =>
    (await import('../../core/operations/project-sweep.ts')).estimateInProject(project, sweep),
  compare: async (project, { datasetId, items }: { datasetId: number; items: Item[] }) =>
    (await import('../../core/operations/compare.ts')).compareInProject(project, datasetId, items),
  sessions: async (project, items: Item[]) =>
    (await import('../../core/operations/project-sessions.ts')).sessionsInProject(project, items),

  exportFit: async (
    project,
    { id, format, path, selection }: { id: number; format: AppExportKind; path: string; selection?: Shown },
  ) => {
    if (format === 'report') return writeFiles([[path, await reportOf(project, id, selection)]]);
    const { exportResults } = await import('../../core/store/exports/export.ts');
    await exportResults(format, resultsOf(project, id), path);
  },
  exportDecoding: async (project, { id, path }: { id: number; path: string }) => {
    const { writeDecoding } = await import('../../core/operations/decode.ts');
    return writeWhole(path, (partial) => writeDecoding(partial, project.read('decoding', id)));
  },

  // These two hold what they have read, and go on answering questions about it.
  readFit: async (project, id: number) =>
    answerRequests((await import('./questions.ts')).fitAnswers(resultsOf(project, id), run)),
  readDataset: async (project, id: number) =>
    answerRequests((await import('./questions.ts')).datasetAnswers(project, id)),
} satisfies Record<string, (project: Project, details: never) => Promise<unknown>>;

export type Errand = keyof typeof ERRANDS;
export type Details<E extends Errand> = Parameters<(typeof ERRANDS)[E]>[1];
export type Result<E extends Errand> = Awaited<ReturnType<(typeof ERRANDS)[E]>>;

/** A process's first request. */
export interface Order<E extends Errand = Errand> {
  projectPath: string;
  errand: E;
  details: Details<E>;
}
