// Decides which sessions are still to be done, and runs them here or hands them to Slurm.
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { join, resolve } from 'node:path';
import { UserError } from '../../errors.ts';
import { counted } from '../../views/wording.ts';
import { refuseWritingInto } from '../../store/paths.ts';
import { SOME_FAILED } from '../exit-codes.ts';
import { parseChoices, parseThreads } from '../../operations/flags.ts';
import type { Flags } from '../../settings/flags.ts';
import { shellWord } from '../../settings/lists.ts';
import { prepareFolder, refuseReplacing } from '../../store/folder.ts';
import { inProject } from '../project.ts';
import { sweep } from '../sweep.ts';
import { CLAIM, claiming, claimOn } from './claims.ts';
import { collectedFiles, collectInto } from './collect.ts';
import { BATCH, folderName, folderOf, isBatch, OUTCOME, type Session, SESSIONS, TASK } from './folder.ts';
import { distinctSources, readList, sessionNames } from './list.ts';
import { runHere } from './local.ts';
import { parseSettings, withDefaults } from './settings.ts';
import { parseSlurm, type SlurmOptions, submit, writeArrays } from './slurm.ts';
import { isActive, lastWords, stateOfOutcome, statesOf } from './state.ts';
import { describeState, tally } from './status.ts';

type Planned = Session & { flags: Flags };

/** The flags that say where and how a batch runs, and have no part in its results. */
const OF_THE_RUN = ['out', 'list', 'project', 'threads', 'estimate', 'slurm', 'script', 'sbatch', 'atOnce'];

function plan(paths: string[], given: Flags): Planned[] {
  const shared = withDefaults(
    Object.fromEntries(Object.entries(given).filter(([name]) => !OF_THE_RUN.includes(name))),
  );
  const { trials } = parseChoices(shared);
  const listed = [
    ...paths.map((path) => ({ path, flags: {} })),
    ...(given.list ? readList(String(given.list)) : []),
  ];
  const sources = distinctSources(listed);
  if (sources.length < listed.length)
    console.error(`note: ${counted(listed.length - sources.length, 'repeat')} of a source left out.`);
  if (trials && existsSync(trials) && sources.filter(({ flags }) => !flags.trials).length > 1)
    throw new UserError(
      '--trials would give several sessions the same trials. Put it after each source, in the file of --list.',
    );
  const names = sessionNames(sources.map(({ path }) => path));
  return sources.map(({ path, flags: own }, index) => {
    const flags = { ...shared, ...(trials && { trials }), ...own };
    return { name: names[index], path, folder: folderName(path), key: parseSettings(flags).key, flags };
  });
}

function prepare(out: string, sessions: Planned[], { project }: Flags): void {
  refuseWritingInto(
    sessions.flatMap(({ path, flags }) => [path, parseChoices(flags).trials]),
    [out, ...(project ? [String(project)] : [])],
  );
  refuseReplacing([...collectedFiles(out), BATCH.path(out)]);
  if (!isBatch(out) && collectedFiles(out).some(existsSync))
    throw new UserError(
      `${out} holds other results, whose report would be replaced. Choose another folder for --out.`,
    );
  prepareFolder(join(out, SESSIONS));
}

function alone<Result>(out: string, work: () => Promise<Result>): Promise<Result> {
  const claim = claimOn(out);
  if (claim)
    throw new UserError(
      `Process ${claim.pid} on ${claim.host} is running this batch. Wait for it or, if it is gone, delete ${CLAIM.path(out)}.`,
    );
  return claiming(out, work);
}

/** Makes these the batch's sessions, and gives those that are neither done nor under way. */
function adopt(out: string, sessions: Planned[]): Planned[] {
  const states = statesOf(out, sessions);
  const clash = states.find((own) => isActive(own) && TASK.read(folderOf(out, own))?.key !== own.key);
  if (clash)
    throw new UserError(
      `${clash.name} is still ${clash.state} with other settings (${clash.detail}). Wait for it, cancel it, or choose another --out.`,
    );
  const kept = new Set(sessions.map(({ folder }) => folder));
  const dropped = BATCH.read(out)?.sessions.filter(({ folder }) => !kept.has(folder)) ?? [];
  if (dropped.length > 0)
    console.error(
      `note: This list lacks ${counted(dropped.length, 'session')} of the last run. What they gave stays in ${out}, but is not collected.`,
    );
  BATCH.write(out, {
    sessions: sessions.map(({ name, path, folder, key }) => ({ name, path, folder, key })),
  });
  const skipped = states.filter((own) => own.state === 'done' || isActive(own));
  if (skipped.length > 0) console.error(`Skipping ${tally(skipped)}`);
  const skips = new Set(skipped.map(({ folder }) => folder));
  return sessions.filter(({ folder }) => !skips.has(folder));
}

