// The fixture stands for the projects that users have saved. Never write it anew to make a test pass.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lineageOf } from '../../../core/analysis/compare/held-out.ts';
import { fitReport } from '../../../core/views/report/report.ts';
import { runJob } from '../../../core/operations/jobs.ts';
import { followMove, relinkSource } from '../../../core/operations/relink.ts';
import { openProject } from '../../../core/store/project.ts';
import { FIXTURES, folderWith } from '../io/files.ts';

test('a project of format 2 opens whole, and still knows its source by its fingerprint', async () => {
  const path = join(folderWith(), 'copy');
  copyFileSync(join(FIXTURES, 'format-2.switchyard'), path);
  const project = await openProject(path);
  const items = project.items();
  expect(items.map(({ kind }) => kind)).toEqual(['source', 'dataset', 'dataset', 'fit', 'fit']);
  const [source, first, second, { fit, analyses, version }] = items.map(({ kind, id }) =>
    project.read(kind, id),
  );

  expect(first.behaviour[0].values.some(Number.isFinite)).toBe(true);
  expect(lineageOf(second)).toBe(lineageOf(first));
  expect(fitReport(first, fit, analyses)).toContain('irSLDS');
  expect(version).toBe('0.1.0');
  expect(project.setting('stateNames')[4][0]).toBe('Waiting');
  expect(project.jobs()).toMatchObject([
    { status: 'cancelled', task: { kind: 'sweep', sweep: { folds: 2 } } },
  ]);
  expect(await relinkSource(project, 1, followMove(source, join(FIXTURES, 'csv')), runJob)).toBe(true);
  project.close();
});
