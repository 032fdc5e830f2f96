// An irSLDS's states as places on a line, and the influence field w along it.
import type { ColorBar, Data, LayoutAxis, Shape } from 'plotly.js';
import { forEachRun } from '../../data/segments.ts';
import { arrangeTrials, type TrialOrder, type TrialTable } from '../../analysis/trials/trial-order.ts';
import type { Timeline } from '../../data/dataset.ts';
import { rangeOf } from '../../data/values.ts';
import type { Posterior } from '../../ssm/result.ts';
import { diffusionOf, type Transitions } from '../../ssm/transitions/transitions.ts';
import { addScaled } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { groupAverages } from '../plot/by-group.ts';
import { blend, cellShapes } from '../plot/cells.ts';
import type { Figure } from '../plot/figure.ts';
import { trialAxes, yAxis, type YAxis } from '../plot/panels.ts';
import { DIMMED, stateFill, inLines, type StateLook, stateTick } from '../plot/state-look.ts';
import { type Colouring, raster, type RasterTable } from './state-raster.ts';
import { heading, INK, layout, stateLabel } from '../plot/style.ts';
import { counted, rounded, sentences } from '../wording.ts';
import { steadyInfluence } from '../../ssm/transitions/diffusion.ts';
import type { Entry, FitScene } from '../entry.ts';
import type { Study } from '../methods/methods.ts';
import { axisHolder, keyTrace, line } from '../plot/traces.ts';

export type Line = NonNullable<Posterior['line']>;

/** A state whose neighbour gets less than this share of its influence is, in effect, alone. */
const LEAST_SPREAD = 0.05;
export const INFLUENCE_COLORS = ['#ffffff', INK] as const;
const SHADES = 24;
/** Of the interpolated state, over the influence's greys. */
export const PATH_LINE = { color: '#ff8f40', width: 1.5 };
// prettier-ignore
const VIRIDIS = ['#440154', '#472d7b', '#3b528b', '#2c728e', '#21918c', '#28ae80', '#5ec962', '#addc30', '#fde725'];
/** A colour bar along the top of the plot. */
const ABOVE = { orientation: 'h', x: 0, xanchor: 'left', y: 1, yanchor: 'bottom', xpad: 0, ypad: 4 } as const;
/** With more runs of one colour than this, a raster in quarters of a state is drawn in halves. */
const MOST_RUNS = 10_000;
/** Across a field. A longer mean has its bins pooled, and a longer trial is cut. */
const MOST_STEPS = 2000;

/** A sentence where β is so near 0, or λ so near 1, that the line plays no part in the fit; else null. */
export function orderWarning(transitions: Transitions): string | null {
  const law = diffusionOf(transitions);
  if (!law) return null;
  const [own, neighbour] = steadyInfluence(law);
  return neighbour < LEAST_SPREAD * own
    ? `The order of the states means nothing in this fit: with β = ${rounded(law.beta, 2)} and λ = ${rounded(law.lambda, 2)}, hardly any influence spreads to a neighbour. Do not read neighbouring states as related.`
    : null;
}

function warned(figure: Figure, law: Transitions): Figure {
  const warning = orderWarning(law);
  return warning ? { ...figure, caption: `${figure.caption} ${warning}`, warnings: [warning] } : figure;
}

/** Whether a fit's states lie on a line. */
export const hasLine = ({ fit: { model } }: Pick<Study, 'fit'>): boolean =>
  diffusionOf(model.transitions) !== null && model.K > 1;

/** A blend of two states' own colours can look like a third state, so places on the line have a scale of their own. */
function placeColor(share: number): string {
  const at = share * (VIRIDIS.length - 1);
  return blend(VIRIDIS[Math.floor(at)], VIRIDIS[Math.ceil(at)], at % 1);
}

