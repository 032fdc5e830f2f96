// Kills the command line, the app and its job processes while they import, fit and save. KILLS=200 is the full run.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect } from '@playwright/test';
import { seededRandom } from '../../core/numerics/random.ts';
import { openProject } from '../../core/store/project.ts';
import { faultsOf } from '../unit/store/disks.ts';
import { type App, isRunning, BRIEFLY, ROOT, test } from './app.ts';

const KILLS = Number(process.env.KILLS ?? 8);
/** Each project takes so many, which keeps it quick to check. */
const KILLS_A_PROJECT = 20;
const VICTIMS = ['command line', 'job process', 'command line', 'app'];
const WORK = ['fit', 'import', 'fit', 'dataset'];

const BEFORE_COMMIT = 'inside a write, before its commit';
const tally = {};

/** The item that each piece of work must have left, once it was reported as saved. */
const isResultOf = (work, seed) => (item, value) =>
  item.kind === (work === 'import' ? 'source' : work) &&
  (work === 'import'
    ? basename(value.path) === `session ${seed}`
    : work === 'fit'
      ? value.fit.spec.seed === seed
      : value.recipe.window[1] === windowOf(seed)[1]);

const windowOf = (seed) => [0, 0.4 + seed / 1e5];

class Trial {
  /** By victim and work: how long it took when it last ran to its end. */
  readonly milliseconds = new Map();
  readonly saved = [];
  /** Every item that the window was ever told of. */
  readonly listed = new Set();
  readonly app: App;
  readonly path: string;
  readonly random: () => number;
  seed = 0;

  constructor(app: App, number: number) {
    this.app = app;
    this.path = join(app.folder, 'project', 'study.switchyard');
    this.random = seededRandom(number).uniform;
  }

  newSource() {
    const path = join(this.app.folder, `session ${this.seed}`);
    cpSync(join(ROOT, 'tests/fixtures/csv'), path, { recursive: true });
    return path;
  }

  /**
   * Calls `kill` at a random time, or as the result's journal appears, or as its commit changes the file.
   * Work whose length is not yet known runs to its end. Gives the way to stand down.
   */
  aim(key, kill, isSaving = () => true) {
    const [known, mode, share] = [this.milliseconds.get(key), this.random(), this.random()];
    if (known === undefined) return () => {};
    if (mode < 0.35) {
      const timer = setTimeout(kill, 1.1 * share * known);
      return () => clearTimeout(timer);
    }
    const watcher = watch(dirname(this.path), (_event, name) => {
      if (!name.endsWith('-journal') || !isSaving()) return;
      const patience = performance.now() + (mode > 0.6 ? 500 : 0);
      while (this.phase() === BEFORE_COMMIT && performance.now() < patience);
      if (this.phase() === 'outside a write') return;
      for (const end = performance.now() + share / 2; performance.now() < end;);
      kill();
    });
    return () => watcher.close();
  }

