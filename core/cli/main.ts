#!/usr/bin/env node
// The `switchyard` command. A command's code is loaded only when it runs, so that --help is instant.
import { Argument, Command, CommanderError } from 'commander';
import { QUESTIONS } from '../data/guesses.ts';
import { datasetRecipe } from '../data/recipe.ts';
import { DEFAULT_BIN_SECONDS } from '../data/windows.ts';
import { UserError } from '../errors.ts';
import { fitSpec, MODELS } from '../inference/spec.ts';
import { EXPORT_KINDS } from '../jobs/export-kinds.ts';
import { SIMULATED_TASKS } from '../jobs/jobs.ts';

const USER_MISTAKE = 2;
const SOURCE = 'a file (NWB, MAT, npz, npy, CSV), or a folder (ALF, Kilosort, Phy, CSV tables)';

const spec = fitSpec.parse({});
const recipe = datasetRecipe.parse({});
const program = new Command('switchyard')
  .description('Fit switching models of neural population dynamics.')
  .exitOverride();

/** A command that reads a source, and so takes the answers to its reader's guesses. */
function sourceCommand(name: string): Command {
  const command = program
    .command(name)
    .argument('<source>', SOURCE)
    .optionsGroup('Reading the source (inspect lists what was guessed):');
  for (const { flag, argument, question } of Object.values(QUESTIONS)) {
    command.option(`${flag} <${argument.toLowerCase()}>`, question);
  }
  return command.optionsGroup('Options:');
}

const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

sourceCommand('inspect')
  .description('show what a source holds, and what had to be guessed')
  .option('--json', 'print JSON')
  .action(async (source, flags) => (await import('./inspect.ts')).inspect(source, flags));

program
  .command('simulate')
  .description('write simulated data whose true states are known')
  .addArgument(new Argument('<task>').choices(SIMULATED_TASKS))
  .requiredOption('--out <path>', 'an .npz file for nascar, a folder for session')
  .option('--seed <n>', `random seed (default: ${spec.seed})`)
  .action(async (task, flags) => (await import('./simulate.ts')).simulate(task, flags));

sourceCommand('fit')
  .description('fit a model, and write report.html, summary.json and fit.npz')
  .requiredOption('--out <dir>', 'the folder to write to')
  .option('--export <a,b>', `also write: ${EXPORT_KINDS.slice(1).join(', ')}; csv is all three tables`)
  .option('--project <file>', 'also add the source, dataset and fit to a project (needs Node 22 or later)')
  .option('--threads <n>', 'the result does not depend on it (default: all cores)')
  .optionsGroup('Model:')
  .option('--model <name>', `${MODELS.join(', ')} (default: ${spec.model})`)
  .option('--states <k>', `states; an upper bound for irslds (default: ${spec.states})`)
  .option('--latents <d>', 'latent dimensions (default: chosen from the data)')
  .option('--emissions <family>', fitSpec.shape.emissions.unwrap().options.join(', '))
  .option('--memory <kind>', fitSpec.shape.memory.unwrap().options.join(', '))
  .option('--alpha <a>', "fix an irslds's floor (default: learned)")
  .option('--gamma <g>', 'fix its diffusion, per second (default: learned)')
  .option('--kappa <k>', 'fix its reinforcement (default: learned)')
  .option('--decay <l>', 'fix its decay, per bin (default: learned)')
  .option('--keep-states', 'stop an irslds from merging spare states')
  .option('--seed <n>', `random seed (default: ${spec.seed})`)
  .option('--starts <n>', `starting points to try (default: ${spec.starts})`)
  .option('--iterations <n>', 'run exactly this many after the start (default: until convergence)')
  .option('--holdout <fraction>', `share of trials held out; 0 fits all (default: ${recipe.holdout})`)
  .optionsGroup('Dataset (sessions only):')
  .option('--align <event>', 'the event at time 0 (default: stimulus onset)')
  .option('--until <event>', 'end each trial at this event; trial_stop gives whole trials')
  .option('--window <start,stop>', 'seconds from the event (default: -0.5,1.5, cut to what was recorded)')
  .option(
    '--bin <seconds>',
    `bin width (default: ${DEFAULT_BIN_SECONDS}, or the nearest that a binned source allows)`,
  )
  .option('--components <p>', `principal components (default: ${recipe.components})`)
  .option('--areas <a,b>', 'areas to keep (default: all)')
  .option('--qualities <a,b>', `of good, mua, noise (default: ${recipe.qualities.join(',')})`)
  .option('--min-rate <hz>', `least spikes a second of a unit (default: ${recipe.minRate})`)
  .option('--condition <name=a,b>', 'keep trials with one of these values; may be repeated', repeated)
  .option(
    '--input <kind:name>',
    'event:NAME[:SECONDS] or behaviour:NAME drives the latents; may be repeated',
    repeated,
  )
  .action(async (source, flags) => (await import('./fit.ts')).fit(source, flags));

program
  .command('analyse')
  .description('test switches around events, and states per trial')
  .argument('<states.npz>', 'a fit.npz, or any .npz with z, lengths and event_NAME')
  .option('--json', 'print JSON')
  .action(async (path, flags) => (await import('./analyse.ts')).analyse(path, flags));

program.parseAsync().catch((error: unknown) => {
  if (error instanceof UserError) console.error(`error: ${error.message}`);
  // Commander has printed its own message.
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : USER_MISTAKE;
});
