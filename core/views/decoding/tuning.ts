import type { Data } from 'plotly.js';
import type { Decoding } from '../../decoding/result.ts';
import { range } from '../../numerics/matrices.ts';
import { dimensionLabel } from './facts.ts';
import { type Figure, orNull } from '../plot/figure.ts';
import { ACCENT, axis, GREY, heading, INK, layout, plainText } from '../plot/style.ts';
import { counted } from '../wording.ts';
import type { Entry } from '../entry.ts';
import { pageOf } from '../options.ts';
import { dots, line } from '../plot/traces.ts';
import { gridOf, inPanel } from '../plot/grid.ts';

const TUNING_PANELS = 12;
const COLUMNS = 4;

const rateUnit = ({ binSeconds }: Decoding): string => (binSeconds === null ? 'per bin' : 'per s');

/** A panel for each unit of a page, the most deeply tuned first. */
function tuningCurves(result: Decoding, page: number): Figure {
  const { tuning, units, dimensions, binSeconds, trainingBins } = result;
  const shown = range(units.length)
    .sort((a, b) => tuning.depth[b] - tuning.depth[a])
    .slice(page * TUNING_PANELS, (page + 1) * TUNING_PANELS);
  const x = Array.from(tuning.at);
  const circular = tuning.columns.length === 2;
  const rates = (values: Float64Array, unit: number): number[] =>
    x.map((_, point) => values[unit * x.length + point] / (binSeconds ?? 1));
  const columns = Math.min(COLUMNS, shown.length);
  const against = circular ? 'Direction (°)' : dimensionLabel(dimensions[tuning.columns[0]]);
  const data = shown.flatMap((unit, panel): Data[] => {
    const own = { ...inPanel(panel), name: plainText(units[unit]) };
    const array = rates(tuning.error, unit).map((error) => error || 0);
    return [
      line(x, rates(tuning.fitted, unit), {
        ...own,
        line: { color: ACCENT, shape: 'spline' },
        hoverinfo: 'skip',
      }),
      dots(x, rates(tuning.mean, unit).map(orNull), {
        ...own,
        error_y: { type: 'data', array, width: 0, thickness: 1 },
        marker: { color: INK, size: 4 },
      }),
    ];
  });
  const ticks = circular ? { range: [0, 360], dtick: 180 } : { nticks: 4 };
  const panels = shown.map((unit, panel) => ({
    title: `Unit ${units[unit]}`,
    x: axis(panel + columns >= shown.length ? against : '', ticks),
    y: axis(panel % columns === 0 ? `Spikes ${rateUnit(result)}` : '', { nticks: 4 }),
  }));
  return {
    data,
    layout: layout({
      ...heading(
        'Tuning curves',
        `${shown.length} of ${counted(units.length, 'unit')}, n = ${counted(trainingBins, 'training bin')}`,
      ),
      ...gridOf(panels, columns, { x: 0.065, y: 0.15 }),
    }),
    caption: circular
      ? 'Mean firing by the direction of movement in the same bin, over the faster half of the training bins, with the fitted cosine. Bars are standard errors, which take bins as independent.'
      : `Mean firing by ${against} in the same training bin, with the fitted line. Bars are standard errors, which take bins as independent.`,
    table: {
      columns: ['unit', against, `spikes ${rateUnit(result)}`, 'standard_error', 'fitted'],
      rows: shown.flatMap((unit) => {
        const curves = [tuning.mean, tuning.error, tuning.fitted].map((values) => rates(values, unit));
        return x.map((at, point) => [units[unit], at, ...curves.map((curve) => orNull(curve[point]))]);
      }),
    },
  };
}

/** Each unit's preferred direction, as a spoke whose length is its depth of tuning. With one column, as a bar. */
function preferredDirections(result: Decoding): Figure {
  const { tuning, units, dimensions, binSeconds } = result;
  const depths = Array.from(tuning.depth, (depth) => depth / (binSeconds ?? 1));
  const [x, y] = [Math.cos, Math.sin].map((f) =>
    depths.map((depth, unit) => depth * f((tuning.preferred[unit] * Math.PI) / 180)),
  );
  const [across, up] = tuning.columns.map(
    (column) => `Depth along ${dimensions[column].name} (spikes ${rateUnit(result)})`,
  );
  const text = units.map((unit) => plainText(`Unit ${unit}`));
  const reach = 1.1 * Math.max(...depths);
  const spokes = (ends: number[]): (number | null)[] => ends.flatMap((end) => [0, end, null]);
  const order = range(units.length).sort((a, b) => x[b] - x[a]);
  const [heights, hovertext] = [order.map((unit) => x[unit]), order.map((unit) => text[unit])];
  const data = up
    ? [
        line(spokes(x), spokes(y), { line: { color: GREY, width: 0.5 }, hoverinfo: 'skip' }),
        dots(x, y, { text, marker: { color: ACCENT, size: 5 }, hoverinfo: 'text' }),
      ]
    : [{ type: 'bar', x0: 1, y: heights, hovertext, marker: { color: ACCENT } } as Data];
  return {
    data,
    layout: layout({
      ...heading('Preferred directions', `n = ${counted(units.length, 'unit')}`),
      xaxis: up
        ? axis(across, { range: [-reach, reach], constrain: 'domain' })
        : axis('Units, in order of depth'),
      yaxis: up ? axis(up, { range: [-reach, reach], scaleanchor: 'x', constrain: 'domain' }) : axis(across),
    }),
    caption: up
      ? "Each spoke points to the peak of a unit's fitted cosine, and its length is the cosine's amplitude."
      : "Each bar is half the range of a unit's fitted line, and is negative for a line that falls.",
    table: {
      columns: ['unit', 'preferred_degrees', `depth (spikes ${rateUnit(result)})`],
      rows: units.map((name, unit) => [name, tuning.preferred[unit], depths[unit]]),
    },
  };
}

export const tuning: Entry<Decoding, { unitPage: number }> = {
  id: 'tuning',
  title: 'Tuning curves',
  options: {
    unitPage: ({ units }, { unitPage }) =>
      pageOf(
        { label: 'Units', help: 'The units that are drawn.' },
        ['Most tuned,', units.length, TUNING_PANELS],
        unitPage,
      ),
  },
  build: (result, _, { unitPage }) => tuningCurves(result, unitPage),
  report: { height: 580 },
};

export const directions: Entry<Decoding> = {
  id: 'directions',
  title: 'Preferred directions',
  build: preferredDirections,
  report: { height: 420, paired: true },
};
