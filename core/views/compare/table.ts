// A ranking in words and as a table, for the window, the report and the terminal alike.
import { foldsText, type RankedRow, type Ranking } from '../../analysis/compare/ranking.ts';
import { EMISSION_FAMILIES } from '../../ssm/emissions/families.ts';
import { counted, fixed, rounded, whole } from '../wording.ts';

/** Enough to give the narrowest interval two digits. */
function decimalsFor({ rows }: Ranking): number {
  const widths = rows.flatMap(({ best, difference: { interval } }) =>
    interval && !best ? interval[1] - interval[0] : [],
  );
  return Math.min(6, Math.max(3, 1 - Math.floor(Math.log10(Math.min(1, ...widths.filter(Boolean))))));
}

export function markOf({ candidate, best, simplest, withinError }: RankedRow): string {
  if (!candidate) return 'baseline';
  if (best) return simplest ? 'best and simplest' : 'best';
  if (simplest) return 'simplest within error';
  return withinError ? 'within error' : '';
}

/** What its fits have in common, before "fits" or "scores". All families of counts score in one unit. */
export function kindOf({ emissions }: Ranking): string {
  const { counts, label } = EMISSION_FAMILIES[emissions];
  return counts ? 'Count' : label;
}

export const extentText = ({ trials, blocks, bins, folds }: Ranking): string =>
  `${blocks ? counted(blocks, 'held-out block') : counted(trials, 'held-out trial')} (${counted(bins, 'bin')}) of ${foldsText(folds)}`;

export function verdictOf({ rows }: Ranking): string {
  const best = `${rows.find((row) => row.best)?.name} scores best${rows[0].best ? '' : ` of the fits, and the ${rows[0].name} baseline scores higher`}.`;
  const simplest = rows.find((row) => row.simplest);
  if (!simplest || rows.filter((row) => row.candidate).length === 1) return best;
  const verdict = simplest.best
    ? `${best} No simpler model is within its error.`
    : `${best} The simplest model within its error is ${simplest.name}.`;
  const tried = new Set(rows.flatMap(({ candidate }) => candidate?.spec.states ?? []));
  const isAtEdge = tried.size > 1 && simplest.candidate?.spec.states === Math.max(...tried);
  return isAtEdge ? `${verdict} A larger K than was tried may score better.` : verdict;
}

/** Each column's heading, with what it means. */
export const COLUMNS: [heading: string, meaning: string][] = [
  ['Model', 'A model with all of its settings but the seed.'],
  ['Mark', 'Within error: its interval reaches 0. The simplest of those has the fewest parameters.'],
  ['Score', 'The held-out log likelihood in nats a bin, averaged over seeds. Higher is better.'],
  ['From best', 'Its score less the best model’s, on the same trials.'],
  ['95% interval', 'Of that difference, from the paired scores of single trials, or of blocks of time.'],
  ['K', 'The states that its fits have, on average. An irSLDS may merge some.'],
  ['D', 'Its latent dimensions, on average.'],
  ['Parameters', 'The numbers that a fit learns, on average.'],
  ['Seeds', 'How many were fitted on every fold.'],
  [
    'Agreement',
    'The adjusted Rand index between the states of two seeds: 1 if they are the same, 0 by chance.',
  ],
];

/** [rows][COLUMNS] */
export function rankingCells(ranking: Ranking): string[][] {
  const text = (value: number): string => fixed(value, decimalsFor(ranking));
  return ranking.rows.map((row) => {
    const { name, score, best, candidate, difference } = row;
    const sizes = candidate
      ? [
          rounded(candidate.states, 2),
          rounded(candidate.latents, 2),
          Math.round(candidate.parameters),
          candidate.seeds.length,
        ].map(whole)
      : ['', '', '', ''];
    const agreement = candidate?.agreement ?? null;
    return [
      name,
      markOf(row),
      text(score),
      best ? '0' : text(difference.value),
      best ? '' : (difference.interval?.map(text).join(' to ') ?? ''),
      ...sizes,
      agreement === null ? '' : fixed(agreement, 2),
    ];
  });
}
