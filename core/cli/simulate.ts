import { runJob, type SimulatedTask } from '../jobs/jobs.ts';
import { type Flags, parseSpec } from './flags.ts';

export async function simulate(task: SimulatedTask, flags: Flags): Promise<void> {
  const { path } = await runJob({
    kind: 'simulate',
    task,
    seed: parseSpec(flags).seed,
    out: String(flags.out),
  });
  console.log(`Wrote ${path}`);
}
