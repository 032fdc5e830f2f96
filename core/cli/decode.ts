import { type Decoding, METHOD_LABELS } from '../decoding/result.ts';
import { decodingSummary, writeDecoding } from '../store/exports/decoding.ts';
import { decodingReport } from '../views/decoding/report.ts';
import { jsonText } from '../io/writers/whole.ts';
import { runOperation } from '../operations/index.ts';
import { decodeSpec } from '../decoding/spec.ts';
import { parseChoices } from '../operations/flags.ts';
import { parseFlags } from '../settings/flags.ts';
import { resultFiles, writeResults } from '../store/folder.ts';
import { withSource } from './project.ts';
import { type OutFlags, printNotes, progressPrinter } from './terminal.ts';

const FILES = ['summary.json', 'report.html', 'decode.npz'];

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

export async function decode(path: string, flags: OutFlags & { test?: string }): Promise<void> {
  const [spec, choices] = [parseFlags(decodeSpec, flags), parseChoices(flags)];
  const { out, test: testPath } = flags;
  resultFiles(out, FILES, [path, testPath, choices.trials]);

  await withSource(path, flags, async () => {
    const result = await runOperation({ kind: 'decode', path, testPath, spec, choices }, progressPrinter());
    printNotes(result);
    await writeResults(out, {
      'summary.json': jsonText(decodingSummary(result)),
      'report.html': decodingReport(result),
      'decode.npz': (file) => writeDecoding(file, result),
    });
    console.log([...describe(result), `Wrote ${FILES.join(', ')} in ${out}`].join('\n'));
    return (project, sourceId) => project.addDecoding(sourceId, result);
  });
}
