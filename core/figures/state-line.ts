// An irSLDS's states as places on a line: the interpolated state, and the influence field w.
import type { Data } from 'plotly.js';
import type { Timeline } from '../data/dataset.ts';
import type { Posterior } from '../inference/result.ts';
import type { Law } from '../models/model.ts';
import { steadyInfluence } from '../models/transitions.ts';
import { range } from '../numerics/matrices.ts';
import type { Figure } from './figure.ts';
import { rasterFrame } from './state-raster.ts';
import { axis, heading, INK, layout } from './style.ts';
import { longestOf, trialTime } from './trial-time.ts';
import { counted, rounded } from './wording.ts';

export type Line = NonNullable<Posterior['line']>;

/** The most cells in one image. */
const CELLS = 200_000;
/** A state whose neighbour gets less than this share of its influence is, in effect, alone. */
const LEAST_SPREAD = 0.05;

/** A sentence where β is so near 0, or λ so near 1, that the line plays no part in the fit; else null. */
export function orderWarning(law: Law): string | null {
  if (law.kind !== 'diffusion') return null;
  const [own, neighbour] = steadyInfluence(law);
  return neighbour < LEAST_SPREAD * own
    ? `The order of the states means nothing in this fit: with β = ${rounded(law.beta, 2)} and λ = ${rounded(law.lambda, 2)}, hardly any influence spreads to a neighbour. Do not read neighbouring states as related.`
    : null;
}

/** The bins to draw in an image of so many rows, and a sentence if those are not all. */
function columnsOf(bins: number, rows: number): { shown: number[]; thinned: string } {
  const step = Math.ceil((bins * rows) / CELLS);
  return {
    shown: range(Math.ceil(bins / step)).map((column) => column * step),
    thinned: step > 1 ? ` One bin in ${step} is drawn.` : '',
  };
}

const withWarning = (caption: string, law: Law): string => `${caption} ${orderWarning(law) ?? ''}`.trim();

export function interpolatedRaster(timeline: Timeline, law: Law, { interpolated }: Line): Figure {
  const { offsets, trialNumbers } = timeline;
  const K = law.bias.length;
  const { x, unit } = trialTime(timeline);
  const { shown, thinned } = columnsOf(longestOf(offsets), trialNumbers.length);
  const times = shown.map((bin) => x(bin + 0.5));
  const z = Array.from(trialNumbers, (_, row) =>
    shown.map((bin) =>
      offsets[row] + bin < offsets[row + 1]
        ? Math.round(100 * interpolated[offsets[row] + bin] + 100) / 100
        : null,
    ),
  );
  const frame = rasterFrame(timeline, 44);
  const image = {
    type: 'heatmap',
    x: times,
    y0: frame.grid.top,
    dy: 1,
    z,
    zmin: 1,
    zmax: K,
    colorscale: 'Viridis',
    colorbar: {
      orientation: 'h',
      title: { text: 'Interpolated state', side: 'right' },
      x: 0,
      xanchor: 'left',
      y: 1,
      yanchor: 'bottom',
      len: 0.7,
      thickness: 10,
      outlinewidth: 0,
      dtick: Math.ceil(K / 16),
    },
    hoverongaps: false,
    hovertemplate: `%{x:.4~g} ${unit}: state %{z:.2f}<extra></extra>`,
  };
  return {
    data: [image as unknown as Data, ...frame.events],
    layout: layout(frame.layout),
    caption: withWarning(
      `The state as a real number in ${counted(trialNumbers.length, 'trial')}, one row each: the mode of its posterior along the line of states, given the most probable state before it.${thinned}`,
      law,
    ),
    table: {
      columns: ['trial', ...times.map((time) => `${time} ${unit}`)],
      rows: z.map((row, trial) => [trialNumbers[trial] + 1, ...row]),
    },
  };
}

/** @param trial its index in the dataset; null gives the mean over the trials that reach each bin */
export function influenceField(timeline: Timeline, law: Law, line: Line, trial: number | null): Figure {
  const { offsets, trialNumbers } = timeline;
  const K = law.bias.length;
  const { x, unit, title } = trialTime(timeline);
  const trials = trial === null ? range(trialNumbers.length) : [trial];
  const bins = trial === null ? longestOf(offsets) : offsets[trial + 1] - offsets[trial];
  const { shown, thinned } = columnsOf(bins, K);
  const times = shown.map((bin) => x(bin + 0.5));
  const fields = shown.map((bin) => {
    const rows = trials.flatMap((own) => (offsets[own] + bin < offsets[own + 1] ? [offsets[own] + bin] : []));
    return range(K).map((k) =>
      rounded(rows.reduce((total, row) => total + line.influence[row * K + k], 0) / rows.length, 5),
    );
  });
  const image = {
    type: 'heatmap',
    x: times,
    y0: 1,
    dy: 1,
    z: fields,
    transpose: true,
    colorscale: [
      [0, '#ffffff'],
      [0.6, '#f6c98f'],
      [1, '#d55e00'],
    ],
    colorbar: { title: { text: 'Influence w (logits)', side: 'right' }, thickness: 10, outlinewidth: 0 },
    hovertemplate: `State %{y}, %{x:.4~g} ${unit}: %{z:.3~g}<extra></extra>`,
  };
  const path = (own: number): Data => ({
    type: 'scatter',
    mode: 'lines',
    x: times,
    y: shown.map((bin) => rounded(line.interpolated[offsets[own] + bin] + 1, 4)),
    line: { color: INK, width: 1.5 },
    hoverinfo: 'skip',
  });
  const of =
    trial === null ? `Mean of ${counted(trials.length, 'trial')}` : `Trial ${trialNumbers[trial] + 1}`;
  return {
    data: [image as unknown as Data, ...(trial === null ? [] : [path(trial)])],
    layout: layout({
      ...heading('Influence field', of),
      xaxis: axis(title, { range: [x(0), x(bins)] }),
      yaxis: axis('State', { range: [0.5, K + 0.5], dtick: Math.ceil(K / 16) }),
    }),
    caption: withWarning(
      'The influence w of each state, along the most probable path. A state with more than the others is the likelier next. ' +
        (trial === null
          ? 'Each bin is the mean of the trials that reach it.'
          : 'The line is the interpolated state.') +
        thinned,
      law,
    ),
    table: {
      columns: [`time (${unit})`, ...range(K).map((k) => `w_${k + 1}`)],
      rows: fields.map((field, column) => [times[column], ...field]),
    },
  };
}
