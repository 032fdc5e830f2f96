// An irSLDS's states as places on a line, and the influence field w along it.
import type { Data, LayoutAxis, Shape } from 'plotly.js';
import { alignedMean } from '../analysis/aligned-mean.ts';
import { arrangeTrials, type TrialOrder, type TrialTable } from '../analysis/trial-order.ts';
import type { Timeline } from '../data/dataset.ts';
import type { Posterior } from '../inference/result.ts';
import type { Law } from '../models/model.ts';
import { steadyInfluence } from '../models/transitions.ts';
import { range } from '../numerics/matrices.ts';
import { blend, cellShapes } from './cells.ts';
import type { Figure } from './figure.ts';
import { panelAxes } from './panels.ts';
import { stateFill, type StateLook, statesIn, stateText, swatch } from './state-look.ts';
import { type Colouring, raster, type RasterTable } from './state-raster.ts';
import { ACCENT, heading, INK, layout, stateLabel } from './style.ts';
import { alignedSpan, coordinate, trialTime } from './trial-time.ts';
import { counted, rounded } from './wording.ts';

export type Line = NonNullable<Posterior['line']>;

const sentences = (...all: (string | false | null)[]): string => all.filter(Boolean).join(' ');

/** A state whose neighbour gets less than this share of its influence is, in effect, alone. */
const LEAST_SPREAD = 0.05;
export const INFLUENCE_COLORS = ['#ffffff', INK] as const;
const SHADES = 24;
/** Colours from one state to the next. */
const BLENDS = 4;
/** Of the mean field. */
const MOST_STEPS = 2000;

/** A sentence where β is so near 0, or λ so near 1, that the line plays no part in the fit; else null. */
export function orderWarning(law: Law): string | null {
  if (law.kind !== 'diffusion') return null;
  const [own, neighbour] = steadyInfluence(law);
  return neighbour < LEAST_SPREAD * own
    ? `The order of the states means nothing in this fit: with β = ${rounded(law.beta, 2)} and λ = ${rounded(law.lambda, 2)}, hardly any influence spreads to a neighbour. Do not read neighbouring states as related.`
    : null;
}

function byPlace(interpolated: Float64Array, look: StateLook): Colouring {
  const levels = new Int32Array(interpolated.length).map((_, bin) => Math.round(BLENDS * interpolated[bin]));
  const used = statesIn(levels);
  const between = (level: number): number[] => [Math.floor(level / BLENDS), Math.ceil(level / BLENDS)];
  const colors = range(used[used.length - 1] + 1).map((level) => {
    const [below, above] = between(level);
    return blend(stateFill(below, look), stateFill(above, look), level / BLENDS - below);
  });
  return {
    levels,
    keys: [...new Set(used.flatMap(between))].map((state) =>
      swatch(stateText(state, look), stateFill(state, look)),
    ),
    shapes: (grid) => cellShapes(grid(levels), colors),
    columns: ['interpolated state'],
    meaning: (level) => [level / BLENDS + 1],
    caption: (trials) =>
      `The interpolated state in ${trials}, one row each: the mode of its posterior along the line of states, given the most probable state before it. ` +
      'Between two states their colours blend, in quarters.',
  };
}

export function interpolatedRaster(
  timeline: RasterTable,
  law: Law,
  { interpolated }: Pick<Line, 'interpolated'>,
  options: TrialOrder & StateLook = {},
): Figure {
  const figure = raster(timeline, byPlace(interpolated, options), options);
  return { ...figure, caption: sentences(figure.caption, orderWarning(law)) };
}

export interface Field {
  values: Float64Array; // [steps, K]; NaN is not drawn
  /** Where its first step starts, in steps from time 0. */
  start: number;
  /** Its panel, from 1. */
  panel: number;
}

/** Fields in shades of grey, with states from 1 along y, and the values at the two ends of their one scale. */
export function influenceCells(
  fields: Field[],
  K: number,
  width: number,
): { shapes: Partial<Shape>[]; low: number; high: number } {
  const all = fields.flatMap(({ values }) => [...values.filter(Number.isFinite)]);
  const low = all.reduce((least, value) => Math.min(least, value), Infinity);
  const high = all.reduce((most, value) => Math.max(most, value), low + 1e-9);
  const shade = (value: number): number =>
    Number.isNaN(value) ? -1 : Math.round(((SHADES - 1) * (value - low)) / (high - low));
  const colors = range(SHADES).map((level) => blend(...INFLUENCE_COLORS, level / (SHADES - 1)));
  const shapes = fields.flatMap(({ values, start, panel }) => {
    const rows = range(K).map((k) => ({
      levels: new Int32Array(values.length / K).map((_, step) => shade(values[step * K + k])),
      start,
    }));
    return cellShapes({ rows, top: 1, width }, colors, { yref: `y${panel}` as 'y' });
  });
  return { shapes, low, high };
}

