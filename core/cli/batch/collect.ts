// Gathers what the tasks left: into files across the sessions, and into a project. It needs no source.
import { join, resolve } from 'node:path';
import { poolSessions } from '../../analysis/sessions/pool.ts';
import type { SessionResults } from '../../analysis/sessions/reduce.ts';
import { setupDifference } from '../../analysis/sessions/setup.ts';
import { summarisePool } from '../../analysis/sessions/summary.ts';
import type { Dataset } from '../../data/dataset.ts';
import { UserError } from '../../errors.ts';
import { sessionsReport } from '../../views/sessions/report.ts';
import { scoreTable } from '../../views/sessions/table.ts';
import { counted } from '../../views/wording.ts';
import { csvText } from '../../io/writers/csv-text.ts';
import { jsonText, writeFiles } from '../../io/writers/whole.ts';
import { refuseWritingInto } from '../../store/exports/export.ts';
import { differenceOf } from '../../store/fingerprint.ts';
import { keepScores, type KeptScores, scoresKey } from '../../operations/project-sessions.ts';
import { keptShelf } from '../../operations/project-sweep.ts';
import type { Project } from '../../store/project.ts';
import type { Values } from '../../store/records.ts';
import { SOME_FAILED } from '../exit-codes.ts';
import type { Flags } from '../flags.ts';
import { refuseReplacing } from '../out-folder.ts';
import { inProject, sourceAt } from '../project.ts';
import { aligned } from '../table.ts';
import { folderOf, OUTCOME, sessionsIn, TASK } from './folder.ts';
import { sessionRows, summaryOf } from './outputs.ts';
import { finished, hasResults, type SessionState, type State, statesOf } from './state.ts';
import { describeState, tally } from './status.ts';
import { load, RESULTS, type Results, SOURCE } from './stored.ts';

const NAMES = ['report.html', 'summary.json', 'sessions.csv'];
export const collectedFiles = (out: string): string[] => NAMES.map((name) => join(out, name));

/** A stored file that cannot be read. Unlike a failure of the project, it costs one session. */
class Unreadable extends Error {}

function read<Value>(folder: string, file: string): Value {
  try {
    return load(join(folder, file));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new Unreadable(`${join(folder, file)} cannot be read. Delete it, and run the batch again.`);
  }
}

/** Reads a source whose files look different, as they do after a copy, or once another is put beside them. */
async function recheck(folder: string, { name, path }: SessionState): Promise<State> {
  console.error(`Reading ${name} again`);
  try {
    const difference = differenceOf(
      load(join(folder, SOURCE)),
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

/** All of the session, or none of it. What the project has already is not added again. */
function addSession(project: Project, folder: string, name: string, { folds }: Results): KeptScores {
  return project.transaction(() => {
    const sourceId = project.addSource(read<Values['source']>(folder, SOURCE), name);
    const scores: KeptScores = {};
    for (const { file, data, fits } of folds) {
      const dataset = read<Dataset>(folder, file);
      const datasetId = project.addDataset(sourceId, dataset);
      const shelf = keptShelf(
        project,
        datasetId,
        fits.map(({ spec }) => spec),
      );
      for (const fit of fits.filter(({ spec }) => !shelf.has(spec)))
        shelf.put({ ...read<Values['fit']>(folder, fit.file), dataset });
      scores[scoresKey(datasetId, fits[0].spec.emissions)] = data;
    }
    return scores;
  });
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
  const scores: KeptScores = {};
  const sessions = states.map((session, id): SessionResults => {
    const [{ name }, folder] = [session, folderOf(out, session)];
    try {
      if (hasResults(session)) {
        const results = read<Results>(folder, RESULTS);
        if (project) Object.assign(scores, addSession(project, folder, name, results));
        session.warnings = [...new Set([...results.warnings, ...(session.detail ? [session.detail] : [])])];
        return { id, name, parts: results.parts, lack: '' };
      }
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      Object.assign(session, { state: 'failed', detail: error.message });
    }
    // The report may be shared, so it has the session's name where the cause has its path.
    const cause = session.detail.replaceAll(session.path, name).replaceAll(out, '.');
    return { id, name, parts: [], lack: `Not collected (${session.state}). ${cause}`.trim() };
  });
  if (project) keepScores(project, scores);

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
