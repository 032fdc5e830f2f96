import { existsSync } from 'node:fs';
import { utilityProcess } from 'electron';
import type { SessionResults } from '../../core/analysis/sessions/reduce.ts';
import { UserError } from '../../core/errors.ts';
import type { Handlers, Outcome } from '../contract.ts';
import type { sessionsRequests } from '../contract/sessions.ts';
import type { Projects } from '../project/projects.ts';
import type { SessionsOrder } from '../sessions-reader.ts';

async function readApart(order: SessionsOrder): Promise<SessionResults[]> {
  // Opening it would make an empty one there.
  if (!existsSync(order.projectPath))
    throw new UserError('The project has moved. Choose File → Open Project to find it.');
  const { READER } = await import('../sessions-reader.ts');
  const child = utilityProcess.fork(READER, [], { serviceName: 'Switchyard sessions' });
  return new Promise((resolve, reject) => {
    child.once('message', (outcome: Outcome<SessionResults[]>) => {
      if (outcome.ok) resolve(outcome.value);
      else reject(new UserError(outcome.message));
      child.kill();
    });
    child.once('exit', () =>
      reject(
        new UserError(
          'The process that was reading the sessions stopped. The computer may be out of memory.',
        ),
      ),
    );
    child.postMessage(order);
  });
}

export function sessionsHandlers(projects: Projects): Handlers<typeof sessionsRequests> {
  /** It holds for as long as the project's items are the same. */
  let last: { key: string; sessions: SessionResults[] } | undefined;
  return {
    async getSessions() {
      const order = { projectPath: projects.current.project.path, items: projects.current.items() };
      const key = JSON.stringify(order);
      if (last?.key !== key) last = { key, sessions: await readApart(order) };
      return last.sessions;
    },
  };
}
