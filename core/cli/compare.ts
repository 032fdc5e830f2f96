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
import { jsonText } from '../io/writers/whole.ts';
import { comparisonColumns } from '../operations/compare.ts';
import { isBatch } from '../batch/folder.ts';
import type { Flags } from '../settings/flags.ts';
import { refuseReplacing, writeResults } from '../store/folder.ts';
import { aligned } from './table.ts';
import { findFits, type FolderFit, holdsFit, openFit, scoreFolders } from '../store/fit-folder.ts';
import { sideOf } from '../store/derived.ts';

const NAMES = ['summary.json', 'report.html', 'scores.csv'];
export const comparisonFiles = (out: string): string[] => NAMES.map((name) => join(out, name));

export function refuseAsComparison(out: string): void {
  refuseReplacing(comparisonFiles(out));
  if (isBatch(out))
    throw new UserError(
      `${out} holds a batch, whose report would be replaced. Choose another folder for --out.`,
    );
  if (holdsFit(out))
    throw new UserError(
      `${out} holds a fit, whose report and summary would be replaced. Choose another folder for --out.`,
    );
}

/** Of two fits, those two in the order given. */
function choosePair(
  fits: FolderFit[],
  { rankings }: Comparison,
): (ComparisonResults['pair'] & object) | null {
  const [ids] = rankings
    .map((ranking) => firstPair(ranking, ranking.folds[0]))
    .filter((pair) => pair !== null);
  if (!ids) return null;
  const chosen = fits.length === 2 ? fits : ids.map((id) => fits[id]);
  const specs = chosen.map(({ spec }) => spec);
  const stored = chosen.map(({ path }) => openFit(path));
  const [first, second] = stored.map((fit, side) =>
    sideOf(fit, `${candidateName(specs[side], specs)}, seed ${specs[side].seed}`),
  );
  return { ...pairFits(first, second, chosen[0].data?.trials ?? []), timeline: stored[0].dataset };
}

/** Each of the fits' warnings once, with the fits that it is of. */
function warningsOf(fits: FolderFit[]): string[] {
  const specs = fits.map(({ spec }) => spec);
  return [...new Set(fits.flatMap(({ warnings }) => warnings))].map((warning) => {
    const own = fits.filter(({ warnings }) => warnings.includes(warning));
    const names = [...new Set(own.map(({ spec }) => candidateName(spec, specs)))];
    if (own.length === fits.length) return warning;
    return `${warning} (${counted(own.length, 'fit')} of ${names.slice(0, 4).join('; ')}${names.length > 4 ? '; …' : ''})`;
  });
}

function summarise({ comparison, pair, simulated, warnings }: ComparisonResults, fits: FolderFit[]): object {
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
    fits: fits.map(({ id, folder, version, spec, data, seconds }) => ({
      id,
      folder,
      version,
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
 * @param given the paths that they were found by
 * @param swept what a sweep adds to the summary
 */
export async function compareFolders(
  folders: string[],
  given: string[],
  out: string | undefined,
  swept?: { sweep: object; failures: string[] },
): Promise<void> {
  const fits = scoreFolders(folders, given);
  const comparison = compareFits(fits);
  const results = {
    comparison,
    pair: choosePair(fits, comparison),
    simulated: fits.some(({ simulated }) => simulated),
    warnings: [...(swept?.failures.map((failure) => `A fit failed. ${failure}`) ?? []), ...warningsOf(fits)],
  };
  console.log(describe(results).join('\n').trimEnd());
  if (out === undefined) return;
  await writeResults(out, {
    'summary.json': jsonText({ ...swept, ...summarise(results, fits) }),
    'report.html': comparisonReport(results),
    'scores.csv': (path) => writeCsv(path, comparisonColumns(comparison)),
  });
  console.log(`Wrote ${NAMES.join(', ')} in ${out}`);
}

export function compare(paths: string[], flags: Flags): Promise<void> {
  const folders = findFits(paths);
  const out = flags.out === undefined ? undefined : String(flags.out);
  if (out !== undefined) refuseAsComparison(out);
  return compareFolders(folders, paths, out);
}
