// The fits of one dataset's folds, by their held-out scores.
import type { Comparison } from '../../analysis/compare/comparison.ts';
import { fitsOn, type RankedRow, type Ranking, type Unranked } from '../../analysis/compare/ranking.ts';
import type { Drawn, Entry, Link, TextTable } from '../entry.ts';
import { comparisonScores } from './scores.ts';
import { COLUMNS, extentText, kindOf, rankingCells, verdictOf } from './table.ts';

/** `fold` is that of the dataset on show in the window, to whose fits the rows lead. */
type RankingScene = Comparison & { fold?: number };

/** To the first seed's fit, and to that beside the best model's or, for the best, beside its second seed. */
function linksOf({ rows }: Ranking, row: RankedRow, fold: number): (string | Link[])[] {
  if (!row.candidate) return [row.name, ''];
  const own = fitsOn(row, fold);
  const best = rows.filter(({ best }) => best).flatMap((other) => fitsOn(other, fold).slice(0, 1));
  const pair = row.best ? own.slice(0, 2) : [...best, ...own.slice(0, 1)];
  return [
    [{ text: row.name, to: own[0] ?? row.candidate.fits[0].id, help: 'Open the fit of its first seed' }],
    pair.length === 2 ? [{ text: row.best ? 'Two seeds' : 'Beside best', to: pair }] : '',
  ];
}

function rankingParts(ranking: Comparison['rankings'][number], fold?: number): Drawn[] {
  const title = `${kindOf(ranking)} scores`;
  const table: TextTable = {
    title,
    heading: verdictOf(ranking),
    warnings: [
      ...(ranking.differs ? [`Not ranked with the first table. ${ranking.differs}`] : []),
      ...ranking.notes,
    ],
    columns: [...COLUMNS.map(([heading]) => heading), ...(fold === undefined ? [] : [''])],
    meanings: COLUMNS.map(([, meaning]) => meaning),
    rows: rankingCells(ranking).map((cells, row) => {
      if (fold === undefined) return cells;
      const [name, beside] = linksOf(ranking, ranking.rows[row], fold);
      return [name, ...cells.slice(1), beside];
    }),
    words: [0, 1],
    marked: ranking.rows.findIndex(({ simplest }) => simplest),
    caption: `${title} in nats a bin, on ${extentText(ranking)}.`,
  };
  return [table, { ...comparisonScores(ranking), name: title, leastHeight: 350 }];
}

function notRanked(unranked: Unranked[]): TextTable[] {
  const rows = unranked.map(({ name, reason, fits }) => [[{ text: name, to: fits[0] }], reason]);
  return rows.length > 0
    ? [{ title: 'Not ranked', heading: 'Not ranked', columns: [], rows, words: [0, 1] }]
    : [];
}

export const rankings: Entry<RankingScene> = {
  id: 'rankings',
  title: 'Compare',
  build: ({ rankings, unranked, fold }) => [
    ...rankings.flatMap((ranking) => rankingParts(ranking, fold)),
    ...notRanked([...rankings.flatMap((ranking) => ranking.unranked), ...unranked]),
  ],
  report: { height: 440 },
};