function colorBar(low: number, high: number): Data {
  const colorbar = {
    title: { text: 'Influence w (logits)', side: 'right' },
    thickness: 10,
    outlinewidth: 0,
  } as const;
  const colorscale = INFLUENCE_COLORS.map((color, end): [number, string] => [end, color]);
  return {
    type: 'scatter',
    mode: 'markers',
    x: [null],
    y: [null],
    marker: { color: [low], cmin: low, cmax: high, colorscale, colorbar },
  };
}

/** An axis along the line of states, which names at most so many of them, the first and last among them. */
export function lineAxis(K: number, look: StateLook, most: number): Partial<LayoutAxis> {
  const count = Math.min(K, most);
  const named = range(count).map((place) => Math.round((place * (K - 1)) / (count - 1)));
  return {
    range: [0.5, K + 0.5],
    fixedrange: true,
    tickvals: named.map((state) => state + 1),
    ticktext: named.map((state) => stateText(state, look)),
  };
}

/** The mean over the trials of each group. @param influence [bins, K] */
export function meanInfluence(
  timeline: TrialTable,
  law: Law,
  influence: Float64Array,
  options: TrialOrder & StateLook = {},
): Figure {
  const K = law.bias.length;
  const arrangement = arrangeTrials(timeline, options);
  const { groups, group, origins, align } = arrangement;
  const { unit, title, width } = trialTime({ ...timeline, alignedTo: align ?? timeline.alignedTo });
  const [from, end] = alignedSpan(timeline, arrangement).span;
  const to = Math.min(end, from + MOST_STEPS);
  const fields = groups.map(({ trials }) => alignedMean(timeline, influence, trials, origins, [from, to]));
  const { shapes, low, high } = influenceCells(
    fields.map(({ means, start }, index) => ({ values: means, start, panel: index + 1 })),
    K,
    width,
  );
  const total = groups.reduce((count, { trials }) => count + trials.length, 0);
  const { highlight = null } = options;
  const frames = (highlight === null ? [] : groups).map((_, index): Partial<Shape> => ({
    type: 'rect',
    xref: 'paper',
    x0: 0,
    x1: 1,
    yref: `y${index + 1}` as 'y',
    y0: Number(highlight) + 0.5,
    y1: Number(highlight) + 1.5,
    line: { color: stateFill(Number(highlight), options), width: 2 },
  }));
  const axes = panelAxes(
    title,
    [coordinate(from * width), coordinate(to * width)],
    groups.map(({ label, trials }) => ({
      title: group ? `${label} (${trials.length})` : '',
      more: lineAxis(K, options, Math.max(2, Math.floor(20 / groups.length))),
    })),
  );
  return {
    // plotly draws only the axes that a trace is on.
    data: [
      colorBar(low, high),
      ...groups.map((_, index): Data => ({ type: 'scatter', x: [null], y: [null], yaxis: `y${index + 1}` })),
    ],
    layout: layout({
      ...heading('Influence field', `Mean of ${counted(total, 'trial')}${group ? `, by ${group}` : ''}`),
      ...axes,
      margin: { ...axes.margin, r: 100 },
      shapes: [...shapes, ...frames],
    }),
    caption: sentences(
      'The influence w of each state, along the most probable path. A state with more than the others is the likelier next.',
      total > 1 && 'Each bin is the mean of the trials that reach it.',
      align && `Trials are moved to ${align} by whole bins.`,
      to < end && `The first ${counted(MOST_STEPS, 'bin')} are drawn.`,
      orderWarning(law),
    ),
    table: {
      columns: [
        ...(group ? [group] : []),
        `time (${unit})`,
        'trials',
        ...range(K).map((state) => `w ${stateLabel(state, options.names)}`),
      ],
      rows: fields.flatMap(({ start, counts, means }, index) =>
        range(counts.length)
          .filter((step) => counts[step] > 0)
          .map((step) => [
            ...(group ? [groups[index].label] : []),
            coordinate((start + step + 0.5) * width),
            counts[step],
            ...means.subarray(step * K, (step + 1) * K),
          ]),
      ),
    },
  };
}

/** One trial's field, under its interpolated state. @param trial its index in the dataset */
export function influenceField(
  timeline: Timeline,
  law: Law,
  line: Line,
  trial: number,
  look: StateLook = {},
): Figure {
  const [from, to] = timeline.offsets.subarray(trial);
  const K = law.bias.length;
  const alone = {
    ...timeline,
    offsets: Int32Array.of(0, to - from),
    trialNumbers: Int32Array.of(0),
    events: [],
    conditions: [],
  };
  const field = meanInfluence(alone, law, line.influence.subarray(from * K, to * K), look);
  const times = field.table.rows.map(([time]) => time as number);
  const path = times.map((_, bin) => line.interpolated[from + bin] + 1);
  return {
    data: [
      ...field.data,
      { type: 'scatter', mode: 'lines', x: times, y: path, line: { color: ACCENT, width: 1.5 } },
    ],
    layout: {
      ...field.layout,
      title: heading('Influence field', `Trial ${timeline.trialNumbers[trial] + 1}`).title,
    },
    caption: `${field.caption} The line is the interpolated state.`,
    table: {
      columns: [...field.table.columns, 'interpolated state'],
      rows: field.table.rows.map((row, bin) => [...row, path[bin]]),
    },
  };
}
