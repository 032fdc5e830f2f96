// A project's fits, session by session. It reads no bins but those of a dataset that it meets for the first time.
import { groupsOf } from '../analysis/sessions/estimates.ts';
import {
  type DataScores,
  reduceSession,
  scoreData,
  type SessionFit,
  type SessionResults,
} from '../analysis/sessions/reduce.ts';
import { setupOf } from '../analysis/sessions/setup.ts';
import { splitOf } from '../data/splits/split.ts';
import type { FitSpec } from '../ssm/spec.ts';
import type { Project } from '../store/project.ts';
import type { Item } from '../store/records.ts';

/** A setting of the project. A dataset never changes and its id is never used again, so an entry stays true. */
const KEPT = 'dataScores';
export type KeptScores = Record<string, DataScores>;

export const scoresKey = (datasetId: number, family: FitSpec['emissions']): string =>
  `${datasetId} ${family}`;
const keptIn = (project: Project): KeptScores => (project.setting(KEPT) ?? {}) as KeptScores;

export function keepScores(project: Project, scores: KeptScores): void {
  if (Object.keys(scores).length > 0) project.setSetting(KEPT, { ...keptIn(project), ...scores });
}

/** Sources with one path are readings of one session, also where only some of them have been relinked. */
export function sessionsInProject(project: Project, items = project.items()): SessionResults[] {
  const kept = keptIn(project);
  const found: KeptScores = {};
  const children = new Map(groupsOf(items, ({ parent }) => parent).map((own) => [own[0].parent, own]));
  const under = (parent: number | null, kind: Item['kind']): Item[] =>
    (children.get(parent) ?? []).filter((item) => item.kind === kind);

  function fitsOf({ id, parent }: Item): SessionFit[] {
    const made = under(id, 'fit')
      .map((item) => project.readLight('fit', item.id))
      .filter(({ origin }) => !origin);
    if (made.length === 0) return [];
    const dataset = project.readLight('dataset', id);
    return made.map(({ fit, analyses }) => {
      const key = scoresKey(id, fit.spec.emissions);
      const data = kept[key] ?? (found[key] ??= scoreData(project.read('dataset', id), fit));
      const setup = setupOf(dataset, fit.spec.emissions);
      return {
        reading: Number(parent),
        setup,
        binSeconds: dataset.binSeconds,
        fold: splitOf(dataset).fold,
        data,
        fit,
        analyses,
      };
    });
  }

  const moves = project.moves();
  const placeOf = ({ id }: Item): string => {
    const { path } = project.read('source', id);
    return moves.get(path) ?? path;
  };
  const sessions = groupsOf(under(null, 'source'), placeOf).map((readings) => {
    const fits = readings.flatMap(({ id }) => under(id, 'dataset').flatMap(fitsOf));
    const { id, name } = readings.find((source) => source.id === fits.at(-1)?.reading) ?? readings[0];
    return {
      id,
      name,
      parts: reduceSession(fits),
      lack: 'No model has been fitted to it. One that was only applied does not count.',
    };
  });
  project.ifPossible(() => keepScores(project, found));
  return sessions;
}
