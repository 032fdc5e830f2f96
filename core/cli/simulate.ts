import { runOperation } from '../operations/index.ts';
import { type SimulatedTask, simulateSpec } from '../operations/specs.ts';
import { parseFlags } from '../settings/flags.ts';
import type { OutFlags } from './terminal.ts';

export async function simulate(task: SimulatedTask, flags: OutFlags): Promise<void> {
  const spec = parseFlags(simulateSpec, flags);
  const { path } = await runOperation({ kind: 'simulate', task, ...spec, out: flags.out });
  console.log(`Wrote ${path}`);
}
