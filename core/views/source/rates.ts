import type { Data } from 'plotly.js';
import type { RateCurve, SessionSummary } from '../../data/source/summary.ts';
import { type Figure, orNull } from '../plot/figure.ts';
import { ACCENT, GREY, axis, layout, legendBelow, plainText, stateColor } from '../plot/style.ts';
import { rounded } from '../wording.ts';
import { line } from '../plot/traces.ts';

/** How a curve's values are called. `kind` is that of a session's signals, which have no stated unit. */
function measureOf(kind?: string): { name: string; title: string; column: string } {
  return kind === undefined
    ? { name: 'rate', title: 'Mean rate of a unit (spikes/s)', column: 'rate (spikes/s)' }
    : { name: kind, title: plainText(`Mean ${kind} of a unit`), column: kind };
}

const trace = ({ times, rate }: RateCurve, mode: 'lines' | 'markers', name: string, color: string): Data =>
  line([...times], [...rate], {
    mode,
    name: plainText(name),
    line: { color, width: 1.5 },
    marker: { color, size: 4 },
    hovertemplate: '%{fullData.name}<br>%{x:.4~g} s, %{y:.3~g}<extra></extra>',
  });

const points = ({ times, rate }: RateCurve): (number | null)[][] =>
  Array.from(times, (time, point) => [rounded(time, 12), orNull(rate[point])]);

export function sessionRate({ preview: { sessionRate: curve }, sampling }: SessionSummary): Figure {
  const { name, title, column } = measureOf(sampling?.kind);
  return {
    data: [trace(curve, 'markers', 'All units', ACCENT)],
    layout: layout({ xaxis: axis('Time in the session (s)'), yaxis: axis(title, { rangemode: 'tozero' }) }),
    caption: `The mean ${name} over the session. A slow change may be ${sampling ? 'drift or bleaching' : 'drift of the probe'}; a gap is time that was not recorded.`,
    table: { columns: ['time (s)', column], rows: points(curve) },
  };
}

export function eventRates({ preview: { eventRates: curves }, sampling }: SessionSummary): Figure | string {
  if (curves.length === 0) return 'This session has no task events.';
  const { name, title, column } = measureOf(sampling?.kind);
  return {
    data: curves.map((curve, index) => trace(curve, 'lines', curve.event, stateColor(index))),
    layout: layout({
      legend: legendBelow(),
      xaxis: axis('Time from the event (s)', { zeroline: true, zerolinecolor: GREY }),
      yaxis: axis(title),
    }),
    caption: `The mean ${name} around each task event. Each point averages the trials that were recorded at that time from the event.`,
    table: {
      columns: ['event', 'time (s)', column],
      rows: curves.flatMap((curve) => points(curve).map((point) => [curve.event, ...point])),
    },
  };
}