  /** Each of these gives whether it killed. */
  async commandLine() {
    const out = join(this.app.folder, 'out');
    rmSync(out, { recursive: true, force: true });
    const fit = ['--model=slds', '--states=2', '--window=0,0.4', ...BRIEFLY];
    const places = ['--seed', String(this.seed), '--out', out, '--project', this.path];
    const began = performance.now();
    const child = spawn(process.execPath, [
      join(ROOT, 'out/main/cli.js'),
      'fit',
      this.newSource(),
      ...fit,
      ...places,
    ]);
    let told = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (told += text));
    const standDown = this.aim(
      'cli',
      () => child.kill('SIGKILL'),
      () => existsSync(join(out, 'summary.json')),
    );
    const [code, signal] = await once(child, 'close');
    standDown();
    if (told.includes('Saved in')) this.saved.push(isResultOf('fit', this.seed));
    if (signal) return true;
    expect([code, told]).toEqual([0, expect.stringContaining('Saved in')]);
    this.milliseconds.set('cli', performance.now() - began);
    return false;
  }

  async ask(channel, request?) {
    const reply = await this.app.ask(channel, request);
    expect(reply).toMatchObject({ ok: true });
    return reply.value;
  }

  async state() {
    const state = await this.ask('getState');
    for (const { id } of state.items) this.listed.add(id);
    return state;
  }

  async inApp(work, victim) {
    const { app, seed } = this;
    const { items } = await this.state();
    const first = (kind) => items.find((item) => item.kind === kind).id;
    if (work === 'import') await app.willChoose(this.newSource());
    await {
      import: () => this.ask('chooseSource', { kind: 'folder' }),
      dataset: () =>
        this.ask('start', { kind: 'dataset', sourceId: first('source'), recipe: { window: windowOf(seed) } }),
      fit: () =>
        this.ask('start', {
          kind: 'fit',
          datasetId: first('dataset'),
          spec: {
            model: 'slds',
            states: 2,
            emissions: 'gaussian',
            skipVerdict: true,
            starts: 1,
            iterations: 2,
            seed,
          },
        }),
    }[work]();
    const began = performance.now();
    const isBusy = async () => (await this.state()).jobs.some(({ status }) => status === 'running');
    const find = ({ app }, name) => app.getAppMetrics().find((metric) => metric.name === name)?.pid;
    let pid;
    while (!pid && (await isBusy())) pid = await app.electron.evaluate(find, `Switchyard ${work}`);

    const main = app.electron.process();
    let killed = false;
    const standDown = this.aim(work, () => {
      if (killed || !pid || !isRunning(pid)) return;
      // The app leads a group of processes, which holds its jobs.
      killed = process.kill(victim === 'app' ? -main.pid : pid, 'SIGKILL');
      this.count(victim, work);
    });
    const hasEnded = async () => killed || !(await isBusy().catch(() => false));
    await expect.poll(hasEnded, { intervals: [100] }).toBe(true);
    standDown();
    if (!killed) {
      this.saved.push(isResultOf(work, seed));
      this.milliseconds.set(work, performance.now() - began);
      return false;
    }
    if (victim === 'app') {
      await expect.poll(() => isRunning(main.pid), { intervals: [50] }).toBe(false);
      await app.launch();
    }
    await expect.poll(isBusy, { intervals: [50] }).toBe(false);
    // The job has either given its result, or is on record to be run again.
    const { jobs } = await this.state();
    if (jobs.length === 0) this.saved.push(isResultOf(work, seed));
    else expect(jobs).toMatchObject([{ kind: work, status: victim === 'app' ? 'interrupted' : 'failed' }]);
    await this.check(jobs.length > 0 ? isResultOf(work, seed) : undefined);
    for (const { id } of jobs) await this.ask('dismissJob', { id });
    return true;
  }

  /** A journal is there during a write, and gets its first byte as the commit starts to change the file. */
  phase() {
    try {
      return readFileSync(`${this.path}-journal`)[0] ? 'inside a commit' : BEFORE_COMMIT;
    } catch (error) {
      if (error.code !== 'ENOENT') throw error;
      return 'outside a write';
    }
  }

  count(victim, work) {
    for (const key of [this.phase(), `${victim}: ${work}`]) tally[key] = (tally[key] ?? 0) + 1;
  }

  async check(isUnsaved?) {
    const project = await openProject(this.path);
    const stored = project.items().map((item) => [item, project.read(item.kind, item.id)]);
    project.close();
    expect(faultsOf(this.path)).toEqual([]);
    expect(stored.map(([{ id }]) => id)).toEqual(expect.arrayContaining([...this.listed]));
    const copies = (isIt) => stored.filter(([item, value]) => isIt(item, value)).length;
    expect(this.saved.map(copies)).toEqual(this.saved.map(() => 1));
    if (isUnsaved) expect(copies(isUnsaved)).toBe(0);
    return stored.length;
  }

  async killOnce(victim, work) {
    for (let killed = false; !killed;) {
      this.seed++;
      if (victim !== 'command line') {
        killed = await this.inApp(work, victim);
        continue;
      }
      const before = await this.check();
      killed = await this.commandLine();
      if (killed) this.count(victim, 'import and fit');
      // Its source, dataset and fit come together or not at all.
      expect([0, 3]).toContain((await this.check()) - before);
    }
  }
}

test.skip(process.platform === 'win32', 'Windows has no groups of processes to kill');

for (let done = 0; done < KILLS; done += KILLS_A_PROJECT) {
  const kills = Math.min(KILLS_A_PROJECT, KILLS - done);
  test(`kills ${done + 1} to ${done + kills} lose nothing that was reported as saved`, async ({ app }) => {
    const trial = new Trial(app, done);
    mkdirSync(dirname(trial.path));
    await app.willChoose(trial.path);
    await app.menu('New Project…');
    await expect(app.tree.getByRole('heading')).toHaveText('study');
    for (let kill = 0; kill < kills; kill++)
      await trial.killOnce(VICTIMS[kill % VICTIMS.length], WORK[Math.floor(trial.random() * WORK.length)]);
    await app.menu('Open Default Project');
    await expect(app.rows).toHaveCount(0);
    await trial.check();
    expect(readdirSync(dirname(trial.path))).toEqual(['study.switchyard']);
    tally['results reported as saved'] = (tally['results reported as saved'] ?? 0) + trial.saved.length;
  });
}

test.afterAll(() => console.table(tally));
