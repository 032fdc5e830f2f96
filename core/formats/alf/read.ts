import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../../data/session.ts';
import { assemble } from '../assemble.ts';
import type { Stated } from '../clock.ts';
import type { Reading } from '../reading.ts';
import { chooseTrials } from '../trials-file.ts';
import { readBehaviour } from './behaviour.ts';
import { findSession, sessionName, trialFolders } from './folders.ts';
import { readTrialTable } from './trials.ts';
import { readUnits } from './units.ts';

/** A file in the `alf` folder of a simulated session. */
export const SIMULATION_MARK = 'switchyard-simulation.txt';

const SECONDS: Stated = { unit: 's', why: 'ALF times are seconds.' };

/** Reads the ALF session at, under or around a folder. null where the folder has no ALF spikes. */
export async function readAlf(folder: string, reading: Reading): Promise<Session | null> {
  const found = findSession(folder);
  if (!found) return null;
  const { root, sortings } = found;
  const table = await chooseTrials(reading, [root], async () => {
    const own = await readTrialTable(root, reading.notes);
    return own && { ...own, unit: SECONDS };
  });
  const probes = [];
  for (const [index, sorting] of sortings.entries()) {
    probes.push(
      await readUnits(sorting, reading.notes, (done) => reading.progress((index + done) / sortings.length)),
    );
  }
  const behaviour = await readBehaviour([...new Set([root, ...trialFolders(root).slice(0, 1)])], reading);
  return assemble(reading, {
    name: sessionName(root),
    units: probes.flatMap((probe) => probe.units),
    trains: probes.flatMap((probe) => probe.spikes),
    spikeUnit: SECONDS,
    table,
    behaviour: () => behaviour,
    rest: { simulated: existsSync(join(root, SIMULATION_MARK)) },
  });
}
