import { existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UserError } from '../errors.ts';
import { SIMULATION_MARK } from '../formats/alf/read.ts';
import { writeAlf } from '../formats/alf/write.ts';
import { SIMULATED_ARRAY } from '../formats/arrays.ts';
import { onDisk } from '../formats/files.ts';
import { scalar } from '../formats/npy.ts';
import { openNpz, writeNpz } from '../formats/npz.ts';
import { simulateNascar } from '../models/nascar.ts';
import { simulateSession } from '../models/simulated-session.ts';
import type { JobRequest, JobResult, SimulatedTask } from './jobs.ts';

/** Whether what is at the path is empty, or is an earlier simulation of the same task. */
function isReplaceable(path: string, task: SimulatedTask): boolean {
  const found = statSync(path);
  if (task === 'session') {
    return (
      found.isDirectory() &&
      (readdirSync(path).length === 0 || existsSync(join(path, 'alf', SIMULATION_MARK)))
    );
  }
  try {
    return found.isFile() && (found.size === 0 || openNpz(path).names.includes(SIMULATED_ARRAY));
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

export function simulate({
  task,
  seed,
  out,
}: Extract<JobRequest, { kind: 'simulate' }>): JobResult<'simulate'> {
  const path = resolve(out);
  if (existsSync(path) && !onDisk('read', out, () => isReplaceable(path, task))) {
    const wanted = task === 'session' ? 'a new or empty folder' : 'the name of a new .npz file';
    throw new UserError(
      `${out} already exists and is not an earlier simulation, so it was left alone. Give ${wanted}.`,
    );
  }
  onDisk('write', out, () => mkdirSync(dirname(path), { recursive: true }));
  if (task === 'nascar') {
    writeNpz(path, { ...simulateNascar(seed), [SIMULATED_ARRAY]: scalar(1) });
  } else {
    const { session, truth } = simulateSession({ seed });
    writeAlf(path, session);
    writeNpz(join(path, 'truth.npz'), truth);
  }
  return { path };
}
