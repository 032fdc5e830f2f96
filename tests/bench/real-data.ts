import { existsSync } from 'node:fs';
import { join } from 'node:path';

const realPath = (name) => join(import.meta.dirname, '../../../shared/data', name);

/** Name, path and recipe of each real recording that is present. */
export const RECORDINGS = [
  ['Cori', realPath('steinmetz-cori'), { align: 'visualStim_times', window: [0, 0.4] }],
  ['Lederberg', realPath('steinmetz-lederberg.npz'), {}],
  ['ALM', realPath('economo-alm.nwb'), {}],
  ['MC_Maze', realPath('mc-maze-small.nwb'), {}],
].filter(([, path]) => existsSync(path));
