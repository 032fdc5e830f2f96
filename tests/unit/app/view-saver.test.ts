import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { openProject } from '../../../core/store/project.ts';
import { ViewSaver } from '../../../electron/project/view-saver.ts';
import { folderWith } from '../io/files.ts';

test('the view does not wait for another writer, and is saved after it or on closing', async () => {
  const project = await openProject(join(folderWith(), 'study.switchyard'));
  const [saver, other] = [new ViewSaver(project), new Sqlite(project.path)];
  function saveDuringWrite(view) {
    other.exec('BEGIN IMMEDIATE');
    saver.save(view, true);
    other.exec('COMMIT');
  }
  saveDuringWrite(1);
  await expect.poll(() => project.setting('view'), { timeout: 30_000 }).toBe(1);
  saveDuringWrite(2);
  saver.flush();
  expect(project.setting('view')).toBe(2);
  saver.save(3, true);
  expect(project.setting('view')).toBe(3);
  project.close();
  other.close();
});
