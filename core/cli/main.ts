#!/usr/bin/env node
// The `switchyard` command. A command's code is loaded only when it runs, so that --help is instant.
import { Argument, Command, CommanderError } from 'commander';
import { datasetRecipe } from '../data/recipe.ts';
import { UserError } from '../errors.ts';
import { fitSpec, MODELS } from '../inference/spec.ts';
import { SIMULATED_TASKS } from '../jobs/jobs.ts';

const USER_MISTAKE = 2;
const SOURCE = 'an ALF session folder, at any level, or an .npz file with an array y';

const spec = fitSpec.parse({});
const recipe = datasetRecipe.parse({});
const program = new Command('switchyard')
  .description('Fit switching models of neural population dynamics.')
  .exitOverride();

program
  .command('inspect')
  .description('show what a source holds')
  .argument('<source>', SOURCE)
  .option('--json', 'print JSON')
  .action(async (source, flags) => (await import('./inspect.ts')).inspect(source, flags));

program
  .command('simulate')
  .description('write simulated data whose true states are known')
  .addArgument(new Argument('<task>').choices(SIMULATED_TASKS))
  .requiredOption('--out <path>', 'an .npz file for nascar, a folder for session')
  .option('--seed <n>', `random seed (default: ${spec.seed})`)
  .action(async (task, flags) => (await import('./simulate.ts')).simulate(task, flags));

program
  .command('fit')
  .description('fit a model, and write report.html, summary.json and fit.npz')
  .argument('<source>', SOURCE)
  .requiredOption('--out <dir>', 'the folder to write to')
  .option('--project <file>', 'also add the source, dataset and fit to a project (needs Node 22 or later)')
  .option('--threads <n>', 'the result does not depend on it (default: all cores)')
  .optionsGroup('Model:')
  .option('--model <name>', `${MODELS.join(', ')} (default: ${spec.model})`)
  .option('--states <k>', `states; an upper bound for irslds (default: ${spec.states})`)
  .option('--latents <d>', 'latent dimensions (default: chosen from the data)')
  .option('--emissions <family>', fitSpec.shape.emissions.unwrap().options.join(', '))
  .option('--memory <kind>', fitSpec.shape.memory.unwrap().options.join(', '))
  .option('--keep-states', 'stop an irslds from dropping states')
  .option('--seed <n>', `random seed (default: ${spec.seed})`)
  .option('--starts <n>', `starting points to try (default: ${spec.starts})`)
  .option('--iterations <n>', 'run exactly this many after the start (default: until convergence)')
  .option('--holdout <fraction>', `share of trials held out; 0 fits all (default: ${recipe.holdout})`)
  .optionsGroup('Dataset (sessions only):')
  .option('--align <event>', 'the event at time 0 (default: stimulus onset)')
  .option('--window <start,stop>', 'seconds from the event (default: -0.5,1.5, cut to what was recorded)')
  .option('--bin <seconds>', `bin width (default: ${recipe.binSeconds})`)
  .option('--components <p>', `principal components (default: ${recipe.components})`)
  .option('--areas <a,b>', 'areas to keep (default: all)')
  .option('--qualities <a,b>', `of good, mua, noise (default: ${recipe.qualities.join(',')})`)
  .option('--min-rate <hz>', `least spikes a second of a unit (default: ${recipe.minRate})`)
  .option(
    '--condition <name=a,b>',
    'keep trials with one of these values; may be repeated',
    (text, earlier: string[] = []) => [...earlier, text],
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
