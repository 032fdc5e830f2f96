// Runs our command line, or a peer, in a process of its own.
import { spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { ROOT } from '../e2e/app.ts';

const REPORT_MEMORY = `data:text/javascript,import { isMainThread } from 'node:worker_threads';
if (isMainThread) process.on('exit', () => console.error(process.resourceUsage().maxRSS));`;

const lastLine = (text) => text.trim().split('\n').at(-1);

/** On Linux a child's peak memory starts from its parent's, so a small shell stands between them. */
function spawnApart(program, args, options = {}) {
  const [command, ...rest] =
    process.platform === 'linux' ? ['sh', '-c', '"$@"; exit', 'sh', program] : [program];
  return spawnSync(command, [...rest, ...args], { encoding: 'utf8', ...options });
}

/** The wall time and the peak resident memory of a Node process. */
export function measureNode(...args) {
  const began = performance.now();
  const run = spawnApart(process.execPath, ['--import', REPORT_MEMORY, ...args]);
  const seconds = (performance.now() - began) / 1000;
  if (run.status !== 0) throw new Error(`${args.join(' ')} failed:\n${run.stderr}`);
  return { seconds, bytes: 1024 * Number(lastLine(run.stderr)), output: run.stdout };
}

export const measureCommand = (...args) => measureNode(join(ROOT, 'out/main/cli.js'), ...args);

const ONE_THREAD = {
  OMP_NUM_THREADS: '1',
  OPENBLAS_NUM_THREADS: '1',
  XLA_FLAGS: '--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1',
};

/**
 * $PYTHON lists Pythons, as $PATH lists folders. The first that has the module runs the script, on one thread.
 * @returns what runs it and gives the JSON that it prints last; null where the peer is not installed
 */
export function findPeer(module, script) {
  const python = (process.env.PYTHON ?? 'python3')
    .split(delimiter)
    .find((candidate) => spawnSync(candidate, ['-c', `import ${module}`]).status === 0);
  if (!python) {
    console.log(`${module} is not installed for any Python in $PYTHON, so there are no ratios to it.`);
    return null;
  }
  return (...args) => {
    const run = spawnApart(python, [join(import.meta.dirname, script), ...args.map(String)], {
      env: { ...process.env, ...ONE_THREAD },
    });
    if (run.status !== 0) throw new Error(`${module} failed:\n${run.stderr}`);
    return JSON.parse(lastLine(run.stdout));
  };
}
