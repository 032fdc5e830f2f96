// Gathers what the tasks left: into files across the sessions, and into a project. It needs no source.
import { poolSessions } from '../analysis/sessions/pool.ts';
import { reduceSession, type SessionResults } from '../analysis/sessions/reduce.ts';
import { setupDifference } from '../analysis/sessions/setup.ts';
import { type PoolSummary, summarisePool } from '../analysis/sessions/summary.ts';
import { UserError } from '../errors.ts';
import { csvText } from '../io/writers/csv-text.ts';
import { jsonText } from '../io/writers/whole.ts';
import { openSource } from '../operations/open-source.ts';
import { sessionFit } from '../store/derived.ts';
import { differenceOf } from '../store/fingerprint.ts';
import { writeResults } from '../store/folder.ts';
import { withoutFolders } from '../store/paths.ts';
import type { Project } from '../store/project.ts';
import { DamagedError } from '../store/record.ts';
import { sessionsReport } from '../views/sessions/report.ts';
import { type COLLECTED, folderOf, OUTCOME, sessionsIn, TASK, type Tell } from './folder.ts';
import { sessionRows, summaryOf } from './outputs.ts';
import { finished, hasResults, type SessionState, type State, statesOf } from './state.ts';
import { addSession, storedFolds, storedSource } from './stored.ts';

/** Reads a source whose files look different, as they do after a copy, or once another is put beside them. */
async function recheck(folder: string, path: string): Promise<State> {
  try {
    const stored = storedSource(folder);
    const difference = differenceOf(stored, await openSource(path, stored.choices));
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

/** A session's results and its fits' warnings. One whose files are damaged becomes `failed`. */
function gather(
  folder: string,
  session: SessionState,
  project: Project | null,
): Pick<SessionResults, 'parts'> & { warnings: string[] } {
  try {
    const folds = hasResults(session) ? storedFolds(folder, OUTCOME.read(folder)?.files ?? []) : [];
    if (project && folds.length > 0) addSession(project, folder, session.name, folds);
    const fits = folds.flatMap((fold) => fold.fits.map(({ light }) => light));
    const warnings = fits.flatMap(({ dataset, fit }) => [...dataset.warnings, ...fit.warnings]);
    return { parts: reduceSession(fits.flatMap((fit) => sessionFit(fit, 0))), warnings };
  } catch (error) {
    if (!(error instanceof DamagedError)) throw error;
    Object.assign(session, { state: 'failed', detail: error.message });
    return { parts: [], warnings: [] };
  }
}

/** Writes the files across the sessions. Gives how each session stands, and each pool with those of its setup that are in none. */
export async function collectInto(
  out: string,
  project: Project | null,
  tell: Tell,
): Promise<{
  states: SessionState[];
  pools: (PoolSummary & { unpooled: PoolSummary['pool']['leftOut'] })[];
}> {
  const states = statesOf(out, sessionsIn(out));
  for (const session of states.filter(({ state }) => state === 'touched')) {
    tell(`Reading ${session.name} again`);
    Object.assign(session, await recheck(folderOf(out, session), session.path));
  }
  const sessions = states.map((session, id) => {
    const folder = folderOf(out, session);
    const { parts, warnings } = gather(folder, session, project);
    const { name, path, state } = session;
    // These files may be shared, so they have the session's name where a message has its path.
    const files = [path, out, TASK.read(folder)?.flags.trials?.toString()];
    const shareable = (text: string): string =>
      withoutFolders(text.replaceAll(path, name).replaceAll(out, '.'), files);
    const detail = shareable(session.detail);
    return {
      id,
      name,
      folder: session.folder,
      state,
      detail,
      parts,
      warnings: [...new Set(warnings.map(shareable)), ...(state === 'incomplete' ? [detail] : [])],
      lack: hasResults(session) ? '' : `Not collected (${state}). ${detail}`.trim(),
    };
  });

  const summaries = poolSessions(sessions).map(summarisePool);
  await writeResults(out, {
    'report.html': sessionsReport(summaries, sessions, warningsOf(sessions)),
    'summary.json': jsonText(summaryOf(sessions, summaries)),
    'sessions.csv': csvText(sessionRows(sessions, summaries)),
  } satisfies Record<(typeof COLLECTED)[number], unknown>);
  const pooled = new Set(summaries.flatMap(({ pool }) => pool.members.map(({ id }) => id)));
  const pools = summaries.map((summary) => ({
    ...summary,
    unpooled: summary.pool.leftOut.filter(
      ({ id }) =>
        !pooled.has(id) &&
        sessions[id].parts.some(({ setup }) => !setupDifference(setup, summary.pool.setup)),
    ),
  }));
  return { states, pools };
}
