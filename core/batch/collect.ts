// Gathers what the tasks left: into files across the sessions, and into a project. It needs no source.
import { poolSessions } from '../analysis/sessions/pool.ts';
import { reduceSession, type SessionPart } from '../analysis/sessions/reduce.ts';
import { setupDifference } from '../analysis/sessions/setup.ts';
import { summarisePool } from '../analysis/sessions/summary.ts';
import { onUserError } from '../errors.ts';
import { csvText } from '../io/writers/csv-text.ts';
import { jsonText } from '../io/writers/whole.ts';
import { runOperation } from '../operations/index.ts';
import { sessionFit, warningsOfFit } from '../store/derived.ts';
import { differenceOf } from '../store/fingerprint.ts';
import { writeResults } from '../store/folder.ts';
import { withoutFolders } from '../store/paths.ts';
import type { Project } from '../store/project.ts';
import { unlessDamaged } from '../store/record.ts';
import { sessionsReport } from '../views/sessions/report.ts';
import { type COLLECTED, folderOf, OUTCOME, sessionsIn, TASK, type Tell } from './folder.ts';
import { type BatchPool, sessionRows, summaryOf } from './outputs.ts';
import { changed, finished, hasResults, type SessionState, type State, statesOf } from './state.ts';
import { addSession, storedFolds, storedSource } from './stored.ts';

/** Reads a source whose files look different, as they do after a copy, or once another is put beside them. */
async function recheck(folder: string, path: string): Promise<State> {
  const stored = storedSource(folder);
  const read = await runOperation({ kind: 'open', path, choices: stored.choices });
  const difference = differenceOf(stored, read);
  if (!difference) return finished(OUTCOME.read(folder)?.failures ?? []);
  return changed(`The source has changed since it was fitted: ${difference}. Run the batch again.`);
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

/** A session's results, and its fits' warnings. With a project, it adds them to that. */
function gather(folder: string, session: SessionState, project: Project | null): [SessionPart[], string[]] {
  const folds = hasResults(session) ? storedFolds(folder, OUTCOME.read(folder)?.files ?? []) : [];
  if (project && folds.length > 0) addSession(project, folder, session.name, folds);
  const fits = folds.flatMap((fold) => fold.fits.map(({ light }) => light));
  return [reduceSession(fits.flatMap((fit) => sessionFit(fit, 0))), fits.flatMap(warningsOfFit)];
}

/** Writes the files across the sessions. One whose own files are damaged has `failed`. */
export async function collectInto(
  out: string,
  project: Project | null,
  tell: Tell,
): Promise<{ states: SessionState[]; pools: BatchPool[] }> {
  const states = statesOf(out, sessionsIn(out));
  for (const session of states.filter(({ state }) => state === 'touched')) {
    tell(`Reading ${session.name} again`);
    const state = recheck(folderOf(out, session), session.path);
    Object.assign(session, await state.catch(onUserError(({ message }) => changed(message))));
  }
  const sessions = states.map((session, id) => {
    const folder = folderOf(out, session);
    const [parts, warnings] = unlessDamaged(
      () => gather(folder, session, project),
      ({ message }) => {
        Object.assign(session, { state: 'failed', detail: message });
        return [[], []];
      },
    );
    const { name, path, state } = session;
    // These files may be shared, so they have the session's name where a message has its path.
    const files = [path, out, TASK.read(folder)?.flags.trials?.toString()];
    const shareable = (text: string): string =>
      withoutFolders(text.replaceAll(path, name).replaceAll(out, '.'), files);
    const detail = shareable(session.detail);
    const told = [...new Set(warnings.map(shareable)), ...(state === 'incomplete' ? [detail] : [])];
    const lack = hasResults(session) ? '' : `Not collected (${state}). ${detail}`.trim();
    return { id, name, folder: session.folder, state, detail, warnings: told, parts, lack };
  });

  const summaries = poolSessions(sessions).map(summarisePool);
  const pooled = new Set(summaries.flatMap(({ pool }) => pool.members.map(({ id }) => id)));
  const pools = summaries.map((summary) => {
    const isAlike = ({ setup }: SessionPart): boolean => !setupDifference(setup, summary.pool.setup);
    const unpooled = summary.pool.leftOut.filter(
      ({ id }) => !pooled.has(id) && sessions[id].parts.some(isAlike),
    );
    return { ...summary, unpooled };
  });
  await writeResults(out, {
    'report.html': sessionsReport(pools, sessions, warningsOf(sessions)),
    'summary.json': jsonText(summaryOf(sessions, pools)),
    'sessions.csv': csvText(sessionRows(sessions, pools)),
  } satisfies Record<(typeof COLLECTED)[number], unknown>);
  return { states, pools };
}
