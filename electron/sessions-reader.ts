// Run as a utility process, this module reads every session's fits, and answers once.
import type { SessionResults } from '../core/analysis/sessions/reduce.ts';
import { sessionsInProject } from '../core/jobs/project-sessions.ts';
import { openProject } from '../core/project/project.ts';
import type { Item } from '../core/project/records.ts';
import type { Outcome } from './contract.ts';
import { describeFailure } from './failure.ts';

/** The bundle that holds this module. */
export const READER = import.meta.filename;

export interface SessionsOrder {
  projectPath: string;
  items: Item[];
}

async function read({ projectPath, items }: SessionsOrder): Promise<SessionResults[]> {
  const project = await openProject(projectPath);
  try {
    return sessionsInProject(project, items);
  } finally {
    project.close();
  }
}

// The main process, which has no parent, loads it only to learn where it is.
process.parentPort?.once('message', async ({ data }: { data: SessionsOrder }) => {
  const outcome: Outcome<SessionResults[]> = await read(data).then(
    (value) => ({ ok: true, value }),
    (error) => ({ ok: false, message: describeFailure(error) }),
  );
  process.parentPort.postMessage(outcome);
});
