import { on } from 'node:events';
import { setImmediate as turn } from 'node:timers/promises';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { UserError } from '../errors.ts';

/** Functions of plain data. Arrays on a SharedArrayBuffer are shared with the thread; all else is copied. */
export type Tasks = Record<string, (input: never) => unknown>;

export interface Pool<T extends Tasks> {
  /** Runs one task on each input. Results come in the order of the inputs. This thread takes its share. */
  map<Name extends keyof T & string>(
    name: Name,
    inputs: Parameters<T[Name]>[0][],
  ): Promise<Awaited<ReturnType<T[Name]>>[]>;
  /** The same for inputs that are made as they fall due, and results that are used as they come, in any order. */
  each<Name extends keyof T & string>(
    name: Name,
    inputs: Iterable<Parameters<T[Name]>[0]>,
    use: (result: Awaited<ReturnType<T[Name]>>, index: number) => void,
  ): Promise<void>;
  /** The same from inside a kernel, for a task that writes to shared memory: this thread joins in, and blocks. */
  forEachSync<Name extends keyof T & string>(name: Name, inputs: Parameters<T[Name]>[0][]): void;
  close(): Promise<void>;
}

/** Inputs that several threads take from. The counters are [taken, finished, failed]. */
interface Batch {
  name: string;
  inputs: never[];
  counters: Int32Array;
}

const ROLE = 'switchyard-pool';

function helpWith({ name, inputs, counters }: Batch, tasks: Tasks): void {
  for (let index; (index = Atomics.add(counters, 0, 1)) < inputs.length;) {
    try {
      tasks[name](inputs[index]);
    } catch {
      Atomics.add(counters, 2, 1);
    }
    Atomics.add(counters, 1, 1);
    Atomics.notify(counters, 1);
  }
}

/** An error keeps its name on the way from a thread, but not its class. */
function rethrow(error: Error): never {
  throw error.name === 'UserError' ? new UserError(error.message) : error;
}

/** Makes the calling module answer a pool's requests, if a pool started this thread. */
export function serveTasks(tasks: Tasks): void {
  if (workerData !== ROLE) return;
  parentPort?.on('message', async (request: Batch | { name: string; input: never }) => {
    if ('counters' in request) helpWith(request, tasks);
    else parentPort?.postMessage(await tasks[request.name](request.input));
  });
}

/**
 * Threads start when there is first work for more than one.
 * @param module the module that calls `serveTasks` with the same tasks
 */
export function createPool<T extends Tasks>(tasks: T, module: URL, threads: number): Pool<T> {
  const workers: Worker[] = [];
  /** Each worker's results, in the order of its inputs. They reject if it throws. */
  const replies: AsyncIterator<never[]>[] = [];

  function hire(count: number): Worker[] {
    // A thread would inherit Node's flags, and some of them, such as --input-type, stop it from starting.
    while (workers.length < count) {
      workers.push(new Worker(module, { workerData: ROLE, execArgv: [] }));
      replies.push(on(workers[workers.length - 1], 'message') as AsyncIterator<never[]>);
    }
    return workers.slice(0, count);
  }

  async function each(
    name: string,
    inputs: Iterable<never>,
    use: (result: never, index: number) => void,
  ): Promise<void> {
    const source = inputs[Symbol.iterator]();
    const due: never[] = [];
    const hasDue = (count: number): boolean => {
      for (let next; due.length < count && !(next = source.next()).done;) due.push(next.value);
      return due.length >= count;
    };
    let taken = 0;
    /** Takes inputs for as long as `least` of them are left. */
    const drain = async (run: (input: never) => unknown, least: number): Promise<void> => {
      while (hasDue(least)) {
        const index = taken++;
        use((await run(due.shift() as never)) as never, index);
      }
    };
    const remote = (worker: Worker, i: number) => async (input: never) => {
      worker.postMessage({ name, input });
      return (await replies[i].next().catch(rethrow)).value[0];
    };
    const local = async (input: never): Promise<unknown> => {
      // The workers get their next inputs first, as this thread answers none while it works.
      if (helpers.length > 0) await turn();
      return tasks[name](input);
    };
    hasDue(threads);
    const helpers = hire(Math.max(0, due.length - 1)).map(remote);
    // For the same reason each has a second input waiting, unless another thread would then go without.
    await Promise.all([
      ...helpers.map((run) => drain(run, 1)),
      drain(local, 1),
      ...helpers.map((run) => drain(run, 2)),
    ]);
  }

  async function map(name: string, inputs: never[]): Promise<never[]> {
    const results = new Array<never>(inputs.length);
    await each(name, inputs, (result, index) => (results[index] = result));
    return results;
  }

  function forEachSync(name: string, inputs: never[]): void {
    const batch = { name, inputs, counters: new Int32Array(new SharedArrayBuffer(12)) };
    for (const worker of hire(Math.min(threads, inputs.length) - 1)) worker.postMessage(batch);
    helpWith(batch, tasks);
    for (let finished; (finished = Atomics.load(batch.counters, 1)) < inputs.length;)
      Atomics.wait(batch.counters, 1, finished);
    if (batch.counters[2] > 0) throw new Error(`The task ${name} failed.`);
  }

  return {
    map,
    each,
    forEachSync,
    close: async () => void (await Promise.all(workers.map((worker) => worker.terminate()))),
  };
}

export function sharedFloats(length: number): Float64Array {
  return new Float64Array(new SharedArrayBuffer(length * Float64Array.BYTES_PER_ELEMENT));
}
