// The fixture stands for the projects that users have saved. Never write it anew to make a test pass.
import { copyFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { decodingReport } from '../../../core/figures/decoding-report.ts';
import { fitReport } from '../../../core/figures/report.ts';
import { applyModel } from '../../../core/inference/apply.ts';
import { EXPORT_KINDS } from '../../../core/jobs/export-kinds.ts';
import { exportResults } from '../../../core/jobs/export.ts';
import { openProject } from '../../../core/project/project.ts';
import { FIXTURES, folderWith } from '../formats/files.ts';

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
