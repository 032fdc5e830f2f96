import { join } from 'node:path';
import { type Decoding, METHOD_LABELS } from '../decoding/result.ts';
import { decodingReport } from '../views/decoding/report.ts';
import { jsonText } from '../io/writers/whole.ts';
import { writeDecoding } from '../operations/decode.ts';
import { runOperation } from '../operations/index.ts';
import { refuseWritingInto, shareableChoices } from '../store/paths.ts';
import { decodeSpec } from '../decoding/spec.ts';
import { parseChoices } from '../operations/flags.ts';
import { type Flags, parseFlags } from '../settings/flags.ts';
import { refuseReplacing, writeResults } from '../store/folder.ts';
import { printNotes, progressPrinter } from './progress.ts';
import { withProject } from './project.ts';

const FILES = ['summary.json', 'report.html', 'decode.npz'];

function summarise(result: Decoding): object {
  const [{ r2, correlation, meanR2 }] = result.methods;
  return {
    source: result.name,
    test: result.testName,
    simulated: result.simulated,
    spec: result.spec,
    choices: shareableChoices(result.choices),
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

export async function decode(path: string, flags: Flags): Promise<void> {
  const [spec, choices] = [parseFlags(decodeSpec, flags), parseChoices(flags)];
  const out = String(flags.out);
  const testPath = flags.test === undefined ? undefined : String(flags.test);
  const files = FILES.map((name) => join(out, name));
  refuseWritingInto([path, testPath, choices.trials], files);
  refuseReplacing(files);

  await withProject(path, flags, async () => {
    const result = await runOperation({ kind: 'decode', path, testPath, spec, choices }, progressPrinter());
    printNotes(result);
    await writeResults(out, {
      'summary.json': jsonText(summarise(result)),
      'report.html': decodingReport(result),
      'decode.npz': (file) => writeDecoding(file, result),
    });
    console.log([...describe(result), `Wrote ${FILES.join(', ')} in ${out}`].join('\n'));
    return (project, sourceId) => project.addDecoding(sourceId, result);
  });
}
