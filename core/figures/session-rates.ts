import type { Data } from 'plotly.js';
import type { RateCurve, SpikePreview } from '../data/summary.ts';
import { type Figure, orNull } from './figure.ts';
import { ACCENT, GREY, axis, layout, legendBelow, plainText, stateColor } from './style.ts';
import { rounded } from './wording.ts';

const RATE = 'Mean rate of a unit (spikes/s)';

const trace = ({ times, rate }: RateCurve, mode: 'lines' | 'markers', name: string, color: string): Data => ({
  type: 'scatter',
  mode,
  name: plainText(name),
  x: [...times],
  y: [...rate],
  line: { color, width: 1.5 },
  marker: { color, size: 4 },
  hovertemplate: '%{fullData.name}<br>%{x:.4~g} s, %{y:.3~g} spikes/s<extra></extra>',
});

const points = ({ times, rate }: RateCurve): (number | null)[][] =>
  Array.from(times, (time, point) => [rounded(time, 12), orNull(rate[point])]);

export function sessionRate(curve: RateCurve): Figure {
  return {
    data: [trace(curve, 'markers', 'All units', ACCENT)],
    layout: layout({ xaxis: axis('Time in the session (s)'), yaxis: axis(RATE, { rangemode: 'tozero' }) }),
    caption:
      'The mean rate over the session. A slow change may be drift of the probe; a gap is time that was not recorded.',
    table: { columns: ['time (s)', 'rate (spikes/s)'], rows: points(curve) },
  };
}

export function eventRates(curves: SpikePreview['eventRates']): Figure {
  return {
    data: curves.map((curve, index) => trace(curve, 'lines', curve.event, stateColor(index))),
    layout: layout({
      showlegend: true,
      legend: legendBelow(),
      xaxis: axis('Time from the event (s)', { zeroline: true, zerolinecolor: GREY }),
      yaxis: axis(RATE),
    }),
    caption:
      'The mean rate around each task event. Each point averages the trials that were recorded at that time from the event.',
    table: {
      columns: ['event', 'time (s)', 'rate (spikes/s)'],
      rows: curves.flatMap((curve) => points(curve).map((point) => [curve.event, ...point])),
    },
  };
}