function byPlace(interpolated: Float64Array, K: number, look: StateLook): Colouring {
  const inSteps = (steps: number): Int32Array =>
    new Int32Array(interpolated.length).map((_, bin) => Math.round(steps * interpolated[bin]));
  let runs = 0;
  forEachRun(inSteps(4), () => runs++);
  const steps = runs > MOST_RUNS ? 2 : 4;
  const levels = inSteps(steps);
  const { highlight = null } = look;
  const colors = range(steps * (K - 1) + 1).map((level) =>
    highlight === null || Math.abs(level / steps - highlight) <= 0.5
      ? placeColor(level / steps / (K - 1))
      : DIMMED,
  );
  const labels = range(K).map((state) => inLines(stateLabel(state, look.names)));
  const letters = Math.max(...labels.flat().map(({ length }) => length));
  const { tickvals, ticktext } = lineAxis(K, look, Math.max(2, Math.floor(50 / letters)));
  return {
    levels,
    shapes: (grid) => cellShapes(grid(levels), colors),
    keys: [
      colorBar(VIRIDIS, 1, K, {
        ...ABOVE,
        title: { text: 'Interpolated state', side: 'top' },
        tickvals,
        ticktext,
        tickangle: 0,
        // plotly would hide a label at an end of the bar, in place of making room for it.
        ticklabeloverflow: 'allow',
      }),
    ],
    room: 50 + 14 * Math.max(...labels.map(({ length }) => length)),
    columns: ['interpolated state'],
    meaning: (level) => [level / steps + 1],
    caption: (trials) =>
      `The interpolated state in ${trials}, one row each, to the nearest ${steps === 2 ? 'half' : 'quarter'}: the mode of its posterior along the line of states, given the most probable state before it.`,
  };
}

export function interpolatedRaster(
  timeline: RasterTable,
  law: Transitions,
  { interpolated }: Pick<Line, 'interpolated'>,
  options: TrialOrder & StateLook = {},
): Figure {
  const figure = raster(timeline, byPlace(interpolated, law.recurrentBias.length, options), options);
  return warned(figure, law);
}

export interface Field {
  values: Float64Array; // [steps, K]; NaN is not drawn
  /** Where its first step starts, in steps from time 0. */
  start: number;
  /** That of its panel. */
  yaxis: YAxis;
}

/** Fields in shades of grey, with states from 1 along y, and the values at the two ends of their one scale. */
export function influenceCells(
  fields: Field[],
  K: number,
  width: number,
): { shapes: Partial<Shape>[]; low: number; high: number } {
  const [low, most] = rangeOf(fields.map(({ values }) => values));
  const high = Math.max(most, low + 1e-9);
  const shade = (value: number): number =>
    Number.isNaN(value) ? -1 : Math.round(((SHADES - 1) * (value - low)) / (high - low));
  const colors = range(SHADES).map((level) => blend(...INFLUENCE_COLORS, level / (SHADES - 1)));
  const shapes = fields.flatMap(({ values, start, yaxis }) => {
    const rows = range(K).map((k) => ({
      levels: new Int32Array(values.length / K).map((_, step) => shade(values[step * K + k])),
      start,
    }));
    return cellShapes({ rows, top: 1, width }, colors, { yref: yaxis });
  });
  return { shapes, low, high };
}

/** A trace that draws nothing but a colour bar. */
function colorBar(stops: readonly string[], cmin: number, cmax: number, more: Partial<ColorBar>): Data {
  const colorscale = stops.map((color, stop): [number, string] => [stop / (stops.length - 1), color]);
  const colorbar = { thickness: 10, outlinewidth: 0, ...more };
  return keyTrace({ showlegend: false, marker: { color: [cmin], cmin, cmax, colorscale, colorbar } });
}

/** An axis along the line of states, which names at most so many of them. */
export function lineAxis(K: number, look: StateLook, most: number): Partial<LayoutAxis> {
  const named = range(K).filter((state) => state % Math.ceil((K - 1) / (most - 1)) === 0);
  return {
    range: [0.5, K + 0.5],
    fixedrange: true,
    tickvals: named.map((state) => state + 1),
    ticktext: named.map((state) => stateTick(state, look)),
  };
}

