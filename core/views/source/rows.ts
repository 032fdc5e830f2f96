// The unit axis of a session's figures.
import type { Data, LayoutAxis } from 'plotly.js';
import { forEachRun } from '../../data/segments.ts';
import type { Unit } from '../../data/session/session.ts';
import { type Figure, orNull } from '../plot/figure.ts';
import { ACCENT, axis, layout, plainText } from '../plot/style.ts';
import { counted, rounded } from '../wording.ts';

/** Consecutive rows, from `first` up to `end`, that share a probe and an area. */
export interface Group {
  label: string;
  first: number;
  end: number;
}

/** As "200 of the 640 units". */
export const someUnits = (shown: Int32Array, units: Unit[]): string =>
  `${shown.length < units.length ? `${shown.length} of the ` : ''}${counted(units.length, 'unit')}`;

/** @param rows indices into `units` */
export function groupRows(units: Unit[], rows: Int32Array): Group[] {
  const severalProbes = units.some((unit) => unit.probe !== units[0].probe);
  const labelOf = ({ probe, area }: Unit): string => [severalProbes && probe, area].filter(Boolean).join(' ');
  const labels = Array.from(rows, (unit) => labelOf(units[unit]));
  const groups: Group[] = [];
  forEachRun(labels, (label, first, end) => groups.push({ label, first, end }));
  return groups;
}

export function groupLabels(groups: Group[], rows: number): Partial<LayoutAxis> {
  // The label of a thinner group would run into its neighbours'.
  const labelled = groups.filter(({ label, first, end }) => label !== '' && end - first >= rows / 40);
  if (labelled.length === 0) return {};
  return {
    tickvals: labelled.map(({ first, end }) => (first + end) / 2),
    ticktext: labelled.map(({ label }) => plainText(label)),
    tickcolor: '#ffffff',
  };
}

/**
 * A row for each unit through the session, from blue to orange.
 * @param shown [rows] indices into `units`
 * @param values [rows, times]
 */
export function unitHeatMap(
  units: Unit[],
  shown: Int32Array,
  times: Float64Array,
  values: Float32Array,
  scale: { zmin: number; zmax: number; colorbar: object; hovertemplate: string },
): Omit<Figure, 'caption'> {
  const rows = Array.from(shown, (unit) => units[unit]);
  const z = rows.map((_, row) =>
    Array.from(values.subarray(row * times.length, (row + 1) * times.length), (value) =>
      orNull(Math.round(1000 * value) / 1000),
    ),
  );
  const heatmap = {
    type: 'heatmap',
    x: [...times],
    y: rows.map((_, row) => row + 0.5),
    z,
    text: rows.map(({ probe, id }) =>
      Array(times.length).fill(plainText([probe, `unit ${id}`].join(' ').trim())),
    ),
    colorscale: [
      [0, ACCENT],
      [0.5, '#ffffff'],
      [1, '#d55e00'],
    ],
    hoverongaps: false,
    ...scale,
    colorbar: { ...scale.colorbar, thickness: 10, outlinewidth: 0 },
  };
  return {
    data: [heatmap as unknown as Data],
    layout: layout({
      plot_bgcolor: '#bdbdbd',
      xaxis: axis('Time in the session (s)'),
      yaxis: axis('Units', { range: [rows.length, 0], ...groupLabels(groupRows(units, shown), rows.length) }),
    }),
    table: {
      columns: ['probe', 'unit', ...Array.from(times, (time) => `${rounded(time, 6)} s`)],
      rows: rows.map(({ probe, id }, row) => [probe, id, ...z[row]]),
    },
  };
}
