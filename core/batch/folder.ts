// A batch's folder. Each file in it has one writer, and appears whole or not at all.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { UserError } from '../errors.ts';
import { jsonText, writeFiles } from '../io/writers/whole.ts';
import { onDisk, readBytes } from '../io/disk/files.ts';
import type { Flags } from '../settings/flags.ts';
import { digestOf, encode } from '../store/encoding.ts';
import { listFolder } from '../io/disk/folders.ts';

export const SESSIONS = 'sessions';
/** The files that `collect` writes. */
export const COLLECTED = ['report.html', 'summary.json', 'sessions.csv'] as const;

/** Takes a line for the user on what is under way. */
export type Tell = (line: string) => void;

export interface JsonFile<Value> {
  path(folder: string): string;
  /** undefined where it is absent. */
  read(folder: string): Value | undefined;
  write(folder: string, value: Value): void;
  remove(folder: string): void;
}

export function jsonFile<Value>(name: string, schema: z.ZodType<Value>): JsonFile<Value> {
  const path = (folder: string): string => join(folder, name);
  return {
    path,
    read(folder) {
      try {
        return schema.parse(JSON.parse(String(readBytes(path(folder)))));
      } catch (error) {
        if (!(error instanceof UserError))
          throw new UserError(`${path(folder)} was changed or damaged. Delete it, and run the batch again.`);
        if (/^ENO(ENT|TDIR)$/.test(String((error.cause as NodeJS.ErrnoException).code))) return undefined;
        throw error;
      }
    },
    write: (folder, value) => writeFiles([[path(folder), jsonText(value)]]),
    remove: (folder) => onDisk('write', path(folder), () => rmSync(path(folder), { force: true })),
  };
}

/** `key` is a digest of its settings, and `folder` is in `sessions`. */
const session = z.object({ name: z.string(), path: z.string(), folder: z.string(), key: z.string() });
export type Session = z.infer<typeof session>;
/** With all of its settings. `compared` is false where its one model needs no score. */
export type Planned = Session & { flags: Flags; compared: boolean };

/** The sessions of the latest run. */
export const BATCH = jsonFile('batch.json', z.object({ sessions: z.array(session) }));

/** In a session's folder: what its task is to do. `log` is from the batch's folder, which may be copied. */
export const TASK = jsonFile(
  'task.json',
  z.object({
    path: z.string(),
    key: z.string(),
    flags: z.record(z.string(), z.union([z.string(), z.array(z.string()), z.literal(true), z.undefined()])),
    log: z.string(),
  }),
);

const outcome = z.object({
  key: z.string(),
  /** How the source's files looked before they were read. */
  stamps: z.array(z.tuple([z.string(), z.string()])),
  /** From the session's folder: all that it stored. None where the session failed. */
  files: z.array(z.string()),
  failures: z.array(z.string()),
});
export type Outcome = z.infer<typeof outcome>;
/** The last thing that a task writes. */
export const OUTCOME = jsonFile('outcome.json', outcome);

export const isBatch = (out: string): boolean => existsSync(BATCH.path(out));

export function sessionsIn(out: string): Session[] {
  const batch = BATCH.read(out);
  if (!batch) throw new UserError(`${out} holds no batch. Give the folder that batch had as --out.`);
  return batch.sessions;
}

export const folderOf = (out: string, { folder }: Pick<Session, 'folder'>): string =>
  join(out, SESSIONS, folder);

/**
 * Gives each session's folder its name. That ends in a digest of the path alone, so a session keeps its folder as the
 * list grows, and starts with the session's name, which may be shared.
 */
export function folderNamer(out: string | undefined): (path: string, name: string) => string {
  const sessions = out && join(out, SESSIONS);
  const found = sessions && existsSync(sessions) ? listFolder(sessions).folders : [];
  const existing = new Map(found.map((folder) => [folder.split('-').at(-1), folder]));
  return (path, name) => {
    const digest = digestOf(encode(path)).slice(0, 10);
    const start = name
      .replace(/[^\w.]+/g, '-')
      .slice(-48)
      .replace(/^[-.]+/, '');
    return existing.get(digest) ?? `${start || 'session'}-${digest}`;
  };
}
