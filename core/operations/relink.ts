// Whether a project's source is still where and what it was, and how to follow one that has moved.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { NONE } from '../data/source/guesses.ts';
import { UserError } from '../errors.ts';
import { areCurrent } from '../io/disk/stamps.ts';
import { pairIn } from '../io/layouts/train-and-test.ts';
import { setLink } from '../store/links.ts';
import type { Project } from '../store/project.ts';
import type { Values } from '../store/records.ts';
import { bytesDigest, differenceOf, haveSameSpikeCounts } from '../store/fingerprint.ts';
import { given, id, type OnProgress, operation } from './operation.ts';

type Source = Values['source'];

export interface SourceFault {
  state: 'missing' | 'changed' | 'unreadable';
  /** A fault of the test file stops only the decodings that are tested on it. */
  part: 'source' | 'trials' | 'test';
  message: string;
}

/** Where a source's files are. */
export interface Move {
  path: string;
  trials?: string;
  testPath?: string;
}

const REMEDIES: Record<SourceFault['state'], string> = {
  missing: 'If it has moved, relink it on the source’s page.',
  changed: 'Read it again on the source’s page, and work from that reading.',
  unreadable: '',
};

/** Its trials file is the one that was chosen, or else the one that the reader found. */
export function filesOf({ path, choices, summary, testPath }: Source): Move {
  const trials = choices.trials ?? summary.guesses.find(({ id }) => id === 'trials')?.value;
  return { path, trials: typeof trials === 'string' && trials !== NONE ? trials : undefined, testPath };
}

/** The readers are loaded only now, as most checks need none. */
const reread: typeof import('./sources.ts').open = async (...request) =>
  (await import('./sources.ts')).open(...request);

const ofSource = z.object({ project: given<Project>(), sourceId: id });
type Request = z.output<typeof ofSource>;

/** Reads the files only if they look different from last time, and records how they look now. */
async function changeIn(
  { project, sourceId }: Request,
  source: Source,
  onProgress: OnProgress,
): Promise<string | undefined> {
  const { path, choices, fingerprint: known } = source;
  if (areCurrent(known.stamps)) return known.change;
  const read = await reread({ path, choices }, onProgress);
  const change = differenceOf(source, read);
  const fingerprint = { ...known, stamps: read.fingerprint.stamps, change };
  project.ifPossible(() =>
    project.transaction(() => {
      // It may have been relinked meanwhile.
      if (isDeepStrictEqual(filesOf(project.read('source', sourceId)), filesOf(source)))
        setLink(project, sourceId, { ...source, fingerprint });
    }),
  );
  return change;
}

/** null if the source gives what it gave when it was added. */
async function checkSource(request: Request, onProgress: OnProgress): Promise<SourceFault | null> {
  const source = request.project.read('source', request.sourceId);
  const { path, trials, testPath } = filesOf(source);
  const missing = (part: SourceFault['part'], file: string | undefined): SourceFault | null =>
    file === undefined || existsSync(file)
      ? null
      : { state: 'missing', part, message: `${file} is not there.` };
  const absent = missing('source', path) ?? missing('trials', trials);
  if (absent) return absent;
  let part: SourceFault['part'] = 'source';
  try {
    const change = await changeIn(request, source, onProgress);
    if (change)
      return { state: 'changed', part, message: `${path} has changed since it was added: ${change}.` };
    part = 'test';
    const test = source.fingerprint.test;
    if (testPath && test && existsSync(testPath) && bytesDigest(testPath) !== test)
      return { state: 'changed', part, message: `${testPath} has changed since it was added.` };
    return missing(part, testPath);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { state: 'unreadable', part, message: error.message };
  }
}

export const check = operation({ schema: ofSource, run: checkSource });

/** Makes something from a source's files, unless they are not what the project knows, before or after. */
export async function fromSource<Result>(
  project: Project,
  { sourceId, testPath }: { sourceId: number; testPath?: string },
  onProgress: OnProgress,
  make: (source: Source) => Promise<Result>,
): Promise<Result> {
  const source = project.read('source', sourceId);
  async function requireIntact(): Promise<void> {
    const fault = await check({ project, sourceId }, onProgress);
    if (fault && (fault.part !== 'test' || testPath === source.testPath))
      throw new UserError(`${fault.message} ${REMEDIES[fault.state]}`.trim());
  }
  await requireIntact();
  const result = await make(source);
  await requireIntact();
  return result;
}

/** Looks for a source's other files, given where it is now. Those that are not found keep their old paths. */
export function followMove(source: Source, given: string): Move {
  const old = filesOf(source);
  // A source that is one file stays one, also where its folder is given.
  const inside = resolve(given, basename(old.path));
  const isOneFile = existsSync(inside) && statSync(inside).isFile();
  const [path, paired] = pairIn(given) ?? [isOneFile ? inside : resolve(given)];
  const follow = (file: string | undefined): string | undefined =>
    file &&
    ([
      ...(paired || source.choices.trials !== file ? [] : [file]),
      resolve(path, relative(old.path, file)),
      join(path, basename(file)),
      join(dirname(path), basename(file)),
    ].find(existsSync) ??
      file);
  return { path, trials: follow(old.trials), testPath: old.testPath && (paired ?? follow(old.testPath)) };
}

/**
 * Refuses, with the reason, files that do not give what the source gave. A missing test file may stay so.
 * False if the recording may be the right one, but its file of trials must be found first.
 */
async function relinkSource(
  { project, sourceId, move }: Request & { move: Move },
  onProgress: OnProgress,
): Promise<boolean> {
  const source = project.read('source', sourceId);
  const { path, trials, testPath } = move;
  const refusal = (file: string, reason: string): UserError =>
    new UserError(
      `${file} is not what the project was made from: ${reason}. Nothing was relinked. To work with it, open it as a new source.`,
    );
  const present = testPath && existsSync(testPath) ? testPath : undefined;
  const readWith = (choices: Source['choices']): Promise<Source> =>
    reread({ path, choices, testPath: present }, onProgress);
  const isLost = trials !== undefined && !existsSync(trials);
  const chosen = { ...source.choices, ...(trials && { trials: isLost ? undefined : trials }) };
  // A file of trials that the reader found is named only where it would not find that file again.
  let read = await readWith(source.choices.trials === undefined ? source.choices : chosen);
  if (trials !== undefined && !isLost && filesOf(read).trials !== trials) read = await readWith(chosen);
  const difference = differenceOf(source, read);
  if (difference && isLost && haveSameSpikeCounts(source.summary, read.summary)) return false;
  if (difference) throw refusal(path, difference);
  const test = source.fingerprint.test ?? read.fingerprint.test;
  if (present && test !== read.fingerprint.test) throw refusal(present, 'its arrays hold other values');
  setLink(project, sourceId, { ...read, testPath, fingerprint: { ...read.fingerprint, test } });
  return true;
}

export const relink = operation({ schema: ofSource.extend({ move: given<Move>() }), run: relinkSource });
