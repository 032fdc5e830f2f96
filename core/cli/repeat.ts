// From settings back to the command that gives them. Each flag is read back, so a command is exact or there is none.
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type ImportChoices, NONE } from '../data/source/guesses.ts';
import type { DatasetRecipe } from '../data/selection/recipe.ts';
import { splitOf } from '../data/splits/split.ts';
import { UserError } from '../errors.ts';
import type { Repeat, Study } from '../views/methods/methods.ts';
import { listed } from '../views/wording.ts';
import { flagOf, type Flags, parseChoices, parseRecipe, parseSpec, spell } from './flags.ts';
import { shellWord, spellItem } from './lists.ts';

const OUT = 'repeated';
const SAVED_FIT = 'fit.npz';

const spellList = (items: (string | number | null)[]): string =>
  items.map((item) => (typeof item === 'string' ? spellItem(item) : (item ?? 'nan'))).join(',');

/** A setting as commander would give its flag; undefined where the flag is left out. */
function typed(key: string, value: unknown): Flags[string] {
  if (value === null || value === undefined || value === false) return undefined;
  if (value === true) return true;
  if (key === 'excludeUnits') return spellList(value as string[]) || undefined;
  if (key === 'conditions') {
    return (value as DatasetRecipe['conditions']).map(
      ({ name, values }) => `${spellItem(name)}=${spellList(values)}`,
    );
  }
  if (key === 'roles') {
    const roles = Object.entries(value).map(([name, role]) => `${spellItem(name)}=${role}`);
    return roles.join(',') || undefined;
  }
  if (key === 'inputs') {
    return (value as DatasetRecipe['inputs']).map((input) =>
      [input.kind, input.name, ...(input.kind === 'event' ? [input.seconds] : [])].join(':'),
    );
  }
  return Array.isArray(value) ? spellList(value) || NONE : String(value);
}

/** The words for some settings, and the flags that would not read back as they were meant. */
function spelled(settings: object, parse: (flags: Flags) => object): { words: string[]; lost: string[] } {
  const [words, lost]: string[][] = [[], []];
  for (const [key, value] of Object.entries(settings)) {
    const [name, text] = [flagOf(key), typed(key, value)];
    if (text === undefined) continue;
    const flag = spell(name);
    words.push(...[text].flat().map((one) => (one === true ? flag : `${flag}=${shellWord(one)}`)));
    try {
      // As JSON, in which −0 is 0.
      const read = (parse({ [name]: text }) as Record<string, unknown>)[key];
      if (!isDeepStrictEqual(read, JSON.parse(JSON.stringify(value)))) lost.push(flag);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      lost.push(flag);
    }
  }
  return { words, lost };
}

/** @param source its path, and the answers to its reader's guesses */
export function repeatCommand(
  { dataset, fit, origin }: Omit<Study, 'analyses'>,
  source: { path: string; choices: ImportChoices },
): Repeat {
  const { conditions, align, until, window } = { ...dataset.selection, ...dataset.recipe };
  const { holdout, fold } = splitOf(dataset);
  const recipe = origin
    ? { conditions, align, until, window }
    : { ...dataset.selection, ...dataset.recipe, holdout, fold: fold || undefined };
  const parts = [
    // The file of trials may be given by a relative path, which reads back as a whole one.
    spelled({ ...dataset.choices, ...source.choices }, (flags) => ({
      ...parseChoices(flags),
      trials: flags.trials,
    })),
    spelled(recipe, parseRecipe),
    spelled(origin ? {} : fit.spec, parseSpec),
  ];
  const lost = parts.flatMap((part) => part.lost);
  if (lost.length > 0) {
    return {
      command: null,
      note: `No command repeats this fit, as ${listed(lost)} cannot express what was chosen. To repeat the fit, share the project file and fit its dataset again in the app.`,
    };
  }
  const start = origin ? ['apply', SAVED_FIT] : ['fit'];
  const words = ['switchyard', ...start, shellWord(source.path), ...parts.flatMap((part) => part.words)];
  return {
    command: [...words, `--out=${OUT}`].join(' '),
    note:
      (origin ? `First export the results of the fit of ${origin.source} as ${SAVED_FIT}. ` : '') +
      `Run it in bash or zsh. With the same version of Switchyard it gives the same numbers, in the folder “${OUT}”.`,
  };
}

/** For a report, which may be shared: it names the source, and no folder of the user's disk above that. */
export function shareableRepeat(study: Omit<Study, 'analyses'>, path: string): Repeat {
  const source = resolve(path);
  const choices = { ...study.dataset.choices };
  const shortened = (file: string): string => {
    const inside = resolve(file).startsWith(source + sep);
    const name = inside ? relative(dirname(source), file).replaceAll(sep, '/') : basename(file);
    return name.startsWith('-') || name === NONE ? `./${name}` : name;
  };
  const trials = choices.trials === NONE ? undefined : choices.trials;
  if (trials) choices.trials = shortened(trials);
  const { command, note } = repeatCommand(study, { path: shortened(source), choices });
  const where = ` Its paths start at the folder that holds the source${trials ? ' and the file of trials' : ''}.`;
  return { command, note: command === null ? note : note + where };
}
