import { UserError } from '../errors.ts';
import { runJob } from '../operations/jobs.ts';
import { type SimulatedTask, simulateSpec } from '../operations/specs.ts';
import { type Flags, parseFlags } from '../settings/flags.ts';

export async function simulate(task: SimulatedTask, flags: Flags): Promise<void> {
  const { seed, blocks } = parseFlags(simulateSpec, flags);
  if (blocks && task !== 'nascar-extended')
    throw new UserError('Only nascar-extended has --blocks. Leave it out.');
  const { path } = await runJob({ kind: 'simulate', task, seed, blocks, out: String(flags.out) });
  console.log(`Wrote ${path}`);
}
