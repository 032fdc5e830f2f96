// The comparison that `compare` and `sweep` write.
import { join } from 'node:path';
import { summariseAnalyses } from '../analysis/analyse.ts';
import { candidateName } from '../analysis/compare/candidate.ts';
import { type Comparison, compareFits } from '../analysis/compare/comparison.ts';
import { pairFits } from '../analysis/compare/fit-pair.ts';
import { firstPair, type Unranked } from '../analysis/compare/ranking.ts';
import { UserError } from '../errors.ts';
import { comparisonReport, type ComparisonResults } from '../views/compare/report.ts';
import { COLUMNS, extentText, rankingCells, verdictOf } from '../views/compare/table.ts';
import { agreementText } from '../views/compare/fit-pair.ts';
import { counted } from '../views/wording.ts';
import { writeCsv } from '../io/writers/csv.ts';
import { jsonText, writeFiles, writeWhole } from '../io/writers/whole.ts';
import { comparisonColumns } from '../operations/compare.ts';
import { isBatch } from './batch/folder.ts';
import { findFits, type FitFolder, isWhole, readFit, readSide } from './fit-folders.ts';
import type { Flags } from './flags.ts';
import { prepareFolder, refuseReplacing } from './out-folder.ts';
import { aligned } from './table.ts';

const NAMES = ['summary.json', 'report.html', 'scores.csv'];
export const comparisonFiles = (out: string): string[] => NAMES.map((name) => join(out, name));

export function refuseAsComparison(out: string): void {
  refuseReplacing(comparisonFiles(out));
  if (isBatch(out))
    throw new UserError(
      `${out} holds a batch, whose report would be replaced. Choose another folder for --out.`,
    );
  if (isWhole(out))
    throw new UserError(
      `${out} holds a fit, whose report and summary would be replaced. Choose another folder for --out.`,
    );
}

/** Of two fits, those two in the order given. */
function choosePair(
  fits: FitFolder[],
  { rankings }: Comparison,
): (ComparisonResults['pair'] & object) | null {
  const [ids] = rankings
    .map((ranking) => firstPair(ranking, ranking.folds[0]))
    .filter((pair) => pair !== null);
  if (!ids) return null;
  const chosen = fits.length === 2 ? fits : ids.map((id) => fits[id]);
  const specs = chosen.map(({ spec }) => spec);
  const [first, second] = chosen.map((fit) =>
    readSide(fit, `${candidateName(fit.spec, specs)}, seed ${fit.spec.seed}`),
  );
  return { ...pairFits(first, second, chosen[0].data?.trials ?? []), timeline: first.timeline };
}

/** Each of the fits' warnings once, with the fits that it is of. */
function warningsOf(fits: FitFolder[]): string[] {
  const specs = fits.map(({ spec }) => spec);
  return [...new Set(fits.flatMap(({ warnings }) => warnings))].map((warning) => {
    const own = fits.filter(({ warnings }) => warnings.includes(warning));
    const names = [...new Set(own.map(({ spec }) => candidateName(spec, specs)))];
    if (own.length === fits.length) return warning;
    return `${warning} (${counted(own.length, 'fit')} of ${names.slice(0, 4).join('; ')}${names.length > 4 ? '; …' : ''})`;
  });
}

function summarise({ comparison, pair, simulated, warnings }: ComparisonResults, fits: FitFolder[]): object {
  return {
    simulated,
    ...comparison,
    pair: pair && {
      fits: pair.sides.map(({ name, analyses }) => ({ name, ...summariseAnalyses(analyses) })),
      matches: pair.match.pairs,
      agreement: pair.match.agreement,
      adjustedRand: pair.match.adjustedRand,
      difference: pair.difference,
    },
    fits: fits.map(({ id, folder, spec, data, seconds }) => ({
      id,
      folder,
      spec,
      fold: data?.fold ?? null,
      seconds,
    })),
    warnings,
  };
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
 * Compares the fits in these folders and prints the result. With `out`, it writes it too.
 * @param swept what a sweep adds to the summary
 */
export function compareFolders(
  folders: string[],
  out: string | undefined,
  swept?: { sweep: object; failures: string[] },
): void {
  const fits = folders.map(readFit);
  const comparison = compareFits(fits);
  const results = {
    comparison,
    pair: choosePair(fits, comparison),
    simulated: fits.some(({ simulated }) => simulated),
    warnings: [...(swept?.failures.map((failure) => `A fit failed. ${failure}`) ?? []), ...warningsOf(fits)],
  };
  console.log(describe(results).join('\n').trimEnd());
  if (out === undefined) return;
  const [summary, report, scores] = comparisonFiles(out);
  prepareFolder(out, comparisonFiles(out));
  writeWhole(scores, (partial) => writeCsv(partial, comparisonColumns(comparison)));
  writeFiles([
    [report, comparisonReport(results)],
    [summary, jsonText({ ...swept, ...summarise(results, fits) })],
  ]);
  console.log(`Wrote ${NAMES.join(', ')} in ${out}`);
}

export function compare(paths: string[], flags: Flags): void {
  const folders = findFits(paths);
  const out = flags.out === undefined ? undefined : String(flags.out);
  if (out !== undefined) refuseAsComparison(out);
  compareFolders(folders, out);
}
