import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { makeSession, type Session } from '../../data/session.ts';
import { UserError } from '../../errors.ts';
import { findSession, sessionName } from './folders.ts';
import { readTrials } from './trials.ts';
import { readUnits } from './units.ts';

/** A file in the `alf` folder of a simulated session. */
export const SIMULATION_MARK = 'switchyard-simulation.txt';

/** Reads the ALF session at, under or around a folder. null where the folder has no ALF spikes. */
export async function readAlf(folder: string): Promise<Session | null> {
  const found = findSession(folder);
  if (!found) return null;
  const notes: string[] = [];
  const trials = await readTrials(found.root, notes);
  const probes = [];
  for (const sorting of found.sortings) probes.push(await readUnits(sorting, notes));
  const units = probes.flatMap((probe) => probe.units);
  if (units.length === 0) {
    throw new UserError(`The spike files in ${folder} hold no spikes. Download them again.`);
  }
  return makeSession({
    name: sessionName(found.root),
    simulated: existsSync(join(found.root, SIMULATION_MARK)),
    units,
    spikes: probes.flatMap((probe) => probe.spikes),
    trials,
    notes,
  });
}
