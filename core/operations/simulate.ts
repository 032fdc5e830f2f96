// Simulates a task whose true states are known.
import { z } from 'zod';
import { UserError } from '../errors.ts';
import { operation, stagesTo } from './operation.ts';
import { SIMULATED_TASKS, simulateSpec } from './specs.ts';

export const simulate = operation({
  /** `out` is a folder for a session, and else an .npz file. */
  schema: z.object({ task: z.enum(SIMULATED_TASKS), out: z.string(), ...simulateSpec.shape }),
  async run({ task, out, seed, blocks }, onProgress) {
    if (blocks && task !== 'nascar-extended')
      throw new UserError('Only nascar-extended has --blocks. Leave it out.');
    stagesTo(onProgress)('Simulating');
    return (await import('./simulations.ts')).writeSimulation(task, out, seed, blocks);
  },
});
