// Time series in panels above each other, on one time axis.
import type { Data, Layout } from 'plotly.js';
import { axis, INK, plainText, stateColor, stateLabel } from './style.ts';
import type { TrialTime } from './trial-time.ts';
import { rounded } from './wording.ts';

/** Bands reach this many standard deviations either way. */
export const SPREAD = 2;

const GAP = 0.03;

/** The axes y1, y2, … from the top down. Heights are relative. */
export function panelAxes(
  time: string,
  range: [number, number],
  panels: { title: string; height?: number; more?: Parameters<typeof axis>[1] }[],
): Partial<Layout> {
  const scale = (1 - GAP * (panels.length - 1)) / panels.reduce((sum, { height = 1 }) => sum + height, 0);
  let top = 1;
  const domains = panels.map(({ height = 1 }) => {
    const domain = [Math.max(0, top - height * scale), top];
    top = domain[0] - GAP;
    return domain;
  });
  const axes = panels.map(({ more }, i) => [
    `yaxis${i + 1}`,
    axis('', { domain: domains[i], nticks: 4, ...more }),
  ]);
  return {
    ...Object.fromEntries(axes),
    xaxis: axis(time, { range, anchor: `y${panels.length}` as 'y' }),
    // Room for the longest title, at about 7 px a letter.
    margin: {
      l: Math.min(260, Math.max(110, 46 + 7 * Math.max(...panels.map(({ title }) => title.length)))),
      r: 20,
      t: 64,
      b: 48,
    },
    // The panels are too low for titles along their axes.
    annotations: panels.map(({ title }, i) => ({
      text: plainText(title),
      showarrow: false,
      xref: 'paper',
      x: 0,
      xanchor: 'right',
      xshift: -38,
      yref: 'paper',
      y: (domains[i][0] + domains[i][1]) / 2,
      yanchor: 'middle',
    })),
  };
}

/** A mean with its band, which stops at `floor`. */
export function meanAndBand(
  common: { x: number[]; name: string; yaxis: string; showlegend: boolean },
  mean: number[],
  sd: number[],
  floor = -Infinity,
): Data[] {
  const edge = (side: number): number[] =>
    mean.map((value, i) => rounded(Math.max(floor, value + side * SPREAD * sd[i]), 7));
  const line = { ...common, type: 'scatter', mode: 'lines' };
  return [
    {
      ...line,
      name: `±${SPREAD} SD`,
      legendgroup: 'band',
      x: [...common.x, ...common.x.toReversed()],
      y: [...edge(1), ...edge(-1).reverse()],
      fill: 'toself',
      fillcolor: 'rgba(0, 0, 0, 0.13)',
      line: { width: 0 },
      hoverinfo: 'skip',
    },
    { ...line, legendgroup: 'mean', y: edge(0), line: { color: INK, width: 1.5 } },
  ] as Data[];
}

/** The states of consecutive bins, from the trial's bin `first` on, as a strip in the top panel. */
export function stateStrip(z: Int32Array, first: number, { x }: TrialTime, states: number[]): Data[] {
  const begins = [...z.keys()].filter((bin) => z[bin] !== z[bin - 1]);
  const stays = begins.map((bin, i) => [z[bin], x(first + bin), x(first + (begins[i + 1] ?? z.length))]);
  return states.map((state) => {
    const own = stays.filter(([k]) => k === state);
    return {
      type: 'scatter',
      mode: 'none',
      name: stateLabel(state),
      legendgroup: stateLabel(state),
      x: [...own.flatMap(([, from, to]) => [from, to, to, from, from, null]), null],
      y: [...own.flatMap(() => [0, 0, 1, 1, 0, null]), null],
      fill: 'toself',
      fillcolor: stateColor(state),
      hoverinfo: 'name',
    };
  });
}

export const STRIP_PANEL = {
  title: 'State',
  height: 0.3,
  more: { range: [0, 1], fixedrange: true, showticklabels: false, ticks: '', showline: false },
} satisfies Parameters<typeof panelAxes>[2][number];
