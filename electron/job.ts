// The entry of a utility process. It runs one errand; the main process then ends it. It reads and writes the
// project itself, because hundreds of megabytes passing through the main process would freeze the window.
import { existsSync } from 'node:fs';
import { UserError } from '../core/errors.ts';
import { openProject, type Project } from '../core/store/project.ts';
import { ERRANDS, type Order } from './work/errands.ts';
import { answerRequests } from './work/port.ts';

async function carryOut({ projectPath, errand, details }: Order): Promise<unknown> {
  // Opening it would make an empty one there.
  if (!existsSync(projectPath)) {
    throw new UserError(
      `The project ${projectPath} is no longer there. If it has moved, choose File → Open Project.`,
    );
  }
  const project = await openProject(projectPath);
  try {
    return await (ERRANDS[errand] as (project: Project, details: unknown) => unknown)(project, details);
  } finally {
    project.close();
  }
}

answerRequests(carryOut);
