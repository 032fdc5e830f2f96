// Gathers what the tasks left: into files across the sessions, and into a project. It needs no source.
import { join, resolve } from 'node:path';
import { poolSessions } from '../../analysis/sessions/pool.ts';
import { reduceSession, type SessionResults } from '../../analysis/sessions/reduce.ts';
import { setupDifference } from '../../analysis/sessions/setup.ts';
import { summarisePool } from '../../analysis/sessions/summary.ts';
import { UserError } from '../../errors.ts';
import { sessionsReport } from '../../views/sessions/report.ts';
import { scoreTable } from '../../views/sessions/table.ts';
import { counted } from '../../views/wording.ts';
import { csvText } from '../../io/writers/csv-text.ts';
import { jsonText, writeFiles } from '../../io/writers/whole.ts';
import { refuseWritingInto } from '../../store/paths.ts';
import { differenceOf } from '../../store/fingerprint.ts';
import type { Project } from '../../store/project.ts';
import { SOME_FAILED } from '../exit-codes.ts';
import type { Flags } from '../../settings/flags.ts';
import { refuseReplacing } from '../../store/folder.ts';
import { inProject, sourceAt } from '../project.ts';
import { aligned } from '../table.ts';
import { folderOf, OUTCOME, sessionsIn, TASK } from './folder.ts';
import { sessionRows, summaryOf } from './outputs.ts';
import { finished, hasResults, type SessionState, type State, statesOf } from './state.ts';
import { describeState, tally } from './status.ts';
import { sessionFit } from '../../store/derived.ts';
import { DamagedError } from '../../store/record.ts';
import { addSession, storedFolds, storedSource } from './stored.ts';

const NAMES = ['report.html', 'summary.json', 'sessions.csv'];
export const collectedFiles = (out: string): string[] => NAMES.map((name) => join(out, name));

/** Reads a source whose files look different, as they do after a copy, or once another is put beside them. */
async function recheck(folder: string, { name, path }: SessionState): Promise<State> {
  console.error(`Reading ${name} again`);
  try {
    const difference = differenceOf(
      storedSource(folder),
      await sourceAt(path, TASK.read(folder)?.flags ?? {}),
    );
    if (!difference) return finished(OUTCOME.read(folder)?.failures ?? []);
    return {
      state: 'changed',
      detail: `The source has changed since it was fitted: ${difference}. Run the batch again.`,
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { state: 'changed', detail: error.message };
  }
}

/** Each warning once, with the sessions that it is of. */
function warningsOf(warned: { name: string; warnings: string[] }[]): string[] {
  const names = new Map<string, string[]>();
  for (const { name, warnings } of warned)
    for (const warning of new Set(warnings)) names.set(warning, [...(names.get(warning) ?? []), name]);
  return [...names].map(
    ([warning, own]) =>
      `${warning} (${own.slice(0, 4).join(', ')}${own.length > 4 ? ` and ${own.length - 4} more` : ''})`,
  );
}

/** Whether every session was done. */
export async function collectInto(out: string, project: Project | null): Promise<boolean> {
  const states: (SessionState & { warnings: string[] })[] = statesOf(out, sessionsIn(out)).map((own) => ({
    ...own,
    warnings: [],
  }));
  for (const session of states.filter(({ state }) => state === 'touched'))
    Object.assign(session, await recheck(folderOf(out, session), session));
  const sessions = states.map((session, id): SessionResults => {
    const [{ name }, folder] = [session, folderOf(out, session)];
    try {
      if (hasResults(session)) {
        const folds = storedFolds(folder, OUTCOME.read(folder)?.files ?? []);
        if (project) addSession(project, folder, name, folds);
        const fits = folds.flatMap((fold) => fold.fits.map(({ light }) => light));
        const warnings = fits.flatMap(({ dataset, fit }) => [...dataset.warnings, ...fit.warnings]);
        session.warnings = [...new Set([...warnings, ...(session.detail ? [session.detail] : [])])];
        return { id, name, parts: reduceSession(fits.flatMap((fit) => sessionFit(fit, 0))), lack: '' };
      }
    } catch (error) {
      if (!(error instanceof DamagedError)) throw error;
      Object.assign(session, { state: 'failed', detail: error.message });
    }
    // The report may be shared, so it has the session's name where the cause has its path.
    const cause = session.detail.replaceAll(session.path, name).replaceAll(out, '.');
    return { id, name, parts: [], lack: `Not collected (${session.state}). ${cause}`.trim() };
  });

  const unfinished = states.filter(({ state }) => state !== 'done');
  const summaries = poolSessions(sessions).map(summarisePool);
  const contents = [
    sessionsReport(summaries, sessions, warningsOf(states)),
    jsonText(summaryOf(states, summaries)),
    csvText(sessionRows(sessions, summaries)),
  ];
  writeFiles(collectedFiles(out).map((file, index) => [file, contents[index]]));
  const pooled = new Set(summaries.flatMap(({ pool }) => pool.members.map(({ id }) => id)));
  const tables = summaries.flatMap(({ pool, scores: own }) => [
    `${counted(pool.members.length, 'session')} (${pool.name})`,
    ...(own ? aligned(scoreTable(own)) : []),
    ...pool.leftOut
      .filter(
        ({ id }) =>
          !pooled.has(id) && sessions[id].parts.some(({ setup }) => !setupDifference(setup, pool.setup)),
      )
      .map(({ name, reason }) => `Left out: ${name}. ${reason}`),
  ]);
  const added = project ? `, and added the results to ${project.path}` : '';
  console.log(
    [
      ...tables,
      ...unfinished.map(describeState),
      tally(states),
      `Wrote ${NAMES.join(', ')} in ${out}${added}`,
    ].join('\n'),
  );
  return unfinished.length === 0;
}

export async function collect(given: string, flags: Flags): Promise<void> {
  const out = resolve(given);
  const paths = sessionsIn(out).map(({ path }) => path);
  if (flags.project) refuseWritingInto(paths, [String(flags.project)]);
  refuseReplacing(collectedFiles(out));
  if (!(await inProject(paths[0], flags, (project) => collectInto(out, project))))
    process.exitCode = SOME_FAILED;
}