function assign(out: string, session: Planned, log: string): void {
  const { path, key, flags } = session;
  const folder = folderOf(out, session);
  prepareFolder(folder);
  OUTCOME.remove(folder);
  CLAIM.remove(folder);
  TASK.write(folder, { path, key, flags, log });
}

/** Gives the signal that cut it short, if one did. */
async function runAllHere(
  out: string,
  due: Planned[],
  threads?: number,
): Promise<NodeJS.Signals | undefined> {
  for (const [index, session] of due.entries()) {
    const [folder, log] = [folderOf(out, session), `${SESSIONS}/${session.folder}/log.txt`];
    console.error(`Session ${index + 1} of ${due.length}: ${session.name}`);
    assign(out, session, log);
    const { how, interrupt } = await runHere(folder, join(out, log), threads);
    if (interrupt) return interrupt;
    if (!OUTCOME.read(folder)) {
      const cause = `Its process ${how}, perhaps for lack of memory. Its log says: ${lastWords(join(out, log))}`;
      OUTCOME.write(folder, { key: session.key, stamps: [], files: [], failures: [cause] });
      CLAIM.remove(folder);
    }
    const state = stateOfOutcome(folder, session);
    if (state && state.state !== 'done') console.error(describeState({ ...session, ...state }));
  }
  return undefined;
}

function handToSlurm(out: string, due: Planned[], options: SlurmOptions, flags: Flags): void {
  for (const array of writeArrays(out, due, options)) {
    for (const [index, session] of array.sessions.entries()) assign(out, session, array.logs[index]);
    const size = counted(array.sessions.length, 'session');
    console.log(flags.script ? `sbatch ${shellWord(array.script)}` : `${submit(array, options)} (${size})`);
  }
  const [status, collect] = ['status', 'collect'].map(
    (step) => `switchyard batch ${step} ${shellWord(String(flags.out))}`,
  );
  console.error(
    `${due.length === 0 ? 'There is nothing to submit. ' : ''}Follow it with ${status}, and end with ${collect}`,
  );
}

export async function runBatch(paths: string[], flags: Flags): Promise<void> {
  const [sessions, threads] = [plan(paths, flags), parseThreads(flags)];
  if (flags.estimate) {
    const [{ name, path, flags: own }] = sessions;
    console.log(`Of ${counted(sessions.length, 'session')}, the first is ${name}.`);
    return sweep(path, { ...own, threads: flags.threads, estimate: true }, parseSettings(own).compared);
  }
  if (flags.out === undefined) throw new UserError('Give --out DIR, the folder to write to.');
  const out = resolve(String(flags.out));

  if (flags.slurm || flags.script) {
    if (flags.project)
      throw new UserError(
        'Tasks on a cluster write no project. Give --project to batch collect, once they have ended.',
      );
    const options = parseSlurm(out, flags);
    prepare(out, sessions, flags);
    return alone(out, async () => handToSlurm(out, adopt(out, sessions), options, flags));
  }
  if (flags.sbatch || flags.atOnce)
    throw new UserError('--sbatch and --at-once are for a cluster. Add --slurm, or leave them out.');
  prepare(out, sessions, flags);
  await inProject(sessions[0].path, flags, async (project) => {
    const interrupt = await alone(out, () => runAllHere(out, adopt(out, sessions), threads));
    if (interrupt) {
      console.error('Stopped. The same command goes on from here.');
      process.exitCode = 128 + constants.signals[interrupt];
    } else if (!(await collectInto(out, project))) process.exitCode = SOME_FAILED;
  });
}
