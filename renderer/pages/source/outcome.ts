// What a source's forms say of their settings.
import { type DatasetRecipe, datasetRecipe } from '../../../core/data/selection/recipe.ts';
import type { TrialSelection } from '../../../core/data/selection/selection.ts';
import type { SourceSummary } from '../../../core/data/source/summary.ts';
import { UserError } from '../../../core/errors.ts';
import { whole } from '../../../core/views/wording.ts';
import { findProblem } from '../../forms/problem.ts';

type LeftOut = TrialSelection['leftOut'];

export interface Kept {
  kept: string;
  /** Of trials. */
  leftOut: string;
}

const REASONS: Record<keyof LeftOut, string> = {
  byCondition: 'by condition',
  bad: 'marked as bad',
  noEvent: 'without the event',
  tooShort: 'too short',
  notRecorded: 'not recorded',
};

export const leftOutText = (leftOut: Partial<LeftOut>): string =>
  Object.entries(leftOut)
    .flatMap(([reason, count]) => (count > 0 ? [`${whole(count)} ${REASONS[reason as keyof LeftOut]}`] : []))
    .join(', ');

/** @param select throws a `UserError` where the recipe keeps nothing */
export function outcomeOf<Own extends Kept>(
  recipe: DatasetRecipe,
  select: () => Own,
): Partial<Own> & { problem: string | null } {
  const refused = (problem: string): Partial<Own> & { problem: string } => ({
    ...({} as Partial<Own>),
    problem,
  });
  const problem = findProblem(datasetRecipe, recipe);
  if (problem) return refused(problem);
  try {
    return { ...select(), problem };
  } catch (error) {
    if (error instanceof UserError) return refused(error.message);
    throw error;
  }
}

/** Why nothing can be built on a source as it was read; null if something can. */
export function sourceProblem(summary: SourceSummary): string | null {
  if (summary.guesses.some(({ status }) => status === 'unsettled'))
    return 'Answer the source’s open questions first, under “Find states”.';
  return summary.kind === 'session' && summary.diagnosis
    ? 'The source cannot be used as it was read. See its warning.'
    : null;
}

/** Why a source cannot be decoded, whatever the settings; null if it may be. */
export function decodingProblem(summary: SourceSummary): string | null {
  if (summary.kind === 'arrays')
    return summary.arrays.length < 2 ? 'This source has no array of movement beside its spikes.' : null;
  // The arrays of such a file can be decoded as they are, however its session was read.
  if (['MAT-file', 'NumPy arrays'].includes(summary.format)) return null;
  return (
    sourceProblem(summary) ??
    (summary.behaviour.length === 0 ? 'This source has no behaviour to decode.' : null)
  );
}
