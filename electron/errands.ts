import type { ExportKind } from '../core/jobs/export-kinds.ts';
import type { Run } from '../core/jobs/jobs.ts';
import type { Project } from '../core/project/project.ts';
import { answerQuestions } from './fit-questions.ts';
import { parentOf, protectSource, resultsOf } from './stored.ts';

/** Work that stores nothing, and is not stored: run again, an export would replace a file unasked. */
export type Errand =
  | { kind: 'exportFit'; id: number; format: ExportKind; path: string }
  | { kind: 'exportDecoding'; id: number; path: string }
  | { kind: 'readFit'; fitId: number };

export async function runErrand(errand: Errand, project: Project, run: Run): Promise<unknown> {
  switch (errand.kind) {
    case 'exportFit': {
      const { id, format, path } = errand;
      await protectSource(project, parentOf(project, parentOf(project, id)), path);
      return (await import('../core/jobs/export.ts')).exportResults(format, resultsOf(project, id), path);
    }
    case 'exportDecoding': {
      const { id, path } = errand;
      await protectSource(project, parentOf(project, id), path);
      const [{ writeWhole }, { writeDecoding }] = await Promise.all([
        import('../core/jobs/export.ts'),
        import('../core/jobs/decode.ts'),
      ]);
      return writeWhole(path, (partial) => writeDecoding(partial, project.read('decoding', id)));
    }
    case 'readFit':
      return answerQuestions(resultsOf(project, errand.fitId), run);
  }
}
