import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { crc32 } from 'node:zlib';
import type { Database } from 'better-sqlite3';
import { fitName } from '../analysis/compare/candidate.ts';
import type { Dataset } from '../data/dataset.ts';
import type { Decoding } from '../decoding/result.ts';
import { UserError } from '../errors.ts';
import { writeWhole } from '../io/writers/whole.ts';
import type { FitSpec } from '../ssm/spec.ts';
import { type Claim, isRival, OWNER } from './claims.ts';
import { digestOf, encode } from './encoding.ts';
import { connect, copyInto, explain, journalOf, LOCK_MILLISECONDS } from './file.ts';
import { datasetName, decodingName, unusedName } from './names.ts';
import { isSameFile } from './paths.ts';
import { DamagedError, LEFT_OUT, orDamage, readRecord } from './record.ts';
import type {
  FitResults,
  Item,
  JobRecord,
  JobStatus,
  Kind,
  LightValues,
  Link,
  Outlines,
  Values,
} from './records.ts';
import {
  plain,
  rawRecord,
  STATE_NAMES,
  verifiedChecksums,
  writeArrays,
  writeNote,
  LINK_CHECKSUM,
} from './rows.ts';
import { RECORD_VERSION } from './versions.ts';

const RETRY_MILLISECONDS = 200;
const SUPERSEDED = 'superseded';
const EARLIER = ' (earlier reading)';

/** A source's own record. Its link has the rest. */
type FirstReading = Omit<Values['source'], 'fingerprint'>;

