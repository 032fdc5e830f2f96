import type { Comparison } from '../../analysis/compare/comparison.ts';
import { PAIR, RANKINGS } from '../catalogue.ts';
import { page, paragraph, section } from '../report/page.ts';
import { sectionBody } from '../report/section.ts';
import { agreementText, type PairScene } from './fit-pair.ts';
import { kindOf } from './table.ts';

export interface ComparisonResults {
  comparison: Comparison;
  pair: PairScene | null;
  simulated: boolean;
  warnings: string[];
}

export function comparisonReport({ comparison, pair, simulated, warnings }: ComparisonResults): string {
  const sources = [...new Set(comparison.rankings.map(({ source }) => source))];
  const sections = [
    ...comparison.rankings.map((ranking) =>
      section(
        `${kindOf(ranking)} fits of ${ranking.source}`,
        sectionBody(RANKINGS, { rankings: [ranking], unranked: [] }),
      ),
    ),
    sectionBody(RANKINGS, { ...comparison, rankings: [] }),
    pair && section(PAIR.title, paragraph(agreementText(pair)) + sectionBody(PAIR, pair)),
  ];
  const title = `Comparison of fits${sources.length === 1 ? ` of ${sources[0]}` : ''}`;
  return page(title, simulated, warnings, sections.join('\n'));
}
