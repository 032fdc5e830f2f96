import { UserError } from '../errors.ts';
import { fitSpec } from '../ssm/spec.ts';
import type { ExportKind } from '../store/exports/export-kinds.ts';
import { candidatesOf, type SweepSpec } from '../operations/sweep-spec.ts';
import { digestOf, encode } from '../store/encoding.ts';
import { parseChoices, parseExports, parseRecipe, parseSweep } from '../operations/flags.ts';
import type { Flags } from '../settings/flags.ts';
import { AUTOMATIC } from '../settings/setting.ts';

/** A batch takes the lists of a sweep, with the defaults of a fit. */
export const withDefaults = (flags: Flags): Flags => ({
  model: fitSpec.parse({}).model,
  states: AUTOMATIC,
  emissions: AUTOMATIC,
  ...flags,
});

/** A task that names no family was written before version 0.3, whose default was Gaussian. */
export const asQueued = (flags: Flags): Flags => ({ emissions: 'gaussian', ...flags });

interface Settings {
  sweep: SweepSpec;
  kinds: ExportKind[];
  /** One model alone needs no score. */
  compared: boolean;
  /** The same for two sets of flags that ask for the same results. */
  key: string;
}

export function parseSettings(flags: Flags): Settings {
  const [sweep, recipe, kinds] = [parseSweep(flags), parseRecipe(flags), parseExports(flags)];
  if (recipe.fold !== undefined && sweep.folds > 1)
    throw new UserError('--fold chooses one fold, and --folds several. Leave out one of them.');
  const key = digestOf(encode([parseChoices(flags), recipe, sweep, kinds]));
  return { sweep, kinds, compared: candidatesOf(sweep).length > 1, key };
}
