// Which process is at work in a folder: a task in its session's, or a run in its batch's.
import { uptime } from 'node:os';
import { z } from 'zod';
import { isOtherProcess, OWNER } from '../store/claims.ts';
import { jsonFile } from './folder.ts';

const [HOST, PID] = OWNER;

export const CLAIM = jsonFile(
  'running.json',
  z.object({ host: z.string(), pid: z.int().positive(), since: z.number() }),
);

interface Claim {
  host: string;
  pid: number;
  /** Whether that process still runs cannot be told from this machine. */
  elsewhere: boolean;
}

/** null where there is none, or its process is known to be gone. */
export function claimOn(folder: string): Claim | null {
  const found = CLAIM.read(folder);
  if (!found) return null;
  const { host, pid, since } = found;
  if (host !== HOST) return { host, pid, elsewhere: true };
  // A task deep in a fit cannot renew its claim, so only a restart ends that of a process id that is in use.
  const sinceBoot = since > Date.now() - 1000 * (uptime() + 60);
  return sinceBoot && isOtherProcess(pid) ? { host, pid, elsewhere: false } : null;
}

export async function claiming<Result>(folder: string, work: () => Promise<Result>): Promise<Result> {
  CLAIM.write(folder, { host: HOST, pid: PID, since: Date.now() });
  try {
    return await work();
  } finally {
    CLAIM.remove(folder);
  }
}
