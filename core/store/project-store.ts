// The fits of one of a project's datasets.
import { storedKey } from '../analysis/compare/candidate.ts';
import { type DatasetScores, scoreDataset } from '../analysis/compare/held-out.ts';
import type { FitSpec } from '../ssm/spec.ts';
import type { StoredFit } from './derived.ts';
import { cellName } from './names.ts';
import type { Project } from './project.ts';
import type { LightDataset } from './records.ts';
import { readNotes, repeatItem, writeNote } from './rows.ts';
import { type FitStore, THIS_VERSION } from './store.ts';
import { RECORD_VERSION } from './versions.ts';

/**
 * @param wanted those of these that the project has are marked as asked for again, so an app that has deleted one keeps it
 * @param version of the fits that count
 */
export function projectStore(
  project: Project,
  datasetId: number,
  wanted: FitSpec[] = [],
  version = THIS_VERSION,
): FitStore {
  const made = project.madeFits(datasetId).filter((fit) => fit.version === version);
  const ids = new Map(made.map(({ id, spec }) => [storedKey(spec), id]));
  const found = wanted.flatMap((spec) => ids.get(storedKey(spec)) ?? []);
  if (found.length > 0) project.transaction(() => found.forEach((id) => repeatItem(project, id)));
  return {
    has: (spec) => ids.has(storedKey(spec)),
    put(results) {
      const { spec } = results.fit;
      ids.set(storedKey(spec), project.addFit(datasetId, results, cellName(spec)));
    },
  };
}

/** Raise it when the baselines or the scored spans change, and a project works its scores out again. */
const SCORES_VERSION = 2;
const scoresKey = ({ emissions }: FitSpec): string =>
  `scores ${RECORD_VERSION}.${SCORES_VERSION} ${emissions}`;

/** A dataset never changes, so its scores are worked out once. */
export const keepScores = (project: Project, datasetId: number, spec: FitSpec, scores: DatasetScores): void =>
  writeNote(project, datasetId, scoresKey(spec), scores);

/** Reads the fits of a dataset by their ids. Its bins are read only where it is scored for the first time. */
export function fitReader(project: Project, datasetId: number): (id: number) => StoredFit {
  let dataset: LightDataset | undefined;
  const known: Record<string, DatasetScores | undefined> = {};
  function scoresFor(fit: StoredFit['fit']): DatasetScores {
    const key = scoresKey(fit.spec);
    const kept = (known[key] ??= readNotes<DatasetScores>(project, key, datasetId)[datasetId]);
    if (kept) return kept;
    const scores = (known[key] = scoreDataset(project.read('dataset', datasetId), fit));
    project.ifPossible(() => keepScores(project, datasetId, fit.spec, scores));
    return scores;
  }
  return (id) => {
    const light = project.readLight('fit', id);
    dataset ??= project.readLight('dataset', datasetId);
    return { ...light, dataset, scores: light.origin ? null : scoresFor(light.fit) };
  };
}
