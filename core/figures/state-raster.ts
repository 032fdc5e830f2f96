import type { Data, Layout, LayoutAxis, Shape } from 'plotly.js';
import type { Timeline } from '../data/dataset.ts';
import type { Figure } from './figure.ts';
import { INK, axis, countTicks, eventMarker, layout, plainText, stateColor, stateLabel } from './style.ts';
import { longestOf, trialTime } from './trial-time.ts';
import { counted } from './wording.ts';

const DASHES = ['solid', 'dash', 'dot', 'dashdot', 'longdash'] as const;

/** Where things go in the plot. */
interface Grid {
  /** The x of a place in a trial, given in bins. */
  x: (bin: number) => number;
  /** The y of the first row's middle. Rows are 1 apart. */
  top: number;
}

/**
 * One SVG path for each state, to be painted in order; empty for a state that is not used.
 *
 * Shapes that only touch let the background show through along the seam. So each state also runs under
 * the neighbouring cells of the states painted after it. A cell's states are the bits of one integer.
 */
function statePaths(offsets: Int32Array, z: Int32Array, { x, top }: Grid): string[] {
  const trials = offsets.length - 1;
  const paths = new Array<string>(32).fill('');
  const opened = new Int32Array(32);
  const labels: string[] = [];
  const label = (bin: number): string => (labels[bin] ??= String(x(bin)));
  const bit = (row: number, bin: number): number =>
    row >= 0 && row < trials && bin >= 0 && bin < offsets[row + 1] - offsets[row]
      ? 1 << z[offsets[row] + bin]
      : 0;

  for (let row = 0; row < trials; row++) {
    const [upper, lower] = [String(top + row - 0.5), String(top + row + 0.5)];
    let before = 0;
    for (let bin = 0; bin <= offsets[row + 1] - offsets[row]; bin++) {
      const own = bit(row, bin);
      const around = bit(row - 1, bin) | bit(row + 1, bin) | bit(row, bin - 1) | bit(row, bin + 1);
      const painted = own === 0 ? 0 : own | (around & (own - 1));
      for (let changed = painted ^ before; changed !== 0;) {
        const state = 31 - Math.clz32(changed);
        changed ^= 1 << state;
        if (painted & (1 << state)) opened[state] = bin;
        else
          paths[state] += `M${label(opened[state])},${upper}H${label(bin)}V${lower}H${label(opened[state])}Z`;
      }
      before = painted;
    }
  }
  return paths;
}

/** A mark in each trial that holds the event; one line for an event at the same place in them all. */
function eventTraces({ events, offsets, trialNumbers }: Timeline, { x, top }: Grid, unit: string): Data[] {
  const trials = trialNumbers.length;
  const size = Math.min(Math.max(85 / Math.sqrt(trials), 3.5), 8);
  let lines = 0;
  return events.flatMap(({ name, bins }, index): Data[] => {
    const rows = [...bins.keys()].filter(
      (row) => bins[row] >= 0 && bins[row] <= offsets[row + 1] - offsets[row],
    );
    if (rows.length === 0) return [];
    const common = { type: 'scatter', name: plainText(name), legend: 'legend2' } as const;
    if (trials > 1 && rows.length === trials && bins.every((bin) => Math.abs(bin - bins[0]) < 1e-3)) {
      const line = { color: INK, width: 1.5, dash: DASHES[lines++ % DASHES.length] };
      const y = [top - 0.5, top + trials - 0.5];
      return [{ ...common, mode: 'lines', x: y.map(() => x(bins[0])), y, line, hoverinfo: 'skip' }];
    }
    return [
      {
        ...common,
        mode: 'markers',
        x: rows.map((row) => x(bins[row])),
        y: rows.map((row) => top + row),
        customdata: rows.map((row) => trialNumbers[row] + 1),
        marker: eventMarker(index, size),
        hovertemplate: `%{fullData.name}<br>Trial %{customdata}, %{x:.4~g} ${unit}<extra></extra>`,
      },
    ];
  });
}

