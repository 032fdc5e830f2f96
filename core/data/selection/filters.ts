// Which units and trials a recipe asks for by their labels. Sessions and array sources share these rules.
import { UserError } from '../../errors.ts';
import { marksFor, rowsOfMarks } from '../session/bad-trials.ts';
import type { BadTrials, TrialCondition, Unit } from '../session/session.ts';
import type { DatasetRecipe } from './recipe.ts';

export type UnitFilter = Pick<DatasetRecipe, 'areas' | 'qualities' | 'excludeUnits'>;

/** As `excludeUnits` takes it: "7", or "probe00:7". */
export const unitKey = ({ id, probe }: Unit): string => (probe === null ? id : `${probe}:${id}`);

/** A `*` stands for any text. */
function matches(pattern: string, text: string): boolean {
  const [head, ...rest] = pattern.split('*');
  const tail = rest.pop();
  if (tail === undefined) return pattern === text;
  let at = head.length;
  const inOrder = rest.every((part) => {
    const found = text.indexOf(part, at);
    at = found + part.length;
    return found >= 0;
  });
  return inOrder && text.startsWith(head) && text.slice(at).endsWith(tail);
}

export const isCalled = (unit: Unit, pattern: string): boolean =>
  matches(pattern, unit.id) || matches(pattern, unitKey(unit));

/** [units] Whether each passes. Where no unit has a quality label, all pass any choice of qualities. */
export function wantedUnits(units: Unit[], { areas, qualities, excludeUnits }: UnitFilter): boolean[] {
  const labelled = units.some(({ quality }) => quality !== null);
  return units.map(
    (unit) =>
      (areas === null || (unit.area !== null && areas.includes(unit.area))) &&
      (!labelled || qualities.includes(unit.quality ?? 'unlabelled')) &&
      !excludeUnits.some((pattern) => isCalled(unit, pattern)),
  );
}

/** Gives why a trial is left out; null if it passes. Throws a `UserError` for a condition that there is none of. */
export function trialFilter(
  conditions: TrialCondition[],
  marks: BadTrials[] | undefined,
  recipe: Pick<DatasetRecipe, 'conditions'>,
): (trial: number) => 'byCondition' | 'bad' | null {
  const filters = recipe.conditions.map(({ name, values }) => {
    const condition = conditions.find((candidate) => candidate.name === name);
    if (condition) return (trial: number) => values.includes(condition.values[trial]);
    const names = conditions.map((other) => other.name).join(', ');
    throw new UserError(
      `This session has no condition "${name}". ${names ? `Choose from: ${names}.` : 'It has none to select trials by.'}`,
    );
  });
  const bad = rowsOfMarks(marksFor(marks, recipe));
  return (trial) =>
    !filters.every((passes) => passes(trial)) ? 'byCondition' : bad.has(trial) ? 'bad' : null;
}
