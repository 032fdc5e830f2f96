// What a dataset's form says of its recipe.
import { type DatasetRecipe, datasetRecipe } from '../../../core/data/selection/recipe.ts';
import type { TrialSelection } from '../../../core/data/selection/selection.ts';
import { UserError } from '../../../core/errors.ts';
import { whole } from '../../format.ts';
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
