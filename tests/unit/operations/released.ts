import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openProject } from '../../../core/store/project.ts';
import { FIXTURES, folderWith } from '../io/files.ts';

/** A copy of the project that version 0.1.0 saved. */
export async function releasedProject() {
  const path = join(folderWith(), 'copy.switchyard');
  copyFileSync(join(FIXTURES, 'format-2.switchyard'), path);
  const project = await openProject(path);
  onTestFinished(() => project.close());
  return project;
}
