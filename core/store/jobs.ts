// A project's record of the work that has given no result, and of which app is doing each.
import { type Claim, isRival, OWNER } from './claims.ts';
import type { Connection } from './connection.ts';
import { encode } from './encoding.ts';
import { plain } from './rows.ts';

/** A job is `pending` from the moment it is asked for, so a crash needs no last write to leave it on record. */
type JobStatus = 'pending' | 'failed' | 'cancelled';

export interface JobRecord<Task = unknown> {
  id: number;
  /** The item that its result will belong to. */
  parent: number | null;
  name: string;
  status: JobStatus;
  /** Why it failed. */
  message: string | null;
  task: Task;
}

export class Jobs {
  readonly #file: Connection;

  constructor(file: Connection) {
    this.#file = file;
  }

  add(parent: number | null, name: string, task: unknown): number {
    const sql = "INSERT INTO jobs (parent, name, status, task) VALUES (?, ?, 'pending', ?)";
    return this.#file.run(sql, parent, name, encode(task).json);
  }

  list<Task>(): JobRecord<Task>[] {
    const rows = this.#file.all<JobRecord<string>>('SELECT * FROM jobs ORDER BY id');
    return rows
      .map((row) => ({ ...row, task: plain(row.task) as Task }))
      .filter(({ task }) => task !== undefined);
  }

  /** Ends any claim on the job. */
  setStatus(id: number, status: JobStatus, message: string | null = null): void {
    this.#file.transaction(() => {
      this.#file.run('UPDATE jobs SET status = ?, message = ? WHERE id = ?', status, message, id);
      this.#file.run('DELETE FROM claims WHERE job = ?', id);
    });
  }

  remove(id: number): void {
    this.#file.run('DELETE FROM jobs WHERE id = ?', id);
  }

  /** By the id of each pending job that another app has in its queue: the name of that app's computer. */
  rivals(): Map<number, string> {
    const claims = this.#file.all<Claim>('SELECT * FROM claims');
    return new Map(claims.filter(isRival).map(({ job, host }) => [job, host]));
  }

  /** Makes a job pending, and this process's to run. False if it is gone, or another app has it. */
  claim(id: number): boolean {
    return this.#file.transaction(() => {
      if (this.rivals().has(id) || this.#file.all('SELECT 1 FROM jobs WHERE id = ?', id).length === 0)
        return false;
      this.setStatus(id, 'pending');
      this.#file.run('INSERT OR REPLACE INTO claims VALUES (?, ?, ?, ?)', id, ...OWNER, Date.now());
      return true;
    });
  }

  renewClaims(): void {
    this.#file.run('UPDATE claims SET renewed = ? WHERE host = ? AND pid = ?', Date.now(), ...OWNER);
  }

  releaseClaims(): void {
    this.#file.run('DELETE FROM claims WHERE host = ? AND pid = ?', ...OWNER);
  }
}