/** Rows lie side by side even where trials were left out between them, so their ticks are named one by one. */
function trialTicks(trialNumbers: Int32Array, top: number): Partial<LayoutAxis> {
  if (trialNumbers.every((number, row) => number + 1 === top + row)) return countTicks(trialNumbers.length);
  const step = Math.ceil(trialNumbers.length / 10);
  const rows = [...trialNumbers.keys()].filter((row) => row % step === 0);
  return {
    tickvals: rows.map((row) => top + row),
    ticktext: rows.map((row) => String(trialNumbers[row] + 1)),
  };
}

/** Trial, state, start and stop of each stay. Trials and states count from 1. */
function stays({ offsets, trialNumbers }: Timeline, z: Int32Array, { x }: Grid): number[][] {
  const rows: number[][] = [];
  trialNumbers.forEach((number, trial) => {
    const path = z.subarray(offsets[trial], offsets[trial + 1]);
    for (let start = 0, bin = 1; bin <= path.length; bin++) {
      if (path[bin] === path[start]) continue;
      rows.push([number + 1, path[start] + 1, x(start), x(bin)]);
      start = bin;
    }
  });
  return rows;
}

/** What every raster of trials has: axes, and the marks of events. @param top the margin above, in pixels */
export function rasterFrame(
  timeline: Timeline,
  top: number,
): { grid: Grid; events: Data[]; layout: Partial<Layout> } {
  const { offsets, trialNumbers } = timeline;
  const { x, unit, title } = trialTime(timeline);
  const grid = { x, top: trialNumbers[0] + 1 };
  const events = eventTraces(timeline, grid, unit);
  // Room for the legends is left in advance: where plotly has to widen a margin, it draws every path again.
  const longestName = events.reduce((most, { name = '' }) => Math.max(most, name.length), 0);
  const legends = {
    legend: { orientation: 'h', x: 0, y: 1.01, yanchor: 'bottom', itemclick: false, itemdoubleclick: false },
    legend2: { x: 1.01, y: 1, yanchor: 'top' },
  } as const;
  return {
    grid,
    events,
    layout: {
      margin: { l: 60, b: 48, t: top, r: events.length > 0 ? 76 + 6 * Math.min(longestName, 40) : 20 },
      showlegend: true,
      ...legends,
      xaxis: axis(title, { range: [x(0), x(longestOf(offsets))], automargin: false }),
      yaxis: axis('Trial', {
        range: [grid.top + trialNumbers.length - 0.5, grid.top - 0.5],
        automargin: false,
        ...trialTicks(trialNumbers, grid.top),
      }),
    },
  };
}

/** @param z [bins] the state of each bin, from 0 to 31 */
export function stateRaster(
  timeline: Timeline & { inputs?: { names: string[] } | null },
  z: Int32Array,
): Figure {
  const used = [...new Set(z)].sort((a, b) => a - b);
  const { grid, events, layout: frame } = rasterFrame(timeline, 32 + 19 * Math.ceil(used.length / 8));
  const paths = statePaths(timeline.offsets, z, grid);
  const shapes = used.map((state): Partial<Shape> => ({
    type: 'path',
    path: paths[state],
    fillcolor: stateColor(state),
    line: { width: 0 },
    layer: 'below',
  }));
  const keys = used.map((state): Data => ({
    type: 'scatter',
    mode: 'markers',
    name: stateLabel(state),
    x: [null],
    y: [null],
    marker: { symbol: 'square', size: 12, color: stateColor(state) },
  }));
  const { inputs, trialNumbers } = timeline;
  const { unit } = trialTime(timeline);
  return {
    data: [...keys, ...events],
    layout: layout({ shapes, ...frame }),
    caption:
      `The most probable sequence of states in ${counted(trialNumbers.length, 'trial')}, one row each.` +
      (events.length > 0
        ? ` Marks show the task events that fall inside the window${inputs ? '' : '; the model never saw them'}.`
        : '') +
      (inputs ? ` The model was given these inputs: ${inputs.names.join(', ')}.` : ''),
    table: {
      columns: ['trial', 'state', `start (${unit})`, `stop (${unit})`],
      rows: stays(timeline, z, grid),
    },
  };
}
