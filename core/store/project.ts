import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Database } from 'better-sqlite3';
import { fitName } from '../analysis/compare/candidate.ts';
import type { Dataset } from '../data/dataset.ts';
import { currentDataset } from '../data/stored.ts';
import { type Decoding, METHOD_LABELS } from '../decoding/result.ts';
import { UserError } from '../errors.ts';
import { writeWhole } from '../io/writers/whole.ts';
import type { Posterior } from '../ssm/result.ts';
import type { FitSpec } from '../ssm/spec.ts';
import { type Claim, isRival, OWNER } from './claims.ts';
import { decode, digestOf, encode } from './encoding.ts';
import { connect, copyInto, explain, journalOf, LOCK_MILLISECONDS } from './file.ts';
import { datasetName, unusedName } from './names.ts';
import type {
  Item,
  JobRecord,
  JobStatus,
  Kind,
  LightDataset,
  LightValues,
  Link,
  Outlines,
  Values,
} from './records.ts';

/** Far below SQLite's limit on a blob, and small enough to copy without doubling an array's memory. */
const PIECE_BYTES = 2 ** 24;

const RETRY_MILLISECONDS = 200;

const HEAVY_PATHS: Record<keyof LightValues, string[]> = {
  dataset: ['$.y', '$.inputs.values', '$.test.y', '$.test.inputs', '$.population.spikes'],
  fit: ['posterior.x', 'posterior.xSd', 'posterior.stateProbability', 'posterior.line', 'testPosterior'].map(
    (path) => `$.fit.${path}`,
  ),
};

/** Opens a project file, and creates it if it is absent. Several processes may have one open at once. */
export async function openProject(path: string): Promise<Project> {
  const absolute = resolve(path);
  return new Project(absolute, await connect(absolute));
}

/** Equal for the same recording read in the same way, wherever its files are. */
function identityOf({ choices, guesses, fingerprint: { content, test } }: Link): string {
  const answers = Object.entries(choices).filter(([id, answer]) => id !== 'trials' && answer !== undefined);
  const open = guesses.filter(({ status }) => status === 'unsettled').map(({ id }) => id);
  return digestOf(encode([content, test, answers.sort(), open]));
}

/**
 * Each method is one transaction, and failures of the disk are `UserError`s. `add…` returns an item's id:
 * that of the same value under the same parent, if there is one, so that fits of the same data stay together.
 */
export class Project {
  readonly path: string;
  readonly #database: Database;
  /** As JSON: the settings that are waiting for another process to let go of the file. */
  readonly #unsaved = new Map<string, string>();
  #retry: NodeJS.Timeout | undefined;

  constructor(path: string, database: Database) {
    this.path = path;
    this.#database = database;
  }

  /** Makes several writes one: all of them are stored, or none. */
  transaction<T>(write: () => T): T {
    return this.#explained(() => this.#database.transaction(write).immediate());
  }

  /** Refuses now what the next write would refuse, as far as that can be known. It changes nothing. */
  requireWritable(): void {
    try {
      this.#explained(() => this.#database.exec('BEGIN IMMEDIATE; PRAGMA user_version = 0'));
    } finally {
      if (this.#database.inTransaction) this.#database.exec('ROLLBACK');
    }
  }

  /**
   * Only new work needs the source to be at its path still. One that the project has at a path that is gone
   * is relinked, and not added again.
   */
  addSource({ fingerprint, ...source }: Values['source'], name = source.summary.name): number {
    const { summary, choices, testPath } = source;
    const path = resolve(source.path);
    const add = (isCandidate?: (id: number) => boolean): number =>
      this.#add(
        'source',
        null,
        name,
        { simulated: summary.simulated },
        { path, summary, choices, testPath },
        isCandidate,
      );
    if (!fingerprint) return add();
    const link = { path, choices, testPath, fingerprint, guesses: summary.guesses };
    return this.transaction(() => {
      const twins = this.#all<{ id: number; path: string; first: string }>(
        `SELECT id, links.value ->> '$.path' AS path, items.value ->> '$.path' AS first
        FROM links JOIN items ON id = item WHERE identity = ?`,
        identityOf(link),
      );
      const isHere = existsSync(path);
      const same =
        twins.find((twin) => twin.path === path) ??
        twins.find((twin) => twin.first === path || (isHere && !existsSync(twin.path)));
      // Two summaries may be equal where the spikes are not.
      const id = same ? this.repeat(same.id) : add((other) => !this.#linkOf(other));
      // Results from another computer do not undo a relinking.
      if (!same || isHere) this.setLink(id, link);
      return id;
    });
  }

  setLink(sourceId: number, link: Link): void {
    this.#run('INSERT OR REPLACE INTO links VALUES (?, ?, ?)', sourceId, identityOf(link), encode(link).json);
  }

