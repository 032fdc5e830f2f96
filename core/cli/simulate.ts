import { UserError } from '../errors.ts';
import { runJob, type SimulatedTask } from '../operations/jobs.ts';
import { type Flags, parseSpec } from './flags.ts';

export async function simulate(task: SimulatedTask, flags: Flags): Promise<void> {
  const blocks = flags.blocks === undefined ? undefined : Number(flags.blocks);
  if (blocks && task !== 'nascar-extended')
    throw new UserError('Only nascar-extended has --blocks. Leave it out.');
  const { seed } = parseSpec(flags);
  const { path } = await runJob({ kind: 'simulate', task, seed, blocks, out: String(flags.out) });
  console.log(`Wrote ${path}`);
}
