// The comparison that `compare` and `sweep` write.
import type { Unranked } from '../analysis/compare/ranking.ts';
import { UserError } from '../errors.ts';
import { comparisonReport, type ComparisonResults } from '../views/compare/report.ts';
import { COLUMNS, extentText, rankingCells, verdictOf } from '../views/compare/table.ts';
import { agreementText } from '../views/compare/fit-pair.ts';
import { writeCsv } from '../io/writers/csv.ts';
import { jsonText } from '../io/writers/whole.ts';
import { type ResultOf, runOperation } from '../operations/index.ts';
import { comparisonColumns, comparisonSummary } from '../store/exports/comparison.ts';
import { isBatch } from '../batch/folder.ts';
import { resultFiles, writeResults } from '../store/folder.ts';
import { holdsFit } from '../store/fit-folder.ts';
import { aligned, type WritingFlags } from './terminal.ts';

export const COMPARISON_FILES = ['summary.json', 'report.html', 'scores.csv'];

/** Gives the paths of a comparison's files in this folder, or refuses it. */
export function comparisonFiles(out: string): string[] {
  const files = resultFiles(out, COMPARISON_FILES);
  const held = isBatch(out) ? 'a batch, whose report' : holdsFit(out) && 'a fit, whose report and summary';
  if (held) throw new UserError(`${out} holds ${held} would be replaced. Choose another folder for --out.`);
  return files;
}

function describe({ comparison, pair }: ComparisonResults): string[] {
  const reasons = (unranked: Unranked[]): string[] =>
    unranked.map(({ name, reason }) => `Not ranked: ${name}. ${reason}`);
  return [
    ...comparison.rankings.flatMap((ranking) => [
      ...(ranking.differs ? [`Not ranked with the first table. ${ranking.differs}`] : []),
      `${ranking.source}: nats a bin, on ${extentText(ranking)}`,
      ...aligned([COLUMNS.map(([heading]) => heading), ...rankingCells(ranking)]),
      verdictOf(ranking),
      ...ranking.notes,
      ...reasons(ranking.unranked),
      '',
    ]),
    ...reasons(comparison.unranked),
    ...(pair ? [`${pair.sides.map(({ name }) => name).join(' beside ')}. ${agreementText(pair)}`] : []),
  ];
}

/**
 * Prints a comparison. With `out`, it writes it too.
 * @param swept what a sweep adds to the summary
 */
export async function reportComparison(
  results: ResultOf<'compareFolders'>,
  out?: string,
  swept?: object,
): Promise<void> {
  console.log(describe(results).join('\n').trimEnd());
  if (out === undefined) return;
  await writeResults(out, {
    'summary.json': jsonText({ ...swept, ...comparisonSummary(results, results.fits) }),
    'report.html': comparisonReport(results),
    'scores.csv': (path) => writeCsv(path, comparisonColumns(results.comparison)),
  });
  console.log(`Wrote ${COMPARISON_FILES.join(', ')} in ${out}`);
}

export async function compare(paths: string[], { out }: WritingFlags): Promise<void> {
  if (out !== undefined) comparisonFiles(out);
  await reportComparison(await runOperation({ kind: 'compareFolders', paths }), out);
}
