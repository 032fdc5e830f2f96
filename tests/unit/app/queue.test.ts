import { join } from 'node:path';
import { setImmediate as settled } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { UserError } from '../../../core/errors.ts';
import { askedTask } from '../../../core/operations/jobs.ts';
import { ProcessLost } from '../../../electron/failure.ts';
import { JobQueue } from '../../../electron/processes/queue.ts';
import { releasedProject } from '../operations/released.ts';
import { folderWith } from '../io/files.ts';

/** Stand-ins for the utility processes, in the order of their starting. */
const processes = [];

class StandIn {
  orders = [];
  constructor(_name, signal, report) {
    processes.push(Object.assign(this, { report }));
    signal.addEventListener('abort', () => this.orders[0].reject(new Error('Stopped')));
  }
  ask(path, order) {
    return new Promise((resolve, reject) => this.orders.push({ path, ...order, resolve, reject }));
  }
  end() {
    Object.assign(this, { hasEnded: true });
  }
}

// The project has the source 1, its datasets 2 and 3, the fit 4, and a sweep that was cancelled.
const fit = (seed = 0) => askedTask.parse({ kind: 'fit', datasetId: 2, spec: { seed } });
const sweep = askedTask.parse({ kind: 'sweep', datasetId: 2, sweep: { folds: 2 } });
const dataset = askedTask.parse({ kind: 'dataset', sourceId: 1, recipe: {} });

async function open() {
  processes.length = 0;
  const project = await releasedProject();
  for (const { id } of project.jobs.list()) project.jobs.remove(id);
  const listener = { changed: vi.fn(), progressed: vi.fn(), finished: vi.fn() };
  const queue = new JobQueue(project, StandIn, listener);
  onTestFinished(() => queue.close());
  return { project, queue, listener, statuses: () => queue.list().map(({ status }) => status) };
}

test('fits run one at a time and in order, and other work does not wait for them', async () => {
  const { project, queue, listener, statuses } = await open();
  const [first] = [fit(1), sweep, dataset].map((task) => queue.add(task));
  expect(statuses()).toEqual(['running', 'queued', 'running']);
  project.jobs.remove(first);
  processes[0].orders[0].resolve(9);
  await settled();
  expect(listener.finished).toHaveBeenCalledExactlyOnceWith(first, 9, fit(1));
  expect([statuses(), processes[0].hasEnded]).toEqual([['running', 'running'], true]);
});

test.each([fit(), sweep, { kind: 'example', task: 'session', out: 'x' }])(
  'a double click runs a $kind once',
  async (task) => {
    const { queue } = await open();
    expect(queue.add(structuredClone(task))).toBe(queue.add(task));
    expect([queue.list().length, processes.length]).toEqual([1, 1]);
  },
);

test('a cancelled job makes way for the next, and can run again', async () => {
  const { queue, listener, statuses } = await open();
  const [first] = [fit(1), fit(2)].map((task) => queue.add(task));
  queue.cancel(first);
  await settled();
  expect([statuses(), processes[0].hasEnded]).toEqual([['cancelled', 'running'], true]);
  queue.restart(first);
  expect(statuses()).toEqual(['queued', 'running']);
  expect(listener.finished).not.toHaveBeenCalled();
});

test('a failure is kept with its cause, and a failed Apply leads back to its fit', async () => {
  const { project, queue } = await open();
  queue.add(askedTask.parse({ kind: 'apply', fitId: 4, sourceId: 1, spec: {} }));
  processes[0].orders[0].reject(new UserError('Other units.'));
  await settled();
  expect(queue.list()).toMatchObject([{ status: 'failed', message: 'Other units.', parent: 1, form: 4 }]);
  expect([project.jobs.list()[0].status, queue.busy]).toEqual(['failed', false]);
});

test('a sweep whose process is lost goes on without the fit that was under way', async () => {
  const { queue, statuses } = await open();
  queue.add(sweep);
  processes[0].report({ sweep: { cell: 3, stored: 3 } });
  processes[0].orders[0].reject(new ProcessLost());
  await settled();
  expect([statuses(), processes[1].orders[0].task.fatal]).toEqual([['running'], [3]]);
});

test('deleting a fold concerns the sweep that fills it, and no other job', async () => {
  const { queue } = await open();
  const [id] = [sweep, fit()].map((task) => queue.add(task));
  processes[0].report({ fills: [2, 3] });
  expect(queue.filling(new Set([3]))).toEqual([{ id, kind: 'sweep' }]);
  expect([queue.filling(new Set([2])).length, queue.filling(new Set([4])).length]).toEqual([2, 0]);
});

test('after closing, a sweep goes on by itself and a fit is interrupted', async () => {
  const { project, queue, listener } = await open();
  for (const task of [fit(), sweep]) queue.add(task);
  queue.close();
  const reopened = new JobQueue(project, StandIn, listener);
  expect(reopened.list().map(({ status }) => status)).toEqual(['interrupted', 'running']);
  reopened.close();
});

test('a result that waits to be saved is stored in a copy, and work under way is not', async () => {
  const { queue } = await open();
  const [jobId] = [fit(), dataset].map((task) => queue.add(task));
  processes[0].report({ obstacle: 'The project has moved.' });
  const path = join(folderWith(), 'copy');
  const stored = queue.storeHeldIn(path);
  processes[0].orders[1].resolve(9);
  await stored;
  expect([processes[0].orders[1], processes[1].orders.length]).toMatchObject([{ path, jobId }, 1]);
});
