// Under a limit on address space the command runs in a second process, as Node takes the flag for that only at its start.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { OUT_OF_MEMORY } from '../errors.ts';
import { ADDRESS_LIMIT, COMPACT_WASM, isWasmCompact, outOfMemoryMessage } from '../numerics/address-space.ts';
import { USER_MISTAKE } from './terminal.ts';

const PASSED_ON = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** The first line of a dump that Node, V8 or C++ prints as it ends a process. */
const DUMP = /^(<--- Last few GCs|FATAL ERROR|#$|\s*# .*(Fatal|node)|terminate called)/;

export const needsRestart = (): boolean =>
  ADDRESS_LIMIT < Infinity && !isWasmCompact() && process.allowedNodeEnvironmentFlags.has(COMPACT_WASM);

/** Runs this command again with the flag, which its own children inherit, and ends as that process does. */
export async function restart(): Promise<void> {
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    env: { ...process.env, NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} ${COMPACT_WASM}` },
    stdio: ['inherit', 'inherit', 'pipe'],
  });
  for (const signal of PASSED_ON) process.on(signal, () => child.kill(signal));
  const dump: string[] = [];
  createInterface(child.stderr).on('line', (line) => {
    if (dump.length > 0 || DUMP.test(line)) dump.push(line);
    else console.error(line);
  });
  const [code, signal] = (await once(child, 'close')) as [number | null, NodeJS.Signals | null];
  if (code !== 0 && dump.some((line) => OUT_OF_MEMORY.test(line))) {
    console.error(`error: ${outOfMemoryMessage(true)}`);
    process.exitCode = USER_MISTAKE;
    return;
  }
  for (const line of dump) console.error(line);
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  process.exitCode = code ?? 1;
}
