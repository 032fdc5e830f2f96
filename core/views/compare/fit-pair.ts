// Two fits side by side. The second's states keep their names, and take the colours of their partners.
import type { Data } from 'plotly.js';
import type { FitPair, Side } from '../../analysis/compare/fit-pair.ts';
import { firstPair, type Ranking } from '../../analysis/compare/ranking.ts';
import { switches } from '../../ssm/spec.ts';
import type { TrialOrder } from '../../analysis/trials/trial-order.ts';
import type { Figure } from '../plot/figure.ts';
import { longest } from '../states/raster-frame.ts';
import { statesIn } from '../plot/state-look.ts';
import { stateRaster } from '../states/state-raster.ts';
import { statesPerTrial } from '../states/states-per-trial.ts';
import {
  ACCENT,
  axis,
  countTicks,
  GREY,
  heading,
  layout,
  legendBelow,
  plainText,
  stateLabel,
} from '../plot/style.ts';
import { switchCurve } from '../states/switch-curve.ts';
import { counted, percent, rounded, withMinus } from '../wording.ts';

/** The pairs that Side by side may open on, in order. Those with states come first, as a raster of one colour shows nothing. */
export function openingPairs(rankings: Ranking[], fold: number): ([number, number] | null)[] {
  const switching = rankings.map((ranking) => ({
    ...ranking,
    rows: ranking.rows.filter(({ candidate }) => candidate && switches(candidate.spec)),
  }));
  return [...switching, ...rankings].map((ranking) => firstPair(ranking, fold));
}

export function agreementText({ match: { agreement, adjustedRand } }: FitPair): string {
  if (adjustedRand === null) return 'Neither fit has a second state.';
  return `Matched states agree in ${percent(agreement)} of the bins. The adjusted Rand index, which is 0 by chance, is ${adjustedRand.toFixed(agreement < 1 && adjustedRand >= 0.995 ? 4 : 2)}.`;
}

export const MATCH_COLUMNS = ['First fit', 'Second fit', 'Bins shared', 'Of the bins in either'];

/** [pairs, then states with no match][MATCH_COLUMNS] */
export function matchCells({ match, sides: [a, b] }: FitPair): string[][] {
  const unmatched = ({ z, stateNames }: Side, key: 'first' | 'second'): string[] =>
    statesIn(z)
      .filter((state) => !match.pairs.some((pair) => pair[key] === state))
      .map((state) => stateLabel(state, stateNames));
  return [
    ...match.pairs.map(({ first, second, shared, overlap }) => [
      stateLabel(first, a.stateNames),
      stateLabel(second, b.stateNames),
      shared.toLocaleString('en-US'),
      percent(overlap),
    ]),
    ...unmatched(a, 'first').map((name) => [name, 'no match', '', '']),
    ...unmatched(b, 'second').map((name) => ['no match', name, '', '']),
  ];
}

/** Puts its fit's name in each figure's heading, so that an exported one says whose it is. */
const named = (figures: Figure[], sides: Side[]): Figure[] =>
  figures.map((figure, side) => {
    const { title = heading('', '').title } = figure.layout;
    const text = [title?.text, plainText(sides[side].name)].filter(Boolean).join(': ');
    return { ...figure, layout: { ...figure.layout, title: { ...title, text } } };
  });

/** At half the usual width, the states' legend goes beside and the events' below. Both plots have the same size. */
function narrowed(rasters: Figure[]): Figure[] {
  const keys = rasters.flatMap(({ data }) => data.filter((trace) => !('legend' in trace)));
  const r = 56 + longest(keys.map(({ name = '' }) => name));
  const margin = { ...rasters[0].layout.margin, r, t: 32 };
  // From left of the plot, a legend may be as wide as the plot and its margin.
  const legend2 = { ...legendBelow(), x: -0.15, xanchor: 'left' };
  return rasters.map(({ layout: own, ...raster }) => {
    const legend = {
      ...own.legend,
      orientation: 'v',
      x: 1,
      y: 1,
      yanchor: 'top',
      font: { size: 11 },
    } as const;
    return { ...raster, layout: { ...own, margin, legend, ...{ legend2 } } };
  });
}

