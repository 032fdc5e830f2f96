import type { Comparison } from '../analysis/comparison.ts';
import type { FitPair } from '../analysis/fit-pair.ts';
import type { Unranked } from '../analysis/ranking.ts';
import type { Timeline } from '../data/dataset.ts';
import { comparisonScores } from './comparison-scores.ts';
import { COLUMNS, extentText, rankingCells, verdictOf } from './comparison-table.ts';
import type { Figure } from './figure.ts';
import { EMISSION_LABELS } from './fit-facts.ts';
import {
  agreementText,
  MATCH_COLUMNS,
  matchCells,
  pairedRasters,
  pairedStateCounts,
  pairedSwitchCurves,
  scoreDifferences,
} from './fit-pair.ts';
import { factList, figureBlock, page, section } from './page.ts';
import { GREY, plainText } from './style.ts';

export interface ComparisonResults {
  comparison: Comparison;
  /** Two of the fits, with the trials that they share. */
  pair: (FitPair & { timeline: Timeline }) | null;
  simulated: boolean;
  warnings: string[];
}

const STYLE = `<style>
table { border-collapse: collapse; margin: 12px 0; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 10px; border-bottom: 1px solid #ddd; text-align: right; }
th { color: ${GREY}; font-weight: 400; }
:is(th, td):nth-child(-n + 2) { text-align: left; }
tr.marked { background: #e1eef6; font-weight: 700; }
h3 { font-size: 14px; margin: 20px 0 4px; overflow-wrap: anywhere; }
details { margin-bottom: 16px; }
</style>`;

const paragraph = (text: string): string => `<p>${plainText(text)}</p>`;

function table(headings: string[], rows: string[][], marked = -1): string {
  const cells = (tag: string, texts: string[]): string =>
    texts.map((text) => `<${tag}>${plainText(text)}</${tag}>`).join('');
  const body = rows.map(
    (row, index) => `<tr${index === marked ? ' class="marked"' : ''}>${cells('td', row)}</tr>`,
  );
  return `<table><tr>${cells('th', headings)}</tr>\n${body.join('\n')}</table>`;
}

function notRanked(unranked: Unranked[]): string {
  if (unranked.length === 0) return '';
  return `<h3>Not ranked</h3>${factList(unranked.map(({ name, reason }) => [name, reason]))}`;
}

function rankingSection(ranking: Comparison['rankings'][number]): string {
  const { source, emissions, rows, differs, notes, unranked } = ranking;
  const notices = [...(differs ? [`Not ranked with the first table. ${differs}`] : []), ...notes];
  return section(
    plainText(`${EMISSION_LABELS[emissions]} fits of ${source}`),
    `${notices.map((text) => `<p class="notice">${plainText(text)}</p>`).join('')}
<p><b>${plainText(verdictOf(ranking))}</b> ${plainText(`Scores are in nats a bin, on ${extentText(ranking)}.`)}</p>
${table(
  COLUMNS.map(([name]) => name),
  rankingCells(ranking),
  rows.findIndex(({ simplest }) => simplest),
)}
<details><summary>What the columns mean</summary>${factList(COLUMNS)}</details>
${figureBlock(comparisonScores(ranking), 440)}
${notRanked(unranked)}`,
  );
}

function pairSections(pair: NonNullable<ComparisonResults['pair']>): string {
  const { sides, difference, timeline } = pair;
  const beside = (figures: Figure[], height: number): string =>
    `<div class="pairs">${figures.map((figure) => figureBlock(figure, height)).join('')}</div>`;
  const curves = sides[0].analyses.switchEvents.flatMap(({ test, event }, index) =>
    test && sides[1].analyses.switchEvents.at(index)?.event === event
      ? beside(pairedSwitchCurves(pair, index), 340)
      : [],
  );
  return [
    section(
      'Two fits side by side',
      paragraph(agreementText(pair)) +
        beside(pairedRasters(timeline, pair), Math.min(260 + 12 * timeline.trialNumbers.length, 560)) +
        table(MATCH_COLUMNS, matchCells(pair)),
    ),
    section(
      'Their scores, trial by trial',
      typeof difference === 'string'
        ? paragraph(difference)
        : figureBlock(scoreDifferences(sides, difference), 360),
    ),
    section('Their switches around events', curves.join('\n') || paragraph('No task event could be tested.')),
    section('Their states over the session', beside(pairedStateCounts(pair), 340)),
  ].join('\n');
}

export function comparisonReport({ comparison, pair, simulated, warnings }: ComparisonResults): string {
  const sources = [...new Set(comparison.rankings.map(({ source }) => source))];
  return page(
    `Comparison of fits${sources.length === 1 ? ` of ${sources[0]}` : ''}`,
    simulated,
    warnings,
    [
      STYLE,
      ...comparison.rankings.map(rankingSection),
      notRanked(comparison.unranked),
      pair ? pairSections(pair) : '',
    ].join('\n'),
  );
}
