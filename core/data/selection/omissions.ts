// What a dataset leaves out beyond its recipe's labels, and how the user is told.
import type { Omissions } from '../dataset.ts';
import { marksFor } from '../session/bad-trials.ts';
import { listUnits } from './checks.ts';
import type { DatasetRecipe } from './recipe.ts';
import type { BadTrials, Unit } from '../session/session.ts';

export function omissionsOf(
  recipe: Pick<DatasetRecipe, 'conditions'>,
  found: { marks?: BadTrials[]; bad: number; excluded: Unit[]; unstable?: Unit[] },
): { omissions?: Omissions } {
  const { marks, bad, excluded, unstable = [] } = found;
  const omissions = {
    ...(bad > 0 && {
      badTrials: { count: bad, columns: marksFor(marks, recipe).map(({ column }) => column) },
    }),
    ...(excluded.length > 0 && { excludedUnits: excluded }),
    ...(unstable.length > 0 && { unstableUnits: unstable }),
  };
  return Object.keys(omissions).length > 0 ? { omissions } : {};
}

export function omissionWarnings({ badTrials, excludedUnits, unstableUnits }: Omissions = {}): string[] {
  return [
    badTrials &&
      `Trials that the source marks as bad, in ${badTrials.columns.join(' or ')}, were left out: ${badTrials.count}. To keep them, answer none to that guess (--good-trials none).`,
    excludedUnits && `Units were left out by id: ${listUnits(excludedUnits)}.`,
    unstableUnits &&
      `Units that appear or vanish during the session were left out, since that would pass for a change of state: ${listUnits(unstableUnits, 100)}. To keep them, choose the trials in which they fire, or keep unstable units (--keep-unstable).`,
  ].filter((warning) => warning !== undefined);
}