export function pairedRasters(
  timeline: Parameters<typeof stateRaster>[0],
  { sides, match }: FitPair,
  order: TrialOrder = {},
): Figure[] {
  const [first, second] = sides;
  const names: string[] = [];
  match.colours.forEach(
    (colour, state) => colour >= 0 && (names[colour] = stateLabel(state, second.stateNames)),
  );
  const recoloured = second.z.map((state) => match.colours[state]);
  const matched = stateRaster(timeline, recoloured, { ...order, names });
  const rasters = narrowed([
    stateRaster(timeline, first.z, { ...order, names: first.stateNames }),
    {
      ...matched,
      caption: `${matched.caption} Each state has the colour of its match in ${first.name}.`,
      table: stateRaster(timeline, second.z, { ...order, names: second.stateNames }).table,
    },
  ]);
  return named(rasters, sides);
}

/** Gives the figures one y axis, so that heights compare. */
function onOneScale(figures: Figure[], range: [number, number]): Figure[] {
  return figures.map((figure) => ({
    ...figure,
    layout: { ...figure.layout, yaxis: { ...figure.layout.yaxis, range } },
  }));
}

/** @param event its place among the dataset's events */
export function pairedSwitchCurves({ sides }: FitPair, event: number): Figure[] {
  const events = sides.map(({ analyses }) => analyses.switchEvents[event]);
  const heights = events.flatMap(
    ({ test }) => test?.curve.map((at) => Math.max(at.probability, at.threshold, at.high)) ?? [],
  );
  return onOneScale(
    named(
      events.map((own) => switchCurve(own)),
      sides,
    ),
    [0, 1.05 * Math.max(0.001, ...heights.filter(Number.isFinite))],
  );
}

export function pairedStateCounts({ sides }: FitPair): Figure[] {
  const counts = sides.map(({ analyses }) => analyses.stateCounts);
  const most = Math.max(...counts.map(({ perTrial }) => perTrial.reduce((a, b) => Math.max(a, b), 1)));
  return onOneScale(
    named(
      counts.map((own) => statesPerTrial(own)),
      sides,
    ),
    [0.5, most + 0.5],
  );
}

/** The first fit's score less the second's, in each held-out trial. */
export function scoreDifferences(
  [first, second]: FitPair['sides'],
  { trials, perTrial, value, interval }: Exclude<FitPair['difference'], string>,
): Figure {
  const x = trials.map((trial) => trial + 1);
  const room = Math.max(1, (x[x.length - 1] - x[0]) / 50);
  const ends = [x[0] - room, x[x.length - 1] + room];
  const level = (y: number[], more: Partial<Data>): Data =>
    ({
      type: 'scatter',
      mode: 'lines',
      x: [...ends, ...ends.toReversed()],
      y,
      hoverinfo: 'skip',
      ...more,
    }) as Data;
  const band = interval && [interval[0], interval[0], interval[1], interval[1]];
  const wins = perTrial.filter((difference) => difference > 0).length;
  const text = (nats: number): string => withMinus(rounded(nats));
  const within = interval ? ` (95%: ${interval.map(text).join(' to ')})` : '';
  return {
    data: [
      ...(band
        ? [level(band, { fill: 'toself', fillcolor: 'rgba(0, 114, 178, 0.15)', line: { width: 0 } })]
        : []),
      level([value, value, value, value], { line: { color: ACCENT, width: 2 } }),
      {
        type: 'scatter',
        mode: 'markers',
        x,
        y: perTrial,
        marker: { color: GREY, size: 6 },
        hovertemplate: 'Trial %{x}: %{y:.3~g} nats<extra></extra>',
      },
    ],
    layout: layout({
      ...heading(
        `${first.name} minus ${second.name}`,
        `Mean ${text(value)} nats a trial${within}; the first is higher in ${wins} of ${counted(x.length, 'trial')}`,
      ),
      xaxis: axis('Trial', { range: ends, ...countTicks(ends[1] - ends[0]) }),
      yaxis: axis('Difference in score (nats)', {
        zeroline: true,
        zerolinecolor: GREY,
        autorangeoptions: { include: 0 },
      }),
    }),
    caption:
      `The held-out log likelihood of each trial under ${first.name}, minus that under ${second.name}. The line is the mean` +
      `${interval ? ', and the band its 95% interval' : ''}. These are two single fits of one fold, so another seed may differ.`,
    table: {
      columns: ['trial', 'difference (nats)', 'mean', '95% low', '95% high'],
      rows: x.map((trial, i) => [trial, perTrial[i], value, ...(interval ?? [null, null])]),
    },
  };
}
