import type { Data, Layout } from 'plotly.js';
import type { Decoding } from '../../decoding/result.ts';
import { range } from '../../numerics/matrices.ts';
import { dimensionLabel } from './facts.ts';
import { type Figure, orNull } from '../plot/figure.ts';
import { ACCENT, axis, GREY, heading, INK, layout, plainText } from '../plot/style.ts';
import { counted } from '../wording.ts';
import type { Entry } from '../entry.ts';
import { pageOf } from '../options.ts';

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
  const rows = Math.ceil(shown.length / columns);
  const against = circular ? 'Direction (°)' : dimensionLabel(dimensions[tuning.columns[0]]);
  const data = shown.flatMap((unit, panel): Data[] => {
    const own = {
      type: 'scatter',
      x,
      xaxis: `x${panel + 1}`,
      yaxis: `y${panel + 1}`,
      name: plainText(units[unit]),
    } as const;
    return [
      {
        ...own,
        mode: 'lines',
        y: rates(tuning.fitted, unit),
        line: { color: ACCENT, shape: 'spline' },
        hoverinfo: 'skip',
      },
      {
        ...own,
        mode: 'markers',
        y: rates(tuning.mean, unit).map(orNull),
        error_y: {
          type: 'data',
          array: rates(tuning.error, unit).map((error) => error || 0),
          width: 0,
          thickness: 1,
        },
        marker: { color: INK, size: 4 },
      },
    ];
  });
  const axes = shown.flatMap((_, panel) => [
    [
      `xaxis${panel + 1}`,
      axis(
        panel + columns >= shown.length ? against : '',
        circular ? { range: [0, 360], dtick: 180 } : { nticks: 4 },
      ),
    ],
    [`yaxis${panel + 1}`, axis(panel % columns === 0 ? `Spikes ${rateUnit(result)}` : '', { nticks: 4 })],
  ]);
  return {
    data,
    layout: layout({
      ...heading(
        'Tuning curves',
        `${shown.length} of ${counted(units.length, 'unit')}, n = ${counted(trainingBins, 'training bin')}`,
      ),
      margin: { l: 60, r: 20, t: 84, b: 48 },
      grid: { rows, columns, pattern: 'independent', xgap: 0.25, ygap: 0.4 },
      ...(Object.fromEntries(axes) as Partial<Layout>),
      annotations: shown.map((unit, panel) => ({
        text: plainText(`Unit ${units[unit]}`),
        font: { size: 11 },
        showarrow: false,
        xref: `x${panel ? panel + 1 : ''} domain` as 'x',
        x: 0.5,
        yref: `y${panel ? panel + 1 : ''} domain` as 'y',
        y: 1,
        yanchor: 'bottom',
      })),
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
  const data: Data[] = up
    ? [
        {
          type: 'scatter',
          mode: 'lines',
          x: spokes(x),
          y: spokes(y),
          line: { color: GREY, width: 0.5 },
          hoverinfo: 'skip',
        },
        {
          type: 'scatter',
          mode: 'markers',
          x,
          y,
          text,
          marker: { color: ACCENT, size: 5 },
          hoverinfo: 'text',
        },
      ]
    : [
        {
          type: 'bar',
          x0: 1,
          y: order.map((unit) => x[unit]),
          hovertext: order.map((unit) => text[unit]),
          marker: { color: ACCENT },
        } as Data,
      ];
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
