import type { Data } from 'plotly.js';
import type { SessionSummary } from '../data/summary.ts';
import { type Figure, orNull } from './figure.ts';
import { groupLabels, groupRows } from './session-rows.ts';
import { ACCENT, axis, layout, plainText } from './style.ts';
import { counted, rounded } from './wording.ts';

/** Each unit's rate through the session, over its own mean. */
export function unitPresence({ units, preview }: SessionSummary): Figure {
  const { units: shown, times, relativeRate } = preview.presence;
  const rows = Array.from(shown, (unit) => units[unit]);
  const z = rows.map((_, row) =>
    Array.from(relativeRate.subarray(row * times.length, (row + 1) * times.length), (rate) =>
      orNull(Math.round(1000 * rate) / 1000),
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
    zmin: 0,
    zmax: 2,
    colorscale: [
      [0, ACCENT],
      [0.5, '#ffffff'],
      [1, '#d55e00'],
    ],
    colorbar: {
      title: { text: 'Rate over the unit’s mean', side: 'right' },
      tickvals: [0, 1, 2],
      ticktext: ['0', '1', '≥ 2'],
      thickness: 10,
      outlinewidth: 0,
    },
    hoverongaps: false,
    hovertemplate: '%{text}<br>%{x:.4~g} s, %{z:.2f} × its mean<extra></extra>',
  };
  return {
    data: [heatmap as unknown as Data],
    layout: layout({
      plot_bgcolor: '#bdbdbd',
      xaxis: axis('Time in the session (s)'),
      yaxis: axis('Units', { range: [rows.length, 0], ...groupLabels(groupRows(units, shown), rows.length) }),
    }),
    caption: `The rate of ${rows.length < units.length ? `${rows.length} of the ` : ''}${counted(units.length, 'unit')} through the session. A row that turns blue for long is a unit that drifted away, which a model may take for a state. Grey time was not recorded.`,
    table: {
      columns: ['probe', 'unit', ...Array.from(times, (time) => `${rounded(time, 6)} s`)],
      rows: rows.map(({ probe, id }, row) => [probe, id, ...z[row]]),
    },
  };
}
