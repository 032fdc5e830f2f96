// Trials that their source marks as unfit for analysis. How the animal did is no such mark.
import type { DatasetRecipe } from '../selection/recipe.ts';
import type { BadTrials, TrialCondition } from './session.ts';

const named = (words: string): RegExp =>
  new RegExp(`^(is|has)?(trials?)?(is|has)?(${words})(trials?)?(flag|mask)?$`);
const GOOD = 'good|valid|included?|keep|usable|accepted';
const BAD = 'bad|invalid|excluded?|reject(ed)?|art[ei]facts?|discard(ed)?';
const [GOOD_NAME, BAD_NAME, VERDICT_NAME] = [GOOD, BAD, 'quality|status|qc'].map(named);
const [GOOD_WORD, BAD_WORD] = [`${GOOD}|ok|clean`, BAD].map((words) => new RegExp(`^(${words})$`));
const [YES, NO] = [/^(1|true|t|yes|y|x)$/, /^(0|false|f|no|n)$/];

const plainName = (name: string): string => name.toLowerCase().replace(/^.*\.|[^a-z]/g, '');

/**
 * A column that says yes or no, or good or bad, as marks. A yes is good unless the name says otherwise, and a
 * trial with no value is not marked. null for any other column.
 */
export function badTrialsIn({ name, values }: TrialCondition): BadTrials | null {
  const [good, bad] = BAD_NAME.test(plainName(name)) ? [NO, YES] : [YES, NO];
  const rows: number[] = [];
  for (const [row, value] of values.entries()) {
    const word = String(value ?? '')
      .trim()
      .toLowerCase();
    if (bad.test(word) || BAD_WORD.test(word)) rows.push(row);
    else if (word !== '' && !good.test(word) && !GOOD_WORD.test(word)) return null;
  }
  return { column: name, rows };
}

/** The marks of the columns whose names say that they tell good trials from bad. */
export function findBadTrials(conditions: TrialCondition[]): BadTrials[] {
  return conditions.flatMap((condition) => {
    const name = plainName(condition.name);
    const isMark =
      GOOD_NAME.test(name) ||
      BAD_NAME.test(name) ||
      (VERDICT_NAME.test(name) &&
        condition.values.some((value) => BAD_WORD.test(String(value).toLowerCase())));
    return (isMark && badTrialsIn(condition)) || [];
  });
}

/** The marks that hold for a recipe: a choice of a column's values overrules that column. */
export const marksFor = (
  marks: BadTrials[] = [],
  { conditions }: Pick<DatasetRecipe, 'conditions'>,
): BadTrials[] =>
  marks.filter(({ column, rows }) => rows.length > 0 && !conditions.some(({ name }) => name === column));

export const rowsOfMarks = (marks: BadTrials[]): Set<number> => new Set(marks.flatMap(({ rows }) => rows));