/** The mean over the trials of each group. @param influence [bins, K] */
export function meanInfluence(
  timeline: TrialTable,
  law: Transitions,
  influence: Float64Array,
  options: TrialOrder & StateLook = {},
): Figure {
  const K = law.recurrentBias.length;
  const arrangement = arrangeTrials(timeline, options);
  const { groups, group } = arrangement;
  const add = (bin: number, sums: Float64Array): boolean => {
    addScaled(sums, 0, 1, influence, bin * K, K);
    return true;
  };
  const { averages, time, stride, span, notes } = groupAverages(timeline, arrangement, K, add, MOST_STEPS);
  const width = stride * time.width;
  const fields = averages.map((steps, index) => ({
    values: Float64Array.from(steps.flatMap(({ mean }) => mean ?? new Array<number>(K).fill(NaN))),
    start: time.x(stride * Math.floor((steps.at(0)?.centre ?? 0) / stride)) / width,
    yaxis: yAxis(index),
  }));
  const { shapes, low, high } = influenceCells(fields, K, width);
  const total = groups.reduce((count, { trials }) => count + trials.length, 0);
  const { highlight = null } = options;
  const frames = (highlight === null ? [] : groups).map((_, index): Partial<Shape> => ({
    type: 'rect',
    xref: 'paper',
    x0: 0,
    x1: 1,
    yref: yAxis(index),
    y0: Number(highlight) + 0.5,
    y1: Number(highlight) + 1.5,
    line: { color: stateFill(Number(highlight), options), width: 2 },
  }));
  const lines = Math.max(...range(K).map((state) => inLines(stateLabel(state, options.names)).length));
  const more = lineAxis(K, options, Math.max(2, Math.floor(20 / lines / groups.length)));
  const panels = groups.map(({ label, trials }) => ({
    title: group ? `${label} (${trials.length})` : '',
    more,
  }));
  const axes = trialAxes(time, span, panels);
  const figure: Figure = {
    data: [
      colorBar(INFLUENCE_COLORS, low, high, { title: { text: 'Influence w (logits)', side: 'right' } }),
      ...groups.map((_, index) => axisHolder(yAxis(index))),
    ],
    layout: layout({
      ...heading('Influence field', `Mean of ${counted(total, 'trial')}${group ? `, by ${group}` : ''}`),
      ...axes,
      margin: { ...axes.margin, r: 100 },
      shapes: [...shapes, ...frames],
    }),
    caption: sentences(
      'The influence w of each state, along the most probable path. A state with more than the others is the likelier next.',
      total > 1 && 'Each cell is a mean over trials.',
      notes.trim(),
    ),
    table: {
      columns: [
        ...(group ? [group] : []),
        `time (${time.unit})`,
        'trials',
        ...range(K).map((state) => `w ${stateLabel(state, options.names)}`),
      ],
      rows: averages.flatMap((steps, index) =>
        steps.flatMap(({ centre, trials, mean }) =>
          mean ? [[...(group ? [groups[index].label] : []), time.x(centre), trials, ...mean]] : [],
        ),
      ),
    },
  };
  return warned(figure, law);
}

/** One trial's field, under its interpolated state. @param trial its index in the dataset */
export function influenceField(
  timeline: Timeline,
  law: Transitions,
  { influence, interpolated }: Line,
  trial: number,
  { names, highlight, align }: StateLook & TrialOrder = {},
): Figure {
  const [from, end] = timeline.offsets.subarray(trial);
  const to = Math.min(end, from + MOST_STEPS);
  const K = law.recurrentBias.length;
  const alone = {
    ...timeline,
    offsets: Int32Array.of(0, to - from),
    trialNumbers: Int32Array.of(0),
    events: timeline.events.map(({ name, bins }) => ({ name, bins: bins.slice(trial, trial + 1) })),
    conditions: [],
  };
  const field = meanInfluence(alone, law, influence.subarray(from * K, to * K), { names, highlight, align });
  const times = field.table.rows.map(([time]) => time as number);
  const path = times.map((_, bin) => interpolated[from + bin] + 1);
  return {
    data: [...field.data, line(times, path, { line: PATH_LINE })],
    layout: {
      ...field.layout,
      title: heading('Influence field', `Trial ${timeline.trialNumbers[trial] + 1}`).title,
    },
    caption: sentences(
      field.caption,
      'The line is the interpolated state.',
      to < end && `The first ${counted(MOST_STEPS, 'bin')} are drawn.`,
    ),
    table: {
      columns: [...field.table.columns, 'interpolated state'],
      rows: field.table.rows.map((row, bin) => [...row, path[bin]]),
    },
  };
}

/** For an entry that applies where `hasLine`. */
export const lineOf = ({ fit }: FitScene): Line => fit.posterior.line as Line;

/** Where the order of the states means nothing, neither does a place on their line, and the sheet leaves it out. */
export const ifOrdered = ({ fit }: FitScene): object[] => (orderWarning(fit.model.transitions) ? [] : [{}]);

export const influence: Entry = {
  id: 'influence',
  title: 'Influence',
  applies: hasLine,
  follows: ['align', 'group', 'states'],
  build: (scene, chosen) =>
    meanInfluence(scene.dataset, scene.fit.model.transitions, lineOf(scene).influence, chosen),
  report: { height: 360 },
};

export const trialInfluence: Entry = {
  id: 'trial-influence',
  title: 'Influence field',
  applies: hasLine,
  follows: ['trial', 'align', 'states'],
  build: (scene, chosen) =>
    influenceField(scene.dataset, scene.fit.model.transitions, lineOf(scene), chosen.trial, chosen),
  sheet: { row: 'courses', variants: ifOrdered },
};
