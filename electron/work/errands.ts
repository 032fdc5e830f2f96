import { writeFileSync } from 'node:fs';
import type { AppExportKind } from '../../core/jobs/export-kinds.ts';
import type { Run } from '../../core/jobs/jobs.ts';
import type { Project } from '../../core/project/project.ts';
import { parentOf, protectSource, resultsOf } from '../project/stored.ts';

/** Work that stores nothing, and is not stored: run again, an export would replace a file unasked. */
export type Errand =
  | { kind: 'exportFit'; id: number; format: AppExportKind; path: string }
  | { kind: 'exportDecoding'; id: number; path: string }
  | { kind: 'readFit' | 'readDataset'; id: number };

async function reportOf(project: Project, fitId: number): Promise<string> {
  const [{ fitReport }, { shareableRepeat }] = await Promise.all([
    import('../../core/figures/report.ts'),
    import('../../core/cli/repeat.ts'),
  ]);
  const { dataset, fit, analyses, origin, names, version = null } = resultsOf(project, fitId);
  const { path, choices } = project.read('source', parentOf(project, parentOf(project, fitId)));
  const repeat = shareableRepeat(
    { dataset: { ...dataset, choices: dataset.choices ?? choices }, fit, origin },
    path,
  );
  return fitReport(dataset, fit, analyses, { fittedTo: origin?.source, names, repeat, version });
}

export async function runErrand(errand: Errand, project: Project, run: Run): Promise<unknown> {
  switch (errand.kind) {
    case 'exportFit': {
      const { id, format, path } = errand;
      await protectSource(project, parentOf(project, parentOf(project, id)), path);
      const { exportResults, writeWhole } = await import('../../core/jobs/export.ts');
      if (format !== 'report') return exportResults(format, resultsOf(project, id), path);
      const report = await reportOf(project, id);
      return writeWhole(path, (partial) => writeFileSync(partial, report));
    }
    case 'exportDecoding': {
      const { id, path } = errand;
      await protectSource(project, parentOf(project, id), path);
      const [{ writeWhole }, { writeDecoding }] = await Promise.all([
        import('../../core/jobs/export.ts'),
        import('../../core/jobs/decode.ts'),
      ]);
      return writeWhole(path, (partial) => writeDecoding(partial, project.read('decoding', id)));
    }
    case 'readFit':
    case 'readDataset': {
      const { answerQuestions, datasetAnswers, fitAnswers } = await import('./questions.ts');
      return errand.kind === 'readFit'
        ? answerQuestions(fitAnswers(resultsOf(project, errand.id), run))
        : answerQuestions(datasetAnswers(project, errand.id));
    }
  }
}
