// The flags that say how one source is read and made a dataset. A line of a batch's list takes them too.
import { type Command, Option } from 'commander';
import { QUESTIONS } from '../data/source/guesses.ts';
import { datasetRecipe, DEFAULT_COMPONENTS } from '../data/selection/recipe.ts';
import { DEFAULT_BIN_SECONDS } from '../data/selection/windows.ts';

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

/** A list that is given twice is one list. */
export const joined = (text: string, earlier?: string): string =>
  earlier === undefined ? text : `${earlier},${text}`;

export const EXCLUDE_UNITS_HELP = 'units to leave out, as ID or PROBE:ID; a * stands for any text';

/** The answers to a reader's guesses. */
export function withAnswers(command: Command): Command {
  command.optionsGroup('Reading the source (inspect lists what was guessed):');
  for (const { flag, argument, kind, question } of Object.values(QUESTIONS)) {
    const option = new Option(`${flag} <${argument.toLowerCase()}>`, question);
    command.addOption(kind === 'several' || kind === 'roles' ? option.argParser(joined) : option);
  }
  return command.optionsGroup('Options:');
}

export function withDatasetOptions(command: Command): Command {
  const recipe = datasetRecipe.parse({});
  return command
    .optionsGroup(
      'Dataset (an array source takes --bin, --areas, --qualities, --exclude-units and --condition):',
    )
    .option('--align <event>', 'the event at time 0 (default: stimulus onset)')
    .option('--until <event>', 'end each trial at this event; trial_stop gives whole trials')
    .option('--window <start,stop>', 'seconds from the event (default: -0.5,1.5, cut to what was recorded)')
    .option(
      '--bin <seconds>',
      `bin width (default: ${DEFAULT_BIN_SECONDS}, the nearest that the source allows, or one sample of signals)`,
    )
    .option('--components <p>', `principal components (default: ${DEFAULT_COMPONENTS}, and none of signals)`)
    .option('--areas <a,b>', 'areas to keep (default: all)', joined)
    .option(
      '--qualities <a,b>',
      `of good, mua, noise, unlabelled (default: ${recipe.qualities.join(',')})`,
      joined,
    )
    .option('--exclude-units <a,b>', EXCLUDE_UNITS_HELP, joined)
    .option('--keep-unstable', 'keep units that appear or vanish during the session')
    .option('--min-rate <hz>', `least spikes a second of a unit (default: ${recipe.minRate})`)
    .option('--condition <name=a,b>', 'keep trials with one of these values; may be repeated', repeated)
    .option(
      '--input <kind:name>',
      'event:NAME[:SECONDS] or behaviour:NAME drives the latents; may be repeated',
      repeated,
    );
}
