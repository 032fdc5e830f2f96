// A folder of results. Its manifest lists the files that Switchyard wrote, which are replaced together. No other is touched.
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import { UserError } from '../errors.ts';
import { fileSize, onDisk, readRange } from '../io/disk/files.ts';
import { jsonText, type Write } from '../io/writers/whole.ts';
import { refuseWritingInto } from './paths.ts';
import { RELEASED_HEADS } from './released-heads.ts';

const MANIFEST = 'switchyard-manifest.json';
/** Hidden folders inside: results that are being written, and whole ones that are being moved into place. */
const [PARTIAL, READY] = ['.switchyard-partial-', '.switchyard-ready'];
/** So much of a file is in its checksum, and so much is searched for the marks of version 0.1.0. */
const [HEAD_BYTES, SEARCHED_BYTES] = [256, 2 ** 16];
const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** `version` is that of the Switchyard that wrote the file, and `head` a CRC-32 of its first bytes. */
const manifestSchema = z.object({
  files: z.record(z.string(), z.object({ version: z.string(), bytes: z.int(), head: z.int() })),
});
type Manifest = z.infer<typeof manifestSchema>;

const headOf = (file: string): number => crc32(readRange(file, 0, HEAD_BYTES));

/** Completes a replacement, also one that a crash cut short. */
function moveIntoPlace(folder: string): void {
  const ready = join(folder, READY);
  if (!existsSync(ready)) return;
  onDisk('write', folder, () => {
    try {
      for (const name of readdirSync(ready)) renameSync(join(ready, name), join(folder, name));
      rmdirSync(ready);
    } catch (error) {
      // A reader and the writer may both be at it.
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      moveIntoPlace(folder);
    }
  });
}

/** null where there is none that can be read. Whoever reads a folder asks this first, and so finds one whole result. */
export function manifestOf(folder: string): Manifest | null {
  moveIntoPlace(folder);
  try {
    return manifestSchema.parse(JSON.parse(readFileSync(join(folder, MANIFEST), 'utf8')));
  } catch {
    return null;
  }
}

/** Whether a file has the size, and the beginning, that it was written with. */
export function likeness(file: string, known: Manifest | null): [size: boolean, head: boolean] {
  const entry = existsSync(file) ? known?.files[basename(file)] : undefined;
  return entry ? [entry.bytes === fileSize(file), entry.head === headOf(file)] : [false, false];
}

/** An empty file has nothing to lose. One of ours that is damaged still has its size, or its beginning. */
function isForeign(file: string): boolean {
  if (likeness(file, manifestOf(dirname(file))).some(Boolean)) return false;
  const text = existsSync(file) ? readRange(file, 0, SEARCHED_BYTES).toString('latin1') : '';
  return text !== '' && !RELEASED_HEADS[basename(file)]?.test(text);
}

/** Refuses to replace a file that Switchyard did not write. It can come before any work. */
export function refuseReplacing(files: string[]): void {
  const foreign = files.find(isForeign);
  if (foreign === undefined) return;
  throw new UserError(
    `${foreign} would be replaced, and is not a result that Switchyard wrote, so it was left alone. Move it, or choose another folder for --out.`,
  );
}

/** The paths of these results in a folder. It refuses any that would change what is `read`, or replace a user's file. */
export function resultFiles(
  folder: string,
  names: readonly string[],
  read: (string | undefined)[] = [],
): string[] {
  const files = names.map((name) => join(folder, name));
  refuseWritingInto(read, files);
  refuseReplacing(files);
  return files;
}

/** Makes the folder, and refuses now what writing these files in it would refuse. */
export function prepareFolder(folder: string, files: string[] = []): void {
  refuseReplacing(files);
  onDisk('write', folder, () => {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  });
  // Appending nothing tries an earlier result for writing, and leaves it as it is.
  for (const file of files.filter(existsSync))
    onDisk('write', file, () => writeFileSync(file, '', { flag: 'a' }));
}

/** Runs `work` to its end, and only then lets an interrupt end the process. */
async function uninterrupted(work: () => void): Promise<void> {
  let received: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => void (received = signal);
  for (const signal of INTERRUPTS) process.on(signal, hold);
  try {
    work();
  } finally {
    // A signal is delivered in the event loop's next whole turn.
    await setImmediate();
    await setImmediate();
    for (const signal of INTERRUPTS) process.off(signal, hold);
    if (received && process.listenerCount(received) === 0) process.kill(process.pid, received);
  }
}

/** Writes these files, by their names, in place of earlier ones: all of them, or none. */
export async function writeResults(folder: string, contents: Record<string, string | Write>): Promise<void> {
  prepareFolder(
    folder,
    Object.keys(contents).map((name) => join(folder, name)),
  );
  const files = { ...manifestOf(folder)?.files };
  await uninterrupted(() => {
    for (const name of readdirSync(folder).filter((entry) => entry.startsWith(PARTIAL)))
      rmSync(join(folder, name), { recursive: true, force: true });
    const partial = onDisk('write', folder, () => mkdtempSync(join(folder, PARTIAL)));
    const write = (name: string, content: string | Write): void =>
      onDisk('write', join(folder, name), () => {
        const file = join(partial, name);
        if (typeof content === 'string') writeFileSync(file, content);
        else content(file);
        files[name] = { version: manifest.version, bytes: fileSize(file), head: headOf(file) };
      });
    try {
      for (const [name, content] of Object.entries(contents)) write(name, content);
      write(MANIFEST, jsonText({ files } satisfies Manifest));
      // From here on, the new result is the folder's.
      onDisk('write', folder, () => renameSync(partial, join(folder, READY)));
      moveIntoPlace(folder);
    } finally {
      rmSync(partial, { recursive: true, force: true });
    }
  });
}