const OUTLINES: { [K in Kind]: (value: Omit<Values[K], 'fingerprint'>) => Outlines[K] } = {
  source: ({ summary }) => ({ simulated: summary.simulated }),
  dataset: ({ simulated, offsets }) => ({ simulated, trials: offsets.length - 1 }),
  fit: ({ fit: { spec, model, activeStates, heldOut, seconds } }) => ({
    model: spec.model,
    emissions: spec.emissions,
    activeStates,
    latents: model.D,
    heldOutPerBin: heldOut && heldOut.logLikelihood / heldOut.bins,
    bitsPerSpike: heldOut?.coSmoothing?.bitsPerSpike ?? null,
    seconds,
  }),
  decoding: ({ methods }) => ({ meanR2: methods[0].meanR2 }),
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
   * @param revises the source that this reads again. It goes if nothing was made from it, and is marked if its answers were wrong.
   */
  addSource(
    source: Values['source'],
    { name = source.summary.name, revises }: { name?: string; revises?: number } = {},
  ): number {
    return this.transaction(() => {
      const items = this.items();
      const old = items.find(({ id }) => id === revises);
      if (!old) return this.#addSource(source, name);
      const pending = this.jobs().filter(({ status }) => status === 'pending');
      const oldName = old.superseded ? old.name.replace(EARLIER, '') : old.name;
      // Items that an app has deleted count, as Undo can bring them back.
      if (![...items, ...pending].some(({ parent }) => parent === old.id)) {
        this.remove(old.id);
        return this.#reinstate(this.#addSource(source, oldName), oldName);
      }
      const { choices, fingerprint } = this.read('source', old.id);
      const isSame = (a: unknown, b: unknown): boolean => isDeepStrictEqual(a, plain(encode(b).json));
      if (isSame(choices, source.choices) || isSame(fingerprint.content, source.fingerprint.content))
        return this.#addSource(source, name);
      this.rename(
        old.id,
        unusedName(
          oldName + EARLIER,
          items.filter((item) => item !== old),
        ),
      );
      this.setNote(old.id, SUPERSEDED, true);
      return this.#reinstate(this.#addSource(source, oldName), oldName);
    });
  }

  setLink(sourceId: number, link: Link): void {
    const { json } = encode(link);
    this.transaction(() => {
      this.#run('INSERT OR REPLACE INTO links VALUES (?, ?, ?)', sourceId, identityOf(link), json);
      this.setNote(sourceId, LINK_CHECKSUM, crc32(json));
    });
  }

  /** Where a source was when it was added. */
  firstPath(sourceId: number): string {
    return this.#read<FirstReading>('source', sourceId).path;
  }

  addDataset(sourceId: number, dataset: Dataset): number {
    return this.#add('dataset', sourceId, datasetName(dataset), {
      ...dataset,
      ...this.#namesBeforeMove(sourceId),
    });
  }

  addFit(
    datasetId: number,
    { fit, analyses, origin, version, names }: Omit<FitResults, 'dataset'>,
    name = `${origin ? 'Applied ' : ''}${fitName(fit.spec)}`,
  ): number {
    return this.transaction(() => {
      const id = this.#add('fit', datasetId, name, { fit, analyses, origin, version });
      if (names) this.nameStates(id, names);
      return id;
    });
  }

  addDecoding(sourceId: number, decoding: Decoding): number {
    return this.#add('decoding', sourceId, decodingName(decoding), decoding);
  }

  /** Oldest first. Loads no arrays. */
  items(): Item[] {
    const superseded = this.#notes(SUPERSEDED);
    return this.#all<Omit<Item, 'outline'> & { json: string; checksum: number | null }>(
      `SELECT id, kind, parent, name, items.outline AS json, seals.outline AS checksum
      FROM items LEFT JOIN seals ON item = id ORDER BY id`,
    ).map(({ json, checksum, ...item }) => {
      const isSound = checksum === null || checksum === crc32(json);
      const outline = (isSound && plain(json)) || this.#outlineAnew(item.kind, item.id);
      return { ...item, outline, ...(item.id in superseded && { superseded: true }) } as Item;
    });
  }

  /** @throws DamagedError where what is read is not what was saved */
  read<K extends Kind>(kind: K, id: number): Values[K] {
    if (kind !== 'source') return this.#read(kind, id);
    const { summary } = this.#read<FirstReading>(kind, id);
    const [row] = this.#all<{ value: string; checksum: string | null }>(
      'SELECT links.value, notes.value AS checksum FROM links LEFT JOIN notes ON notes.item = links.item AND key = ? WHERE links.item = ?',
      LINK_CHECKSUM,
      id,
    );
    const link =
      row &&
      (row.checksum === null || Number(row.checksum) === crc32(row.value)) &&
      (plain(row.value) as Link | undefined);
    if (!link)
      throw new DamagedError(
        'This item is damaged: its place and its answers are lost. Open the source again.',
      );
    const { guesses, ...place } = link;
    return { ...place, summary: { ...summary, guesses } } as Values[K];
  }

  /** Leaves the largest arrays on the disk. */
  readLight<K extends keyof LightValues>(kind: K, id: number): LightValues[K] {
    return this.#read(kind, id, LEFT_OUT[kind]);
  }

  /** The fits that were made of a dataset, and not just applied to it, but for damaged ones. */
  madeFits(datasetId: number): { id: number; spec: FitSpec; version: string }[] {
    const sql = "SELECT id FROM items WHERE parent = ? AND kind = 'fit'";
    return this.#all<{ id: number }>(sql, datasetId).flatMap(({ id }) => {
      const head = orDamage(() => this.#read<Values['fit']>('fit', id, LEFT_OUT.head));
      return head instanceof DamagedError || head.origin
        ? []
        : { id, spec: head.fit.spec, version: head.version };
    });
  }

  /** What is kept with an item, and goes when it does. undefined where there is none, or it is damaged. */
  note<Value>(id: number, key: string): Value | undefined {
    return this.#notes<Value>(key, id)[id];
  }

  setNote(id: number, key: string, value: unknown): void {
    this.transaction(() => writeNote(this.#database, id, key, value));
  }

  /** By the id of a fit: what the user calls each state. An empty name leaves the default. */
  stateNames(): Record<number, string[]> {
    return this.#notes(STATE_NAMES);
  }

  nameStates(fitId: number, names: string[]): void {
    this.setNote(fitId, STATE_NAMES, names);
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
    )
      .map((row) => ({ ...row, task: plain(row.task) as Task }))
      .filter(({ task }) => task !== undefined);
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
    if (isSameFile(path, this.path)) {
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

  #addSource({ fingerprint, summary, choices, testPath, ...source }: Values['source'], name: string): number {
    const path = resolve(source.path);
    const link = { path, choices, testPath, fingerprint, guesses: summary.guesses };
    const twins = this.#all<{ item: number }>('SELECT item FROM links WHERE identity = ?', identityOf(link))
      .filter(({ item }) => !(orDamage(() => this.read('source', item)) instanceof DamagedError))
      .map(({ item: id }) => ({ id, path: this.read('source', id).path, first: this.firstPath(id) }));
    const isHere = existsSync(path);
    const same =
      twins.find((twin) => twin.path === path) ??
      twins.find((twin) => twin.first === path || (isHere && !existsSync(twin.path)));
    const id = same
      ? this.repeat(same.id)
      : this.#add('source', null, name, { path, summary, choices, testPath });
    // Results from another computer do not undo a relinking.
    if (!same || isHere) this.setLink(id, link);
    return id;
  }

  /** The user may have gone back to the answers of a reading that is marked. */
  #reinstate(id: number, name: string): number {
    if (!this.note(id, SUPERSEDED)) return id;
    this.setNote(id, SUPERSEDED, undefined);
    this.rename(id, name);
    return id;
  }

  #notes<Value>(key: string, id: number | null = null): Record<number, Value> {
    const sql = `SELECT * FROM notes WHERE key = ? AND ${id === null ? '? IS NULL' : 'item = ?'}`;
    const rows = this.#all<{ item: number; value: string; checksum: number }>(sql, key, id);
    const sound = rows.filter(({ value, checksum }) => crc32(value) === checksum);
    return Object.fromEntries(sound.map(({ item, value }) => [item, plain(value) as Value]));
  }

  /** In place of one that is damaged. Empty where the item is too. */
  #outlineAnew<K extends Kind>(kind: K, id: number): Outlines[K] | object {
    const value = orDamage(() => this.#read<Values[K]>(kind, id, [...LEFT_OUT.dataset, ...LEFT_OUT.head]));
    return value instanceof DamagedError ? {} : OUTLINES[kind](value);
  }

  /**
   * A dataset names its source's folder and file of trials. Those of a relinked source keep the names that its
   * first has, so that the same data is still the same dataset, and its folds still belong together.
   */
  #namesBeforeMove(sourceId: number): Partial<Dataset> {
    const [row] = this.#all<{ names: string }>(
      `SELECT json_object('name', dataset.value -> '$.name', 'choices', dataset.value -> '$.choices') AS names
      FROM links JOIN items source ON source.id = item JOIN items dataset ON dataset.parent = item
      WHERE item = ? AND dataset.kind = 'dataset' AND json_valid(dataset.value)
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
    value: Omit<Values[K], 'fingerprint'>,
  ): number {
    const encoded = encode(value);
    const [digest, outline] = [digestOf(encoded), encode(OUTLINES[kind](value)).json];
    return this.transaction(() => {
      const siblings = this.#all<{
        id: number;
        name: string;
        digest: string;
        outline: string;
        version: number;
      }>(
        `SELECT id, name, digest, items.outline, ifnull(version, 0) AS version
        FROM items LEFT JOIN seals ON item = id WHERE parent IS ?`,
        parent,
      );
      // Two sources' summaries may be equal where their spikes are not.
      const same = siblings.find((other) => {
        if (other.digest === digest) return kind !== 'source' && verifiedChecksums(this.#database, other.id);
        // An older record's digest is of its shape then.
        if (kind !== 'dataset' || other.version === RECORD_VERSION || other.outline !== outline) return false;
        return orDamage(() => digestOf(encode(this.#read(kind, other.id)))) === digest;
      });
      if (same) return this.repeat(same.id);
      const sql = 'INSERT INTO items (kind, parent, name, digest, outline, value) VALUES (?, ?, ?, ?, ?, ?)';
      const id = this.#run(sql, kind, parent, unusedName(name, siblings), digest, outline, encoded.json);
      writeArrays(this.#database, id, encoded);
      return id;
    });
  }

  #read<Value>(kind: Kind, id: number, without?: string[]): Value {
    const read = (): Value => readRecord(kind, rawRecord(this.#database, kind, id), without);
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
