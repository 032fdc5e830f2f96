import type { Data, Layout } from 'plotly.js';
import { bySize, candidateKey } from '../../analysis/compare/candidate.ts';
import { distinct, groupBy } from '../../numerics/lists.ts';
import type { Candidate, RankedRow, Ranking } from '../../analysis/compare/ranking.ts';
import { type ModelName, switches } from '../../ssm/spec.ts';
import { extentText, markOf } from './table.ts';
import type { Figure } from '../plot/figure.ts';
import { ACCENT, axis, DASHES, GREY, heading, INK, layout, legendBelow, plainText } from '../plot/style.ts';
import { dots, type Trace } from '../plot/traces.ts';
import { inPanel } from '../plot/grid.ts';

const LOOKS: Record<ModelName, [color: string, symbol: string]> = {
  irslds: [ACCENT, 'circle'],
  rslds: ['#d55e00', 'square'],
  slds: ['#009e73', 'diamond'],
  hmm: ['#cc79a7', 'triangle-up'],
  lds: [INK, 'circle'],
};
/** The series at one K spread over this much of the way to the next. */
const DODGE = 0.3;

type Fitted = RankedRow & { candidate: Candidate };

/** The K that was asked for. An automatic one comes after all others. */
const askedOf = ({ candidate }: Fitted): number => candidate.spec.states ?? Infinity;

/** A row with its place in one of the two panels. */
interface Point {
  row: RankedRow;
  x: number;
}

function withIntervals(points: Point[], color: string, more: Trace): Data {
  const reach = ({ row: { difference } }: Point): number =>
    difference.interval ? difference.interval[1] - difference.value : 0;
  return dots(...placesOf(points), {
    text: points.map(({ row }) => plainText(row.name)),
    error_y: { type: 'data', array: points.map(reach), color, thickness: 1.25, width: 3 },
    hovertemplate: '%{text}<br>%{y:.4~g} nats/bin<extra></extra>',
    ...more,
  });
}

const placesOf = (points: Point[]): [x: number[], y: number[]] => [
  points.map(({ x }) => x),
  points.map(({ row }) => row.difference.value),
];

/** The scores of single seeds, and the ring round the simplest. */
function marks(points: Point[], best: number, panel: number, showlegend: boolean): Data[] {
  const common = { hoverinfo: 'skip', ...inPanel(panel) } as const;
  const x = points.flatMap(({ row, x }) => seedsOf(row).map(() => x + 0.025));
  const y = points.flatMap(({ row }) => seedsOf(row).map(({ score }) => score - best));
  const ringed = placesOf(points.filter(({ row }) => row.simplest));
  const ring = { symbol: 'circle-open', size: 20, color: INK, line: { width: 1.25 } };
  return [
    x.length > 0 &&
      dots(x, y, { ...common, name: 'One seed', showlegend, marker: { size: 3.5, color: GREY } }),
    ringed[0].length > 0 && dots(...ringed, { ...common, name: 'Simplest within error', marker: ring }),
  ].filter((trace) => trace !== false);
}

function seedsOf({ candidate }: RankedRow): Candidate['seeds'] {
  return candidate && candidate.seeds.length > 1 ? candidate.seeds : [];
}

/** A line for each set of rows that differ in K alone. */
function lines(rows: Fitted[], states: number[]): { points: Point[]; traces: Data[] } {
  const keyOf = ({ candidate }: Fitted): string => candidateKey({ ...candidate.spec, states: 2 });
  const ordered = rows.toSorted(
    ({ candidate: { spec: a } }, { candidate: { spec: b } }) =>
      a.model.localeCompare(b.model) || bySize(a, b),
  );
  const series = [...groupBy(ordered, keyOf).values()];
  const placed = series.map((own, index) =>
    own.map((row) => ({
      row,
      x: states.indexOf(askedOf(row)) + DODGE * ((index + 0.5) / series.length - 0.5),
    })),
  );
  const traces = series.map(([{ name, candidate }], index) => {
    const { model } = candidate.spec;
    const [color, symbol] = LOOKS[model];
    const variant = series.slice(0, index).filter(([row]) => row.candidate.spec.model === model).length;
    return withIntervals(placed[index], color, {
      ...inPanel(1),
      mode: 'lines+markers',
      name: plainText(name.replace(/, (K = \d+|automatic K)/, '')),
      line: { color, width: 1.25, dash: DASHES[variant % DASHES.length] },
      marker: { symbol, size: 7 },
    });
  });
  return { points: placed.flat(), traces };
}

/** Each model's held-out score less the best one's: those that do not switch, and beside them the others by K. */
export function comparisonScores(ranking: Ranking): Figure {
  const { rows } = ranking;
  const best = rows.find((row) => row.best)?.score ?? 0;
  const isSwitching = (row: RankedRow): row is Fitted =>
    Boolean(row.candidate && switches(row.candidate.spec));
  const switching = rows.filter(isSwitching);
  const still = rows
    .filter((row) => !isSwitching(row))
    .reverse()
    .map((row, x) => ({ row, x }));
  const states = distinct(switching.map(askedOf));
  const { points, traces } = lines(switching, states);
  const ticks = (labels: string[]): Parameters<typeof axis>[1] => ({
    tickvals: [...labels.keys()],
    ticktext: labels,
    range: [-0.5, labels.length - 0.5],
  });
  // With `rangemode: 'tozero'`, a low plot can end at 0 and cut the bars that pass it.
  const zero = { zeroline: true, zerolinecolor: '#d0d0d0', autorangeoptions: { include: 0 } } as const;
  const second: Partial<Layout> = {
    xaxis2: axis('States asked for (K)', {
      ...ticks(states.map((K) => (K < Infinity ? String(K) : 'Automatic'))),
      domain: [0.42, 1],
      anchor: 'y2',
    }),
    yaxis2: axis('', { ...zero, anchor: 'x2', ...(switching.length === 1 && { matches: 'y' }) }),
  };

  return {
    data: [
      withIntervals(still, INK, { showlegend: false, marker: { color: INK, size: 7 } }),
      ...traces,
      ...marks(still, best, 0, !switching.some((row) => seedsOf(row).length > 0)),
      ...marks(points, best, 1, true),
    ],
    layout: layout({
      ...heading('Held-out scores', `n = ${extentText(ranking)}`),
      legend: legendBelow(),
      xaxis: axis('', {
        ...ticks(still.map(({ row }) => plainText(row.name).replace(/,? /, '<br>'))),
        domain: [0, switching.length > 0 ? 0.33 : 1],
      }),
      yaxis: axis('From the best (nats/bin)', zero),
      ...(switching.length > 0 && second),
    }),
    caption:
      `Each model's held-out score minus that of the best, averaged over seeds.` +
      (switching.length > 1 ? ' The baselines and any LDS are on the left, on a scale of their own.' : '') +
      ((ranking.blocks ?? ranking.trials) > 1
        ? ` Bars are 95% intervals from paired ${ranking.blocks ? 'blocks of time' : 'trials'}; they do not include the spread between seeds. The ring marks the model with the fewest parameters whose bar reaches 0.`
        : ''),
    table: {
      columns: ['model', 'seed', 'from best (nats/bin)', '95% low', '95% high', 'mark'],
      rows: rows.flatMap((row) => [
        [row.name, null, row.difference.value, ...(row.difference.interval ?? [null, null]), markOf(row)],
        ...seedsOf(row).map(({ seed, score }) => [row.name, seed, score - best, null, null, null]),
      ]),
    },
  };
}
