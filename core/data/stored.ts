// Recipes and datasets that version 0.1.0 stored, in the present form and with the meaning that they had.
import { findBadTrials, rowsOfMarks } from './session/bad-trials.ts';
import type { Dataset } from './dataset.ts';
import type { DatasetRecipe } from './selection/recipe.ts';

type Stored = Pick<DatasetRecipe, 'qualities'>;

const isCurrent = (recipe: Stored): boolean => 'excludeUnits' in recipe;

/** For a decoding's settings too. That version kept every unit with no quality label. */
export const currentUnitFilter = <Settings extends Stored>(settings: Settings): Settings =>
  isCurrent(settings)
    ? settings
    : { ...settings, qualities: [...settings.qualities, 'unlabelled'], excludeUnits: [] };

/** It also kept units that appear or vanish. */
export const currentRecipe = <Recipe extends Stored>(recipe: Recipe): Recipe =>
  isCurrent(recipe) ? recipe : { ...currentUnitFilter(recipe), keepUnstable: true };

/** It also kept bad trials, and took every long silence for a gap. Where that shows, it becomes the user's answer. */
export function currentDataset<
  Own extends Pick<Dataset, 'recipe' | 'choices' | 'conditions' | 'warnings' | 'sessionTimes'>,
>(dataset: Own): Own {
  const { recipe, conditions } = dataset;
  if (!recipe || isCurrent(recipe)) return dataset;
  const unchosen = conditions.filter(({ name }) => !recipe.conditions.some((own) => own.name === name));
  const answers = {
    ...(rowsOfMarks(findBadTrials(unchosen)).size > 0 && { goodTrials: 'none' }),
    ...(dataset.sessionTimes &&
      dataset.warnings.some((text) => /not (being )?recorded/.test(text)) && {
        gaps: 'unrecorded',
      }),
  };
  return { ...dataset, recipe: currentRecipe(recipe), choices: { ...dataset.choices, ...answers } };
}
