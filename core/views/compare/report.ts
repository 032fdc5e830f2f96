import type { Comparison } from '../../analysis/compare/comparison.ts';
import type { FitPair } from '../../analysis/compare/fit-pair.ts';
import type { Unranked } from '../../analysis/compare/ranking.ts';
import type { Timeline } from '../../data/dataset.ts';
import { comparisonScores } from './scores.ts';
import { COLUMNS, extentText, rankingCells, verdictOf } from './table.ts';
import {
  agreementText,
  MATCH_COLUMNS,
  matchCells,
  pairedRasters,
  pairedStateCounts,
  pairedSwitchCurves,
  scoreDifferences,
} from './fit-pair.ts';
import {
  details,
  element,
  factList,
  figureBlock,
  figurePairs,
  notice,
  page,
  paragraph,
  section,
  table,
} from '../report/page.ts';
import { EMISSION_FAMILIES } from '../../ssm/emissions/families.ts';

export interface ComparisonResults {
  comparison: Comparison;
  /** Two of the fits, with the trials that they share. */
  pair: (FitPair & { timeline: Timeline }) | null;
  simulated: boolean;
  warnings: string[];
}

function notRanked(unranked: Unranked[]): string {
  if (unranked.length === 0) return '';
  return `<h3>Not ranked</h3>${factList(unranked.map(({ name, reason }) => [name, reason]))}`;
}

function rankingSection(ranking: Comparison['rankings'][number]): string {
  const { source, emissions, rows, differs, notes, unranked } = ranking;
  const notices = [...(differs ? [`Not ranked with the first table. ${differs}`] : []), ...notes];
  const marked = rows.findIndex(({ simplest }) => simplest);
  return section(
    `${EMISSION_FAMILIES[emissions].label} fits of ${source}`,
    `${notices.map(notice).join('')}
<p>${element('b', verdictOf(ranking))} Scores are in nats a bin, on ${extentText(ranking)}.</p>
${table([COLUMNS.map(([name]) => name), ...rankingCells(ranking)], { numbers: true, marked })}
${details('What the columns mean', factList(COLUMNS))}
${figureBlock(comparisonScores(ranking), 440)}
${notRanked(unranked)}`,
  );
}

function pairSections(pair: NonNullable<ComparisonResults['pair']>): string {
  const { sides, difference, timeline } = pair;
  const curves = sides[0].analyses.switchEvents.flatMap(({ test, event }, index) =>
    test && sides[1].analyses.switchEvents.at(index)?.event === event
      ? figurePairs(pairedSwitchCurves(pair, index), 340)
      : [],
  );
  return [
    section(
      'Two fits side by side',
      paragraph(agreementText(pair)) +
        figurePairs(pairedRasters(timeline, pair), Math.min(260 + 12 * timeline.trialNumbers.length, 560)) +
        table([MATCH_COLUMNS, ...matchCells(pair)], { numbers: true }),
    ),
    section(
      'Their scores, trial by trial',
      typeof difference === 'string'
        ? paragraph(difference)
        : figureBlock(scoreDifferences(sides, difference), 360),
    ),
    section('Their switches around events', curves.join('\n') || paragraph('No task event could be tested.')),
    section('Their states over the session', figurePairs(pairedStateCounts(pair), 340)),
  ].join('\n');
}

export function comparisonReport({ comparison, pair, simulated, warnings }: ComparisonResults): string {
  const sources = [...new Set(comparison.rankings.map(({ source }) => source))];
  return page(
    `Comparison of fits${sources.length === 1 ? ` of ${sources[0]}` : ''}`,
    simulated,
    warnings,
    [
      ...comparison.rankings.map(rankingSection),
      notRanked(comparison.unranked),
      pair ? pairSections(pair) : '',
    ].join('\n'),
  );
}
