// The fixture stands for the projects that users have saved. Never write it anew to make a test pass.
import { copyFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { decodingReport } from '../../../core/views/decoding/report.ts';
import { fitReport } from '../../../core/views/report/report.ts';
import { applyModel } from '../../../core/ssm/evaluate/apply.ts';
import { EXPORT_KINDS } from '../../../core/store/exports/export-kinds.ts';
import { exportResults } from '../../../core/store/exports/export.ts';
import { openProject } from '../../../core/store/project.ts';
import { FIXTURES, folderWith } from '../io/files.ts';

test('a project of format 1 opens whole, and its model still means the same', async () => {
  const folder = folderWith();
  copyFileSync(join(FIXTURES, 'format-1.switchyard'), join(folder, 'copy'));
  const project = await openProject(join(folder, 'copy'));
  const items = project.items();
  expect(items.map(({ kind }) => kind)).toEqual(['source', 'dataset', 'fit', 'decoding']);
  const [source, dataset, { fit, analyses }, decoding] = items.map(({ kind, id }) => project.read(kind, id));
  project.close();

  expect(source.summary.units).toHaveLength(20);
  expect(fitReport(dataset, fit, analyses)).toContain('irSLDS fit of reaching');
  expect(decodingReport(decoding)).toContain(items[3].outline.meanR2.toFixed(3));
  for (const kind of EXPORT_KINDS) {
    await exportResults(kind, { dataset, fit, analyses }, join(folder, kind));
    expect(statSync(join(folder, kind)).size).toBeGreaterThan(100);
  }
  const { posterior } = await applyModel(fit.model, dataset, { threads: 1 });
  const errors = posterior.x.map((value, at) => Math.abs(value - fit.posterior.x[at]));
  expect(Math.max(...errors)).toBeLessThan(0.05);
});
