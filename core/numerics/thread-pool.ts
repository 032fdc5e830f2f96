import { once } from 'node:events';
import { parentPort, Worker, workerData } from 'node:worker_threads';

/** Functions of plain data. Arrays on a SharedArrayBuffer are shared with the thread; all else is copied. */
export type Tasks = Record<string, (input: never) => unknown>;

export interface Pool<T extends Tasks> {
  /** Runs one task on each input. Results come in the order of the inputs, whichever thread ran them. */
  map<Name extends keyof T & string>(
    name: Name,
    inputs: Parameters<T[Name]>[0][],
  ): Promise<Awaited<ReturnType<T[Name]>>[]>;
  close(): Promise<void>;
}

const ROLE = 'switchyard-pool';

/** Makes the calling module answer a pool's requests, if a pool started this thread. */
export function serveTasks(tasks: Tasks): void {
  if (workerData !== ROLE) return;
  parentPort?.on('message', async ({ name, input }: { name: string; input: never }) => {
    parentPort?.postMessage(await tasks[name](input));
  });
}

/**
 * Threads start when there is first work for more than one.
 * @param module the module that calls `serveTasks` with the same tasks
 */
export function createPool<T extends Tasks>(tasks: T, module: URL, threads: number): Pool<T> {
  const workers: Worker[] = [];

  async function map(name: string, inputs: never[]): Promise<never[]> {
    const results = new Array<unknown>(inputs.length);
    let next = 0;
    const drain = async (run: (input: never) => unknown): Promise<void> => {
      while (next < inputs.length) {
        const index = next++;
        results[index] = await run(inputs[index]);
      }
    };
    const wanted = Math.min(threads, inputs.length);
    if (wanted <= 1) {
      await drain(tasks[name]);
    } else {
      while (workers.length < wanted) workers.push(new Worker(module, { workerData: ROLE }));
      const remote = (worker: Worker) => async (input: never) => {
        worker.postMessage({ name, input });
        const [result] = await once(worker, 'message'); // rejects if the thread throws
        return result;
      };
      await Promise.all(workers.map((worker) => drain(remote(worker))));
    }
    return results as never[];
  }

  return { map, close: async () => void (await Promise.all(workers.map((worker) => worker.terminate()))) };
}

export function sharedFloats(length: number): Float64Array {
  return new Float64Array(new SharedArrayBuffer(length * Float64Array.BYTES_PER_ELEMENT));
}
