// Which process is at work in a folder: a task in its session's, or a run in its batch's.
import { hostname, uptime } from 'node:os';
import { z } from 'zod';
import { jsonFile } from './folder.ts';

export const CLAIM = jsonFile(
  'running.json',
  z.object({ host: z.string(), pid: z.int().positive(), since: z.number() }),
);

export interface Claim {
  host: string;
  pid: number;
  /** Whether that process still runs cannot be told from this machine. */
  elsewhere: boolean;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** null where there is none, or its process is known to be gone. */
export function claimOn(folder: string): Claim | null {
  const found = CLAIM.read(folder);
  if (!found) return null;
  const { host, pid, since } = found;
  if (host !== hostname()) return { host, pid, elsewhere: true };
  const sinceBoot = since > Date.now() - 1000 * (uptime() + 60);
  return sinceBoot && pid !== process.pid && isRunning(pid) ? { host, pid, elsewhere: false } : null;
}

export async function claiming<Result>(folder: string, work: () => Promise<Result>): Promise<Result> {
  CLAIM.write(folder, { host: hostname(), pid: process.pid, since: Date.now() });
  try {
    return await work();
  } finally {
    CLAIM.remove(folder);
  }
}
