import { runOperation } from '../operations/index.ts';
import { type SimulatedTask, simulateSpec } from '../operations/specs.ts';
import { type Flags, parseFlags } from '../settings/flags.ts';

export async function simulate(task: SimulatedTask, flags: Flags): Promise<void> {
  const spec = parseFlags(simulateSpec, flags);
  const { path } = await runOperation({ kind: 'simulate', task, ...spec, out: String(flags.out) });
  console.log(`Wrote ${path}`);
}
