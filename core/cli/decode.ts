// The `decode` command. What does the work is loaded only when it runs, so that --help is instant.
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { type Decoding, METHOD_LABELS } from '../decoding/result.ts';
import { type DecodeSpec, decodeSpec, DECODING_BIN_SECONDS, VARIANTS } from '../decoding/spec.ts';
import { UserError } from '../errors.ts';
import { type Flags, parseChoices, parseRecipe } from './flags.ts';
import { printWarnings, progressPrinter } from './progress.ts';

const FILES = ['summary.json', 'report.html', 'decode.npz'];

/** @param command takes a source and the answers to its reader's guesses, `--spikes` among them */
export function withDecodeOptions(command: Command): Command {
  const spec = decodeSpec.parse({});
  return command
    .description(`decode movement from spikes, and write ${FILES.join(', ')}`)
    .requiredOption('--out <dir>', 'the folder to write to')
    .option(
      '--kinematics <a,b>',
      'the behaviour series or arrays to decode (default: what the source settles)',
    )
    .option('--test <source>', 'test on this source, and train on all of the first')
    .option('--holdout <fraction>', `without --test, the share tested on (default: ${spec.holdout})`)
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
    .option('--areas <a,b>', 'areas to keep (default: all)')
    .option('--qualities <a,b>', `of good, mua, noise (default: ${spec.qualities.join(',')})`)
    .option('--min-rate <hz>', `least spikes a second of a unit (default: ${spec.minRate})`)
    .option(
      '--condition <name=a,b>',
      'keep trials with one of these values; may be repeated',
      (text: string, earlier: string[] = []) => [...earlier, text],
    );
}

function parseDecodeSpec(flags: Flags): DecodeSpec {
  const { variant, split, kinematics } = flags;
  const names = typeof kinematics === 'string' ? kinematics.split(',').map((name) => name.trim()) : null;
  const settings = { ...parseRecipe(flags), variant, split, kinematics: names };
  const result = decodeSpec.strip().safeParse(settings);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw new UserError(`--${String(path[0])} ${flags[String(path[0])]}: ${message}.`);
}

function summarise(result: Decoding): object {
  const [{ r2, correlation, meanR2 }] = result.methods;
  return {
    source: result.name,
    test: result.testName,
    simulated: result.simulated,
    spec: result.spec,
    choices: result.choices,
    settings: result.settings,
    dimensions: result.dimensions.map(({ name }) => name),
    r2,
    meanR2,
    correlation,
    coverage: result.coverage,
    methods: Object.fromEntries(result.methods.map(({ id, ...scores }) => [id, scores])),
    unitCurve: result.unitCurve,
    units: result.units.length,
    usedUnits: result.usedUnits,
    binSeconds: result.binSeconds,
    trainingBins: result.trainingBins,
    testBins: result.times.length,
    scoredBins: result.scoredBins,
    fitSeconds: result.fitSeconds,
    predictSeconds: result.predictSeconds,
    notes: result.notes,
    warnings: result.warnings,
  };
}

function describe({ dimensions, methods }: Decoding): string[] {
  const names = [...dimensions.map(({ name }) => name), 'mean'];
  const row = (label: string, cells: string[]): string =>
    label.padEnd(27) + cells.map((cell, i) => cell.padStart(Math.max(6, names[i].length) + 2)).join('');
  return [
    row('R² on the test bins', names),
    ...methods.map(({ id, r2, meanR2 }) =>
      row(
        METHOD_LABELS[id],
        [...r2, meanR2].map((value) => value.toFixed(3)),
      ),
    ),
  ];
}

export async function decode(path: string, flags: Flags): Promise<Decoding> {
  const [spec, choices] = [parseDecodeSpec(flags), parseChoices(flags)];
  const [
    { decodeSource, writeDecoding },
    { decodingReport },
    { refuseWritingInto },
    { prepareFolder, writeText },
  ] = await Promise.all([
    import('../jobs/decode.ts'),
    import('../figures/decoding-report.ts'),
    import('../jobs/export.ts'),
    import('./results.ts'),
  ]);
  const out = String(flags.out);
  const testPath = flags.test === undefined ? undefined : String(flags.test);
  const files = FILES.map((name) => join(out, name));
  refuseWritingInto([path, testPath, choices.trials], files);

  const result = await decodeSource({ path, testPath, spec, choices }, progressPrinter());
  for (const note of result.notes) console.error(`note: ${note}`);
  printWarnings(result.warnings);
  prepareFolder(out, files);
  writeText(files[0], `${JSON.stringify(summarise(result), null, 2)}\n`);
  writeText(files[1], decodingReport(result));
  writeDecoding(files[2], result);
  console.log([...describe(result), `Wrote ${FILES.join(', ')} in ${out}`].join('\n'));
  return result;
}
