import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Database } from 'better-sqlite3';
import { fitName } from '../analysis/candidate.ts';
import type { Dataset } from '../data/dataset.ts';
import { splitOf } from '../data/split.ts';
import { type Decoding, METHOD_LABELS } from '../decoding/result.ts';
import { UserError } from '../errors.ts';
import { counted } from '../figures/wording.ts';
import type { Posterior } from '../inference/result.ts';
import type { FitSpec } from '../inference/spec.ts';
import { decode, digestOf, encode } from './encoding.ts';
import { connect, explain, LOCK_MILLISECONDS } from './file.ts';
import type { Item, JobRecord, JobStatus, Kind, LightValues, Outlines, Values } from './records.ts';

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

function datasetName({ recipe, offsets, channels }: Dataset): string {
  if (!recipe?.window) return `${counted(offsets.length - 1, 'trial')}, ${counted(channels, 'channel')}`;
  if (recipe.until) return `${recipe.align} to ${recipe.until}`;
  return `${recipe.align ?? 'Continuous'}, ${recipe.window[0]} to ${recipe.window[1]} s`;
}

function unusedName(name: string, siblings: { name: string }[]): string {
  const taken = new Set(siblings.map((sibling) => sibling.name));
  let unused = name;
  for (let count = 2; taken.has(unused); count++) unused = `${name} (${count})`;
  return unused;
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

  /** Only new work needs the source to be at its path still. */
  addSource({ path, summary, choices, testPath }: Values['source'], name = summary.name): number {
    const outline = { simulated: summary.simulated };
    return this.#add('source', null, name, outline, { path: resolve(path), summary, choices, testPath });
  }

  addDataset(sourceId: number, dataset: Dataset): number {
    const outline = { simulated: dataset.simulated, trials: dataset.offsets.length - 1 };
    const { fold } = splitOf(dataset);
    const name = `${fold > 0 ? `Fold ${fold} of ` : ''}${datasetName(dataset)}`;
    return this.#add('dataset', sourceId, name, outline, dataset);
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
    return this.#read(kind, id, []) as Values[K];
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
    return light;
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

  addJob(parent: number | null, name: string, task: unknown): number {
    const sql = "INSERT INTO jobs (parent, name, status, task) VALUES (?, ?, 'pending', ?)";
    return this.#run(sql, parent, name, encode(task).json);
  }

  jobs<Task>(): JobRecord<Task>[] {
    return this.#all<JobRecord<string>>(
      'SELECT id, parent, name, status, message, task FROM jobs ORDER BY id',
    ).map((row) => ({ ...row, task: plain(row.task) as Task }));
  }

  setJobStatus(id: number, status: JobStatus, message: string | null = null): void {
    this.#run('UPDATE jobs SET status = ?, message = ? WHERE id = ?', status, message, id);
  }

  removeJob(id: number): void {
    this.#run('DELETE FROM jobs WHERE id = ?', id);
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

  /** Writes a compact copy. A file already at `path` is replaced only once the copy is whole. */
  saveCopy(path: string): void {
    if (existsSync(path) && realpathSync(path) === realpathSync(this.path)) {
      throw new UserError('That is the open project itself. Give the copy another name.');
    }
    this.#saveSettings(LOCK_MILLISECONDS);
    const partial = `${path}.${randomUUID()}.partial`;
    try {
      this.#database.prepare('VACUUM INTO ?').run(partial);
      renameSync(partial, path);
    } catch (error) {
      rmSync(partial, { force: true });
      throw explain(error, path);
    }
  }

  close(): void {
    try {
      this.#saveSettings(LOCK_MILLISECONDS);
    } finally {
      this.#database.close();
    }
  }

  #saveSettings(patience: number): void {
    clearTimeout(this.#retry);
    if (this.#unsaved.size === 0) return;
    this.#database.pragma(`busy_timeout = ${patience}`);
    try {
      this.transaction(() => {
        for (const entry of this.#unsaved)
          this.#run('INSERT OR REPLACE INTO settings VALUES (?, ?)', ...entry);
      });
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
    } finally {
      this.#database.pragma(`busy_timeout = ${LOCK_MILLISECONDS}`);
    }
  }

  #add<K extends Kind>(
    kind: K,
    parent: number | null,
    name: string,
    outline: Outlines[K],
    value: Values[K],
  ): number {
    const { json, arrays } = encode(value);
    const digest = digestOf({ json, arrays });
    return this.transaction(() => {
      const siblings = this.#all<{ id: number; name: string; digest: string }>(
        'SELECT id, name, digest FROM items WHERE parent IS ?',
        parent,
      );
      const same = siblings.find((sibling) => sibling.digest === digest);
      if (same) return same.id;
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
      throw explain(error, this.path);
    }
  }
}

/** Outlines, tasks and settings hold no typed arrays. */
function plain(json: string): unknown {
  return decode(json, () => {
    throw new TypeError('Only the value of an item can hold typed arrays.');
  });
}
