// Recipes that version 0.1.0 stored, in the present form and with the meaning that they had.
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
