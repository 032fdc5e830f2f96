#!/usr/bin/env node
// The `switchyard` command. A command's code is loaded only when it runs, so that --help is instant.
import { Argument, Command, CommanderError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { DEFAULT_BETA, priorSpec } from '../analysis/dynamics/prior-spec.ts';
import { datasetRecipe } from '../data/selection/recipe.ts';
import { decodeSpec, DECODING_BIN_SECONDS, VARIANTS } from '../decoding/spec.ts';
import { UserError } from '../errors.ts';
import { fitSpec, MAX_DEFAULT_LATENTS, MODELS } from '../ssm/spec.ts';
import { EXPORT_KINDS } from '../store/exports/export-kinds.ts';
import { forecastSpec } from '../operations/fit-uses.ts';
import { SIMULATED_TASKS } from '../operations/jobs.ts';
import { MOST_CELLS, sweepSpec } from '../operations/sweep-spec.ts';
import { explained } from '../operations/vetted.ts';
import { USER_MISTAKE } from './exit-codes.ts';
import { needsRestart, restart } from './limited.ts';
import { EXCLUDE_UNITS_HELP, joined, repeated, withAnswers, withDatasetOptions } from './options.ts';

const SOURCE = "a file (NWB, MAT, HDF5, npz, CSV, xlsx), or a folder of tables, ALF or a sorter's output";

const FIT = 'a fit.npz, or the folder that holds it';
const BATCH = "the batch's folder, as given to --out";
const LATENTS = `latent dimensions (default: chosen from the data, up to ${MAX_DEFAULT_LATENTS})`;
const PROJECT = 'also add the source and the results to a project (needs Node 22 or later)';

const spec = fitSpec.parse({});
const recipe = datasetRecipe.parse({});
const prior = priorSpec.parse({});
const decoding = decodeSpec.parse({});
const seed = ['--seed <n>', `random seed (default: ${spec.seed})`] as const;
const threads = ['--threads <n>', 'the result does not depend on it (default: all cores)'] as const;
const alsoWrite = [
  '--export <a,b>',
  `also write: ${EXPORT_KINDS.slice(1).join(', ')}; csv is all three tables`,
  joined,
] as const;
const fold = ['--fold <n>', 'which trials are held out; no two folds share one (default: 0)'] as const;
const program = new Command('switchyard')
  .description('Fit switching models of neural population dynamics, and decode movement.')
  .version(manifest.version)
  .exitOverride();

const sourceCommand = (command: Command): Command => withAnswers(command.argument('<source>', SOURCE));

/** A command that writes a fit's folder of results. */
function withResults(command: Command): Command {
  return command
    .requiredOption('--out <dir>', 'the folder to write to')
    .option(...alsoWrite)
    .option('--project <file>', PROJECT)
    .option(...threads);
}

/** A command that takes a saved fit to the trials of a source. */
function savedFitCommand(name: string): Command {
  return sourceCommand(program.command(name).argument('<fit>', FIT))
    .optionsGroup('Trials (sessions only):')
    .option('--condition <name=a,b>', 'keep trials with one of these values (default: all trials)', repeated)
    .option('--align <event>', 'the event at time 0 (default: as fitted)')
    .option('--until <event>', 'end each trial at this event (default: as fitted)')
    .option('--window <start,stop>', 'seconds from the event (default: as fitted)')
    .optionsGroup('Options:');
}

sourceCommand(program.command('inspect'))
  .description('show what a source holds, and what had to be guessed')
  .option('--json', 'print JSON')
  .action(async (source, flags) => (await import('./inspect.ts')).inspect(source, flags));

program
  .command('simulate')
  .description('write simulated data whose true states are known')
  .addArgument(new Argument('<task>').choices(SIMULATED_TASKS))
  .requiredOption('--out <path>', 'a folder for session, and else an .npz file')
  .addOption(new Option('--blocks <b>', 'of nascar-extended (default: 2)').choices(['2', '3']))
  .option(...seed)
  .action(async (task, flags) => (await import('./simulate.ts')).simulate(task, flags));

/** What a fit and a sweep share: the rest of the model, and the dataset. */
function withFitOptions(command: Command): Command {
  command
    .option('--emissions <family>', fitSpec.shape.emissions.unwrap().options.join(', '))
    .option('--memory <kind>', fitSpec.shape.memory.unwrap().options.join(', '))
    .option('--alpha <a>', "fix an irslds's floor (default: learned)")
    .option('--gamma <g>', 'fix its diffusion, per second (default: learned)')
    .option('--kappa <k>', 'fix its reinforcement (default: learned)')
    .option('--decay <l>', 'fix its decay, per bin; 0 is the published model (default: learned)')
    .option('--keep-states', 'stop an irslds from merging spare states')
    .option(...seed)
    .option('--starts <n>', `starting points to try (default: ${spec.starts})`)
    .option('--iterations <n>', 'run exactly this many after the start (default: until convergence)')
    .option('--holdout <fraction>', `share of trials held out; 0 fits all (default: ${recipe.holdout})`);
  return withDatasetOptions(command);
}

const fit = withResults(sourceCommand(program.command('fit')))
  .description('fit a model, and write report.html, summary.json and fit.npz')
  .optionsGroup('Model:')
  .option('--model <name>', `${MODELS.join(', ')} (default: ${spec.model})`)
  .option('--states <k>', `states; an upper bound for irslds (default: ${spec.states})`)
  .option('--latents <d>', LATENTS)
  .option(...fold);
withFitOptions(fit).action(async (source, flags) => (await import('./fit.ts')).fit(source, flags));

/** What a sweep and a batch share. */
function withSweepOptions(command: Command, models: string, states: string): Command {
  command
    .option('--out <dir>', 'the folder to write to')
    .option('--project <file>', PROJECT)
    .option(...threads)
    .optionsGroup(`Models (at most ${MOST_CELLS} fits of a source):`)
    .option('--model <a,b>', `of ${MODELS.join(', ')} (default: ${models})`, joined)
    .option('--states <k,k>', `numbers of states; an lds has one (default: ${states})`, joined)
    .option('--latents <d,d>', LATENTS, joined)
    .option('--seeds <n>', 'how many seeds, counting up from --seed (default: 1)')
    .option('--folds <n>', 'how many folds, each with other trials held out (default: 1)');
  return withFitOptions(command);
}

const sweep = sourceCommand(program.command('sweep'))
  .description('fit many models, and compare their held-out scores; a rerun skips the fits that are there')
  .option('--estimate', 'only say how long it would take');
withSweepOptions(sweep, 'all', String(sweepSpec.parse({}).states)).action(async (source, flags) =>
  (await import('./sweep.ts')).sweep(source, flags),
);

const batch = program.command('batch').description('fit many sessions, here or on a Slurm cluster');
const batchRun = withAnswers(batch.command('run', { isDefault: true }))
  .description('fit each source; a rerun skips those that are done. The word run may be left out')
  .argument('[sources...]', `each ${SOURCE}`)
  .option('--list <file>', 'a source on each line, with any flags of its own after it')
  .option('--estimate', 'only say how long the first source would take')
  .option(...alsoWrite)
  .option(...fold);
withSweepOptions(batchRun, spec.model, String(spec.states))
  .optionsGroup('Slurm:')
  .option('--slurm', 'submit a job array, with --threads CPUs a task')
  .option('--script', 'write its script, and submit nothing')
  .option(
    '--sbatch <options>',
    "sbatch's own, as in --sbatch='--time=30 --mem=8G'; may be repeated",
    repeated,
  )
  .option('--at-once <n>', 'the most tasks of an array to run at a time')
  .action(async (sources, flags) => (await import('./batch/run.ts')).runBatch(sources, flags));

batch
  .command('status')
  .description('list each session with its state, and the cause of each failure')
  .argument('<dir>', BATCH)
  .option('--json', 'print JSON')
  .action(async (out, flags) => (await import('./batch/status.ts')).status(out, flags));

batch
  .command('collect')
  .description('write report.html, summary.json and sessions.csv across the finished sessions')
  .argument('<dir>', BATCH)
  .option('--project <file>', PROJECT)
  .action(async (out, flags) => (await import('./batch/collect.ts')).collect(out, flags));

batch
  .command('task', { hidden: true })
  .argument('<folder>')
  .option(...threads)
  .action(async (folder, flags) => (await import('./batch/task.ts')).runTask(folder, flags));

program
  .command('compare')
  .description('rank fits by their held-out scores, and set two side by side')
  .argument('<folders...>', 'folders that fit or sweep wrote')
  .option('--out <dir>', 'also write report.html, summary.json and scores.csv')
  .action(async (folders, flags) => (await import('./compare.ts')).compare(folders, flags));

program
  .command('analyse')
  .description('test switches around events, and states per trial')
  .argument('<states.npz>', 'a fit.npz, or any .npz with z, lengths and event_NAME')
  .option('--json', 'print JSON')
  .action(async (path, flags) => (await import('./analyse.ts')).analyse(path, flags));

withResults(savedFitCommand('apply'))
  .description('label and score new trials with a saved fit, and write what fit writes')
  .action(async (fit, source, flags) => (await import('./saved-fit.ts')).apply(fit, source, flags));

program
  .command('sample')
  .description('draw trials from a saved fit, as an array source with the true z and x')
  .argument('<fit>', FIT)
  .requiredOption('--out <file>', 'the .npz file to write')
  .option('--trials <n>', 'how many (default: as many as were fitted)')
  .option('--bins <n>', 'in each trial (default: as in the fitted trials)')
  .option(...seed)
  .action(async (fit, flags) => (await import('./saved-fit.ts')).sample(fit, flags));

savedFitCommand('forecast')
  .description('forecast one trial with a saved fit, and write forecast.html and forecast.npz')
  .requiredOption('--out <dir>', 'the folder to write to')
  .option('--trial <n>', 'its row in the source, from 1 (default: the first that is new to the fit)')
  .option('--after <bins>', 'forecast from this many of its bins (default: all of them)')
  .option('--steps <bins>', 'how far to look ahead (default: the rest of the trial, up to 200; else 50)')
  .option('--draws <n>', `futures to sample (default: ${forecastSpec.parse({}).draws})`)
  .option(...seed)
  .action(async (fit, source, flags) => (await import('./saved-fit.ts')).forecast(fit, source, flags));

program
  .command('prior')
  .description("sample state sequences from an irslds's path prior, and write prior.html and prior.npz")
  .requiredOption('--out <dir>', 'the folder to write to')
  .option('--states <k>', `states on the line (default: ${prior.states})`)
  .option('--alpha <a>', `the floor (default: ${prior.alpha})`)
  .option('--gamma <g>', `the diffusion, per second with --bin (default: ${DEFAULT_BETA} a bin)`)
  .option('--kappa <k>', `the reinforcement (default: ${prior.kappa})`)
  .option('--sigma <s>', `added to the logit of staying (default: ${prior.sigma})`)
  .option('--decay <l>', `the decay, per bin (default: ${prior.decay})`)
  .option('--bin <seconds>', 'bin width (default: time is in bins)')
  .option('--trials <n>', `sequences (default: ${prior.trials})`)
  .option('--bins <n>', `in each (default: ${prior.bins})`)
  .option(...seed)
  .action(async (flags) => (await import('./prior.ts')).prior(flags));

sourceCommand(program.command('decode'))
  .description('decode movement from spikes, and write summary.json, report.html and decode.npz')
  .option('--project <file>', PROJECT)
  .requiredOption('--out <dir>', 'the folder to write to')
  .option(
    '--kinematics <a,b>',
    'the behaviour series or arrays to decode (default: what the source settles)',
    joined,
  )
  .option('--test <source>', 'test on this source, and train on all of the first')
  .option('--holdout <fraction>', `without --test, the share tested on (default: ${decoding.holdout})`)
  .addOption(
    new Option('--split <kind>', 'test on the end (the default), or on trials from all through').choices(
      decodeSpec.shape.split.unwrap().options,
    ),
  )
  .addOption(new Option('--variant <name>', 'classic is the textbook filter').choices(VARIANTS))
  .optionsGroup('Binning (sessions only):')
  .option('--bin <seconds>', `bin width (default: ${DECODING_BIN_SECONDS}, or the nearest that it allows)`)
  .option('--align <event>', 'decode windows around this event (default: the whole recording)')
  .option('--until <event>', 'end each trial at this event; trial_stop gives whole trials')
  .option('--window <start,stop>', 'seconds from the event')
  .option('--areas <a,b>', 'areas to keep (default: all)', joined)
  .option(
    '--qualities <a,b>',
    `of good, mua, noise, unlabelled (default: ${decoding.qualities.join(',')})`,
    joined,
  )
  .option('--exclude-units <a,b>', EXCLUDE_UNITS_HELP, joined)
  .option('--min-rate <hz>', `least spikes a second of a unit (default: ${decoding.minRate})`)
  .option('--condition <name=a,b>', 'keep trials with one of these values; may be repeated', repeated)
  .action(async (source, flags) => (await import('./decode.ts')).decode(source, flags));

program
  .command('relink')
  .description("check a project's sources, or follow those that have moved (needs Node 22 or later)")
  .argument('<project>', 'a .switchyard file')
  .argument('[from]', 'where a source was, or a folder that held several')
  .argument('[to]', 'where that is now')
  .action(async (project, from, to) => (await import('./relink.ts')).relink(project, from, to));

program.hook('preAction', async (_, command) => {
  const { project, estimate } = command.opts();
  if (command.name() === 'relink' || (project !== undefined && !estimate))
    (await import('../store/file.ts')).requireNodeForProjects();
});

(needsRestart() ? restart() : program.parseAsync()).catch((thrown: unknown) => {
  const error = explained(thrown);
  if (error instanceof UserError) console.error(`error: ${error.message}`);
  // Commander has printed its own message.
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : USER_MISTAKE;
});
