// How each session stands: from its files, from the processes on this machine, and from Slurm.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readBytes } from '../io/disk/files.ts';
import { areCurrent } from '../io/disk/stamps.ts';
import { CLAIM, claimOn } from './claims.ts';
import { folderOf, OUTCOME, type Session, TASK } from './folder.ts';
import { type SlurmTask, slurmTasks } from './slurm.ts';

const STATES = [
  'done',
  'incomplete',
  'running',
  'queued',
  'unstarted',
  'touched',
  'changed',
  'stopped',
  'failed',
] as const;

export interface State {
  state: (typeof STATES)[number];
  /** Why, or where. */
  detail: string;
}
export type SessionState = Session & State & { log: string | null };

export const isActive = ({ state }: State): boolean => state === 'running' || state === 'queued';
export const hasResults = ({ state }: State): boolean => state === 'done' || state === 'incomplete';

export const finished = (failures: string[]): State => ({
  state: failures.length > 0 ? 'incomplete' : 'done',
  detail: failures.join('\n'),
});

export const changed = (detail: string): State => ({ state: 'changed', detail });

/** What the last task to end left, if it had these settings. A source that is absent has not changed. */
export function stateOfOutcome(
  folder: string,
  { path, key }: Pick<Session, 'path' | 'key'>,
): State | undefined {
  const outcome = OUTCOME.read(folder);
  if (outcome?.key !== key) return undefined;
  const { files, failures, stamps } = outcome;
  if (files.length === 0) return { state: 'failed', detail: failures.join('\n') };
  const lost = files.find((file) => !existsSync(join(folder, file)));
  if (lost) return changed(`Its ${lost} is gone.`);
  if (existsSync(path) && !areCurrent(stamps))
    return {
      state: 'touched',
      detail: 'Its files look different. The next run or collect reads them again.',
    };
  return finished(failures);
}

/** Slurm's own last words in a log, or else the log's. */
export function lastWords(log: string): string {
  const lines = existsSync(log) ? String(readBytes(log)).trim().split('\n') : [];
  return lines.findLast((line) => /^slurmstepd|FATAL ERROR/.test(line)) ?? lines.at(-1) ?? '';
}

function stateOf(
  folder: string,
  session: Session,
  log: string | null,
  tasks: SlurmTask[],
  isRunUnderWay: boolean,
): State {
  const active = tasks.find(({ ended }) => !ended);
  if (active)
    return {
      state: /^(RUNNING|COMPLETING)$/.test(active.state) ? 'running' : 'queued',
      detail: `Slurm job ${active.id}`,
    };
  const claim = claimOn(folder);
  if (claim && (!claim.elsewhere || isRunUnderWay))
    return { state: 'running', detail: `Process ${claim.pid} on ${claim.host}` };
  const settled = stateOfOutcome(folder, session);
  if (settled) return settled;
  if (isRunUnderWay) return { state: 'queued', detail: '' };
  const last = tasks.findLast((task) => task.log === log);
  const words = log === null ? '' : lastWords(log);
  if (!last && !words && !CLAIM.read(folder))
    return { state: 'unstarted', detail: 'It is not in any queue.' };
  const end = last ? `Slurm job ${last.id} ended as ${last.state}.` : 'Its process ended before it was done.';
  return { state: 'stopped', detail: end + (words && ` Its log says: ${words}`) };
}

export function statesOf(out: string, sessions: Session[]): SessionState[] {
  // Slurm is asked first, so that a task which ends meanwhile is not taken for stopped.
  const tasks = slurmTasks(out);
  const isRunUnderWay = claimOn(out) !== null;
  return sessions.map((session) => {
    const folder = folderOf(out, session);
    const task = TASK.read(folder);
    const log = task?.key === session.key ? join(out, task.log) : null;
    return {
      ...session,
      ...stateOf(folder, session, log, tasks.get(session.folder) ?? [], isRunUnderWay),
      log,
    };
  });
}

/** "3 done, 1 failed". */
export const tally = (sessions: State[]): string =>
  STATES.map((state) => [sessions.filter((session) => session.state === state).length, state])
    .filter(([count]) => count !== 0)
    .map((words) => words.join(' '))
    .join(', ');

export const describeState = ({ name, state, detail }: State & { name: string }): string =>
  `${state.padEnd(11)}${name}${detail && `: ${detail.replace(/\n\s*/g, `\n${' '.repeat(13)}`)}`}`;