  /** From the path that each relinked source was first read at, to where it is now. */
  moves(): Map<string, string> {
    const rows = this.#all<{ first: string; path: string }>(
      `SELECT items.value ->> '$.path' AS first, links.value ->> '$.path' AS path
      FROM links JOIN items ON id = item WHERE first != path`,
    );
    return new Map(rows.map(({ first, path }) => [first, path]));
  }

  addDataset(sourceId: number, dataset: Dataset): number {
    const outline = { simulated: dataset.simulated, trials: dataset.offsets.length - 1 };
    const name = datasetName(dataset);
    return this.#add('dataset', sourceId, name, outline, { ...dataset, ...this.#namesBeforeMove(sourceId) });
  }

  addFit(
    datasetId: number,
    { fit, analyses, origin, version }: Values['fit'],
    name = `${origin ? 'Applied ' : ''}${fitName(fit.spec)}`,
  ): number {
    const outline = {
      model: fit.spec.model,
      emissions: fit.spec.emissions,
      activeStates: fit.activeStates,
      latents: fit.model.D,
      heldOutPerBin: fit.heldOut && fit.heldOut.logLikelihood / fit.heldOut.bins,
      bitsPerSpike: fit.heldOut?.coSmoothing?.bitsPerSpike ?? null,
      seconds: fit.seconds,
    };
    return this.#add('fit', datasetId, name, outline, { fit, analyses, origin, version });
  }

  addDecoding(sourceId: number, decoding: Decoding): number {
    const outline = { meanR2: decoding.methods[0].meanR2 };
    return this.#add('decoding', sourceId, METHOD_LABELS[decoding.spec.variant], outline, decoding);
  }

  /** Oldest first. Loads no arrays. */
  items(): Item[] {
    return this.#all<Omit<Item, 'outline'> & { outline: string }>(
      'SELECT id, kind, parent, name, outline FROM items ORDER BY id',
    ).map((row) => ({ ...row, outline: plain(row.outline) }) as Item);
  }

  read<K extends Kind>(kind: K, id: number): Values[K] {
    const value = this.#read(kind, id, []) as Values[K];
    if (kind === 'dataset') return currentDataset(value as Dataset) as Values[K];
    const link = kind === 'source' && this.#linkOf(id);
    if (!link) return value;
    const { guesses, ...place } = link;
    return { ...place, summary: { ...(value as Values['source']).summary, guesses } } as Values[K];
  }

  /** Leaves the largest arrays on the disk. */
  readLight<K extends keyof LightValues>(kind: K, id: number): LightValues[K] {
    const behaviour = this.#all<{ path: string }>(
      "SELECT fullkey || '.values' AS path FROM items, json_each(items.value, '$.behaviour') WHERE items.id = ? AND kind = 'dataset'",
      id,
    ).map(({ path }) => path);
    const light = this.#read(kind, id, [...HEAVY_PATHS[kind], ...behaviour]) as LightValues[K];
    for (const series of (light as LightValues['dataset']).behaviour ?? [])
      series.values = new Float64Array();
    return kind === 'dataset' ? (currentDataset(light as LightDataset) as LightValues[K]) : light;
  }

  /** The part of a fit that `readLight` leaves out and that figures draw. */
  readPosterior(id: number): Omit<Posterior, 'stateProbability'> {
    const without = ['$.analyses', '$.fit.posterior.stateProbability', '$.fit.testPosterior'];
    return (this.#read('fit', id, without) as Values['fit']).fit.posterior;
  }

  /** Of the fits that were made of a dataset, and not just applied to it. */
  fitSpecs(datasetId: number): { id: number; spec: FitSpec }[] {
    return this.#all<{ id: number; spec: string }>(
      "SELECT id, value -> '$.fit.spec' AS spec FROM items WHERE parent = ? AND kind = 'fit' AND value -> '$.origin' IS NULL",
      datasetId,
    ).map(({ id, spec }) => ({ id, spec: plain(spec) as FitSpec }));
  }

  rename(id: number, name: string): void {
    this.#run('UPDATE items SET name = ? WHERE id = ?', name, id);
  }

  /** Removes an item with all that was made from it, jobs included. A source's own files stay. */
  remove(id: number): void {
    this.#run('DELETE FROM items WHERE id = ?', id);
  }

  /** Counts an item as added again, so that an app which has deleted it keeps it. Returns its id. */
  repeat(id: number): number {
    this.#run('INSERT OR IGNORE INTO repeats VALUES (?)', id);
    return id;
  }

  /** The items that were added again, by any process, since `forgetRepeats`. */
  repeats(): number[] {
    return this.#all<{ item: number }>('SELECT item FROM repeats').map(({ item }) => item);
  }

  forgetRepeats(ids: number[]): void {
    this.#run('DELETE FROM repeats WHERE item IN (SELECT value FROM json_each(?))', JSON.stringify(ids));
  }

  addJob(parent: number | null, name: string, task: unknown): number {
    const sql = "INSERT INTO jobs (parent, name, status, task) VALUES (?, ?, 'pending', ?)";
    return this.#run(sql, parent, name, encode(task).json);
  }

  jobs<Task>(): JobRecord<Task>[] {
    return this.#all<JobRecord<string>>(
      'SELECT id, parent, name, status, message, task FROM jobs ORDER BY id',
    ).map((row) => ({ ...row, task: plain(row.task) as Task }));
  }

  /** Ends any claim on the job. */
  setJobStatus(id: number, status: JobStatus, message: string | null = null): void {
    this.transaction(() => {
      this.#run('UPDATE jobs SET status = ?, message = ? WHERE id = ?', status, message, id);
      this.#run('DELETE FROM claims WHERE job = ?', id);
    });
  }

  removeJob(id: number): void {
    this.#run('DELETE FROM jobs WHERE id = ?', id);
  }

  /** By the id of each pending job that another app has in its queue: the name of that app's computer. */
  rivalJobs(): Map<number, string> {
    const claims = this.#all<Claim>('SELECT * FROM claims');
    return new Map(claims.filter(isRival).map(({ job, host }) => [job, host]));
  }

  /** Makes a job pending, and this process's to run. False if it is gone, or another app has it. */
  claimJob(id: number): boolean {
    return this.transaction(() => {
      if (this.rivalJobs().has(id) || this.#all('SELECT 1 FROM jobs WHERE id = ?', id).length === 0)
        return false;
      this.setJobStatus(id, 'pending');
      this.#run('INSERT OR REPLACE INTO claims VALUES (?, ?, ?, ?)', id, ...OWNER, Date.now());
      return true;
    });
  }

  renewClaims(): void {
    this.#run('UPDATE claims SET renewed = ? WHERE host = ? AND pid = ?', Date.now(), ...OWNER);
  }

  releaseClaims(): void {
    this.#run('DELETE FROM claims WHERE host = ? AND pid = ?', ...OWNER);
  }

  /** Changes whenever another connection has written. */
  revision(): number {
    return this.#all<{ data_version: number }>('PRAGMA data_version')[0].data_version;
  }

  /** For work that can be left undone: it gives up at once where the file is busy or cannot be written. */
  ifPossible<T>(work: () => T): T | undefined {
    try {
      return this.#waiting(0, work);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return undefined;
    }
  }

  /** undefined where it was never set. */
  setting(key: string): unknown {
    const json =
      this.#unsaved.get(key) ??
      this.#all<{ value: string }>('SELECT value FROM settings WHERE key = ?', key)[0]?.value;
    return json && plain(json);
  }

  /** Does not wait, as for a job that is storing a fit: the setting is then written a moment later, or on closing. */
  setSetting(key: string, value: unknown): void {
    this.#unsaved.set(key, encode(value).json);
    try {
      this.#saveSettings(0);
    } catch (error) {
      this.#unsaved.delete(key);
      throw error;
    }
  }

  refuseCopyAt(path: string): void {
    if (existsSync(path) && realpathSync(path) === realpathSync(this.path)) {
      throw new UserError('That is the open project itself. Give the copy another name.');
    }
    // SQLite would take that journal for the copy's own, and undo the other file's write in it.
    if (existsSync(journalOf(path)))
      throw new UserError(`${path} is being written, or was at a crash. Give the copy another name.`);
  }

  /** Writes a compact copy. A file already at `path` is replaced only once the copy is whole. */
  saveCopy(path: string): void {
    this.refuseCopyAt(path);
    this.ifPossible(() => this.#saveSettings(LOCK_MILLISECONDS));
    writeWhole(path, (partial) => {
      try {
        copyInto(this.#database, partial);
      } catch (error) {
        throw explain(error, path);
      }
    });
  }

  close(): void {
    try {
      this.#saveSettings(LOCK_MILLISECONDS);
      // A write that was killed before it changed the file leaves a journal, which only the next write removes.
      if (existsSync(journalOf(this.path))) this.ifPossible(() => this.requireWritable());
    } finally {
      this.#database.close();
    }
  }

  #waiting<T>(patience: number, work: () => T): T {
    this.#database.pragma(`busy_timeout = ${patience}`);
    try {
      return work();
    } finally {
      this.#database.pragma(`busy_timeout = ${LOCK_MILLISECONDS}`);
    }
  }

  #saveSettings(patience: number): void {
    clearTimeout(this.#retry);
    if (this.#unsaved.size === 0) return;
    const save = (): void => {
      for (const entry of this.#unsaved) this.#run('INSERT OR REPLACE INTO settings VALUES (?, ?)', ...entry);
    };
    try {
      this.#waiting(patience, () => this.transaction(save));
      this.#unsaved.clear();
    } catch (error) {
      if (patience > 0 || (error as { cause?: { code?: string } }).cause?.code !== 'SQLITE_BUSY') throw error;
      this.#retry = setTimeout(() => {
        try {
          this.#saveSettings(0);
        } catch {
          // The next setting, or closing, tries again and reports it.
        }
      }, RETRY_MILLISECONDS);
    }
  }

  #linkOf(sourceId: number): Link | undefined {
    const [row] = this.#all<{ value: string }>('SELECT value FROM links WHERE item = ?', sourceId);
    return row && (plain(row.value) as Link);
  }

  /**
   * A dataset names its source's folder and file of trials. Those of a relinked source keep the names that its
   * first has, so that the same data is still the same dataset, and its folds still belong together.
   */
  #namesBeforeMove(sourceId: number): Partial<Dataset> {
    const [row] = this.#all<{ names: string }>(
      `SELECT json_object('name', dataset.value -> '$.name', 'choices', dataset.value -> '$.choices') AS names
      FROM links JOIN items source ON source.id = item JOIN items dataset ON dataset.parent = item
      WHERE item = ? AND dataset.kind = 'dataset'
        AND json_extract(links.value, '$.path', '$.choices') != json_extract(source.value, '$.path', '$.choices')
      ORDER BY dataset.id LIMIT 1`,
      sourceId,
    );
    if (!row) return {};
    const { name, choices } = plain(row.names) as Dataset;
    return { name, choices: choices ?? undefined };
  }

  #add<K extends Kind>(
    kind: K,
    parent: number | null,
    name: string,
    outline: Outlines[K],
    value: Values[K],
    isCandidate: (id: number) => boolean = () => true,
  ): number {
    const { json, arrays } = encode(value);
    const digest = digestOf({ json, arrays });
    return this.transaction(() => {
      const siblings = this.#all<{ id: number; name: string; digest: string }>(
        'SELECT id, name, digest FROM items WHERE parent IS ?',
        parent,
      );
      const same = siblings.find((sibling) => sibling.digest === digest && isCandidate(sibling.id));
      if (same) return this.repeat(same.id);
      const sql = 'INSERT INTO items (kind, parent, name, digest, outline, value) VALUES (?, ?, ?, ?, ?, ?)';
      const id = this.#run(sql, kind, parent, unusedName(name, siblings), digest, encode(outline).json, json);
      const addPiece = this.#database.prepare('INSERT INTO arrays VALUES (?, ?, ?, ?)');
      for (const [number, bytes] of arrays.entries()) {
        for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
          addPiece.run(id, number, start, bytes.subarray(start, start + PIECE_BYTES));
        }
      }
      return id;
    });
  }

  #read(kind: Kind, id: number, without: string[]): unknown {
    const read = (): unknown => {
      const [row] = this.#all<{ value: string }>(
        `SELECT json_remove(value${', ?'.repeat(without.length)}) AS value FROM items WHERE id = ? AND kind = ?`,
        ...without,
        id,
        kind,
      );
      if (!row) throw new UserError(`That ${kind} is no longer in the project.`);
      const pieces = this.#database.prepare<[number, number], { start: number; bytes: Uint8Array }>(
        'SELECT start, bytes FROM arrays WHERE item = ? AND number = ?',
      );
      return decode(row.value, (number, bytes) => {
        let filled = 0;
        for (const piece of pieces.iterate(id, number)) {
          bytes.set(piece.bytes, piece.start);
          filled += piece.bytes.length;
        }
        if (filled !== bytes.length) {
          throw new UserError(
            `Part of this ${kind} is missing from the project file. Delete it and make it again.`,
          );
        }
      });
    };
    return this.#explained(this.#database.transaction(read));
  }

  #all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#explained(() => this.#database.prepare<unknown[], Row>(sql).all(...values));
  }

  /** Returns the id of the last row inserted. */
  #run(sql: string, ...values: unknown[]): number {
    return this.#explained(() => Number(this.#database.prepare(sql).run(...values).lastInsertRowid));
  }

  #explained<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw explain(error, this.path, this.#database);
    }
  }
}

/** Outlines, tasks and settings hold no typed arrays. */
function plain(json: string): unknown {
  return decode(json, () => {
    throw new TypeError('Only the value of an item can hold typed arrays.');
  });
}
