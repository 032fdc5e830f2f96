// Which states are used when, for how long, and in what order. Each figure has a panel for each group of trials.
import type { Data, LayoutAxis } from 'plotly.js';
import { type Dwell, dwellTimes, transitionCounts } from '../../analysis/dynamics/stays.ts';
import { sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { groupAverages, type GroupedTrials, groupingOf, reportedGroups } from '../plot/by-group.ts';
import type { Figure } from '../plot/figure.ts';
import { inPanel, smallMultiples } from '../plot/grid.ts';
import {
  LABEL_LETTERS,
  ofState,
  stateFill,
  type StateLook,
  statesIn,
  stateText,
  stateTick,
} from '../plot/state-look.ts';
import { axis, heading, layout, legendBelow, plainText, stateLabel } from '../plot/style.ts';
import { counted, rounded, timeUnit } from '../wording.ts';
import { trialColumns } from '../../analysis/trials/trial-order.ts';
import type { Entry } from '../entry.ts';
import { line } from '../plot/traces.ts';

interface StateUse extends StateLook {
  dataset: GroupedTrials;
  z: Int32Array; // [bins]
  names: string[];
  /** The trial column to group by. */
  column: string | null;
  /** For occupancy over time: the event at time 0, in place of the dataset's own. */
  align?: string | null;
}

/** Cells have their numbers written in them, up to this many. */
const MOST_WRITTEN = 260;

/** A median that rests on fewer stays than this is flagged. */
const FEW_STAYS = 5;

/** The states that hold a bin, and a K that covers them. */
function usedStates(z: Int32Array): { states: number[]; K: number } {
  const states = statesIn(z);
  return { states, K: states[states.length - 1] + 1 };
}

/** The share of trials in each state, over time. */
export function occupancyFigure({ dataset, z, names, column, align, highlight }: StateUse): Figure {
  const grouping = groupingOf(dataset, column, align);
  const { groups, titles, summary } = grouping;
  const { states, K } = usedStates(z);
  const { averages, time, stride, span, notes } = groupAverages(
    dataset,
    grouping,
    K,
    (bin, sums) => ++sums[z[bin]] > 0,
  );
  // A highlighted state lies on the axis, where its share can be read.
  const stack = states.toSorted((a, b) => +(b === highlight) - +(a === highlight));
  const share = dataset.trialNumbers.length > 1 ? 'trials' : 'time';
  return {
    data: averages.flatMap((steps, panel) => {
      if (steps.length === 0) return [];
      const x = steps.map(({ centre }) => time.x(centre));
      // Each step is level across its bins, so the outer ones reach the panel's edges.
      const start = Math.max(span[0], steps[0].centre - stride / 2);
      const end = Math.min(span[1], steps[steps.length - 1].centre + stride / 2);
      return stack.map((state): Data => {
        const y = steps.map(({ mean }) => mean?.[state] ?? 0);
        return line([time.x(start), ...x, time.x(end)], [y[0], ...y, y[y.length - 1]], {
          ...ofState(state, { names }, panel),
          stackgroup: String(panel),
          fillcolor: stateFill(state, { highlight }),
          line: { width: 0, color: stateFill(state, { highlight }), shape: 'hvh' },
          hovertemplate: `%{x} ${time.unit}: %{y:.1%}`,
        });
      });
    }),
    layout: layout({
      ...heading('State occupancy', summary),
      ...smallMultiples(
        titles,
        axis(groups.length > 2 ? `Time (${time.unit})` : time.title, { range: span.map(time.x) }),
        axis(`Share of ${share}`, { range: [0, 1] }),
      ),
      legend: legendBelow(),
    }),
    caption: `The share of ${share} in each state, stacked, along the most probable paths.${groups.length > 2 ? ` ${time.title}.` : ''}${notes}`,
    table: {
      columns: ['group', `time (${time.unit})`, 'trials', ...states.map((state) => stateLabel(state, names))],
      rows: averages.flatMap((steps, i) =>
        steps.map(({ centre, trials, mean }) => [
          groups[i].label,
          time.x(centre),
          trials,
          ...states.map((state) => mean?.[state] ?? null),
        ]),
      ),
    },
  };
}

/** How long each state lasts, as a survival curve. */
export function dwellFigure({ dataset, z, names, column, highlight }: StateUse): Figure {
  const { groups, titles, summary } = groupingOf(dataset, column);
  const { states, K } = usedStates(z);
  const { unit, time } = timeUnit(dataset.binSeconds);
  const dwells = groups.map(({ trials }) => dwellTimes({ offsets: dataset.offsets, z, K }, trials));
  const lastOf = ({ curve }: Dwell): number => curve.at(-1)?.bins ?? 0;
  const [stays, cut] = (['stays', 'cut'] as const).map((key) =>
    sum(dwells.flat().map((dwell) => dwell[key])),
  );
  const isShaky = ({ curve, median }: Dwell): boolean =>
    curve.some(({ bins, atRisk }) => bins === median && atRisk < FEW_STAYS);
  const describe = (dwell: Dwell): string =>
    dwell.stays === 0
      ? 'no start seen'
      : `${dwell.median === null ? `> ${time(lastOf(dwell))}` : time(dwell.median)} ${unit}${isShaky(dwell) ? ' †' : ''}, n = ${dwell.stays}`;
  return {
    data: dwells.flatMap((own, panel) =>
      states.map((state): Data => {
        const { curve } = own[state];
        const name = stateText(state, { names });
        // A trace with no points would drop out of the legend.
        const x = curve.length > 0 ? curve.map(({ bins }) => time(bins)) : [null];
        const y = curve.length > 0 ? curve.map(({ longer }) => longer) : [null];
        return line(x, y, {
          ...ofState(state, { names }, panel),
          name: groups.length > 1 ? name : `${name}: ${describe(own[state])}`,
          line: { color: stateFill(state, { highlight }), width: 1.75, shape: 'hv' },
          hovertemplate: `%{y:.1%} last over %{x} ${unit}<br>Median ${describe(own[state])}<extra>%{meta}</extra>`,
          meta: name,
        });
      }),
    ),
    layout: layout({
      ...heading('Dwell times', `${counted(stays, 'stay')}, ${cut} cut by a trial's end; ${summary}`),
      ...smallMultiples(
        titles,
        axis(`Time in the state (${unit})`, {
          range: [0, time(1.02 * Math.max(1, ...dwells.flat().map(lastOf)))],
        }),
        axis('Share still in it', { range: [0, 1.02] }),
      ),
      legend:
        groups.length > 1
          ? legendBelow()
          : { title: { text: 'Median, stays' }, font: { size: 11 }, tracegroupgap: 0 },
    }),
    caption:
      (stays === 0 ? 'No trial switches state, so no stay has a known length. ' : '') +
      "The share of stays that last longer than each time (Kaplan–Meier), along the most probable paths. A trial's first stay is left out, " +
      'as its start was not seen. Its last counts for as long as it was seen.' +
      (groups.length === 1 && dwells[0].some(isShaky)
        ? ` †\u00a0Fewer than ${FEW_STAYS} stays were seen for so long, so this median is unsure.`
        : ''),
    table: {
      columns: [
        'group',
        'state',
        `time (${unit})`,
        'stays at risk',
        'stays ended',
        'share longer',
        `median (${unit})`,
      ],
      rows: dwells.flatMap((own, i) =>
        states.flatMap((state) => {
          const { curve, median } = own[state];
          const which = [groups[i].label, stateLabel(state, names)];
          return curve.map(({ bins, atRisk, ended, longer }) => [
            ...which,
            time(bins),
            atRisk,
            ended,
            longer,
            median && time(median),
          ]);
        }),
      ),
    },
  };
}

function grey(darkness: number): string {
  const level = Math.round(245 - 195 * darkness);
  return `rgb(${level}, ${level}, ${level})`;
}

/** To two digits of its distance from 0 or from 100, so that a state that is sometimes left never reads 100. */
const percent = (share: number): string =>
  String(share > 0.9 ? rounded(100 - rounded(100 * (1 - share), 2), 12) : rounded(100 * share, 2));

/** The counted probability of each state, given the state one bin before. Cells are bars, which export as vectors. */
export function transitionFigure({ dataset, z, names, column, highlight }: StateUse): Figure {
  const { groups, titles, summary } = groupingOf(dataset, column);
  const { states, K } = usedStates(z);
  const matrices = groups.map(({ trials }) => {
    const counts = transitionCounts({ offsets: dataset.offsets, z, K }, trials);
    return states.flatMap((from, row) => {
      const total = sum(counts.subarray(from * K, (from + 1) * K));
      return states.map((to, column) => {
        const steps = counts[from * K + to];
        return { from, to, row, column, steps, share: total > 0 ? steps / total : null };
      });
    });
  });
  const darkest = matrices
    .flat()
    .reduce((most, { from, to, share }) => Math.max(most, from === to ? 0 : (share ?? 0)), 0);
  const written = groups.length * states.length ** 2 <= MOST_WRITTEN;
  const label = (state: number): string => stateLabel(state, names);
  // Where columns are too narrow for names, they have numbers, and the rows give the key.
  const numbered = groups.length > 1 || states.some((state) => label(state).length > LABEL_LETTERS);
  const numbers = states.map((state) => String(state + 1));
  const rowTicks = states.map((state, row) => {
    if (!numbered) return stateTick(state, { names });
    if (!names[state]) return numbers[row];
    const hasNumber = names[state].startsWith(`${stateLabel(state)} `);
    return stateTick(state, { names }) + (hasNumber ? '' : ` (${numbers[row]})`);
  });
  const stateAxis = (title: string, ends: number[], ticktext: string[]): Partial<LayoutAxis> =>
    axis(title, { range: ends, tickvals: range(states.length), ticktext });
  const ends = [-0.5, states.length - 0.5];
  const bin = dataset.binSeconds === null ? 'bin' : `bin of ${rounded(1000 * dataset.binSeconds, 6)} ms`;
  const key = darkest > 0 ? `; strongest grey: ${percent(darkest)}%` : '';
  return {
    data: matrices.map((all, panel) => {
      const cells = all.flatMap(({ share, ...cell }) => (share ? [{ ...cell, share }] : []));
      return {
        ...inPanel(panel),
        type: 'bar',
        x: cells.map(({ column }) => column),
        base: cells.map(({ row }) => row - 0.48),
        y: cells.map(() => 0.96),
        width: 0.96,
        marker: {
          color: cells.map(({ from, to, share }) =>
            from === to ? stateFill(from, { highlight }) : grey(share / darkest),
          ),
        },
        ...(written && { text: cells.map(({ share }) => percent(share)) }),
        textposition: 'inside',
        insidetextanchor: 'middle',
        textangle: 0,
        hovertext: cells.map(({ from, to, share, steps }) =>
          plainText(`${label(from)} to ${label(to)}: ${percent(share)}%, ${counted(steps, 'step')}`),
        ),
        hoverinfo: 'text',
      } as Data;
    }),
    layout: layout({
      ...heading(`Transitions (% per ${bin})`, `Counted; ${summary}${key}`),
      ...smallMultiples(
        titles,
        stateAxis('To', ends, numbered ? numbers : rowTicks),
        stateAxis('From', ends.toReversed(), rowTicks),
      ),
      barmode: 'overlay',
    }),
    caption:
      `Of the bins in each state, the percentage followed by each state, so a row sums to 100. Switches are grey, stronger where more frequent; an empty cell never happened. ` +
      "They are counted along the most probable paths, and are not the model's transition law. The step out of a trial's first bin is left out.",
    table: {
      columns: ['group', 'from', 'to', 'steps', 'probability'],
      rows: matrices.flatMap((cells, i) =>
        cells.map(({ from, to, steps, share }) => [groups[i].label, label(from), label(to), steps, share]),
      ),
    },
  };
}

const ofSelection =
  (figure: (use: StateUse) => Figure): Entry['build'] =>
  ({ dataset, fit }, chosen) =>
    figure({
      ...chosen,
      dataset: { ...dataset, conditions: trialColumns(dataset, chosen.align) },
      z: fit.posterior.z,
      column: chosen.group,
    });

export const occupancy: Entry = {
  id: 'occupancy',
  title: 'Over time',
  follows: ['align', 'group', 'states'],
  build: ofSelection(occupancyFigure),
  report: { height: 400, variants: reportedGroups },
};

export const dwell: Entry = {
  id: 'dwell',
  title: 'Dwell times',
  follows: ['group', 'states'],
  build: ofSelection(dwellFigure),
  report: { height: 440, paired: true },
};

export const transitions: Entry = {
  ...dwell,
  id: 'transitions',
  title: 'Transitions',
  build: ofSelection(transitionFigure),
};
