import type { Shape } from 'plotly.js';
import { subtract, unite } from '../../data/session/spans.ts';
import type { SessionSummary, SpikePreview, SpikeRaster } from '../../data/source/summary.ts';
import type { Figure } from '../plot/figure.ts';
import { type Group, groupLabels, groupRows, someUnits } from './rows.ts';
import { ACCENT, INK, axis, eventMarker, layout, legendBelow, plainText } from '../plot/style.ts';
import { axisHolder, backdrop, dots } from '../plot/traces.ts';

/** One path for all of a group's ticks, which draws far faster than a mark for each. */
function ticks({ times, rows }: SpikeRaster, { first, end }: Group, color: string): Partial<Shape> {
  let path = '';
  rows.forEach((row, spike) => {
    if (row >= first && row < end) path += `M${times[spike].toFixed(5)},${row}V${row + 1}`;
  });
  return { type: 'path', path, line: { color, width: 1 }, layer: 'below' };
}

/** Grey over the time in which no probe was recording, so that it is not read as silence. */
function unrecorded({ coverage, preview }: SessionSummary<SpikePreview>): Partial<Shape>[] {
  const { start, stop, units } = preview.raster;
  const gaps = subtract([[start, stop]], unite(coverage.flatMap(({ spans }) => spans)));
  return gaps.map(([x0, x1]) => backdrop('#f0f0f0', { x0, x1, y0: 0, y1: units.length }));
}

/** A few seconds of spikes, a row for each unit, with the task events that fall in them. */
export function spikeRaster(summary: SessionSummary<SpikePreview>): Figure {
  const { raster } = summary.preview;
  const { start, stop } = raster;
  const rows = raster.units.length;
  const groups = groupRows(summary.units, raster.units);
  const events = summary.trials.events
    .map(({ name, times }, index) => ({
      name,
      index,
      x: [...times].filter((time) => time >= start && time <= stop),
    }))
    .filter(({ x }) => x.length > 0);
  // Each event has a row of its own above the units, as events often coincide.
  const eventRow = rows / 45;
  const marks = events.map(({ name, index, x }, place) =>
    dots(x, Array(x.length).fill(-(place + 1) * eventRow), {
      name: plainText(name),
      marker: eventMarker(index, 8),
      cliponaxis: false,
      hovertemplate: '%{fullData.name}, %{x:.3f} s<extra></extra>',
    }),
  );
  const gaps = unrecorded(summary);
  return {
    data: [axisHolder('y'), ...marks],
    layout: layout({
      shapes: [
        ...gaps,
        ...groups.map((group, index) => ticks(raster, group, index % 2 === 0 ? INK : ACCENT)),
      ],
      legend: legendBelow(),
      xaxis: axis('Time in the session (s)', { range: [start, stop] }),
      yaxis: axis('Units', {
        range: [rows, -(events.length + 0.5) * eventRow],
        ...groupLabels(groups, rows),
      }),
    }),
    caption:
      `Every spike of ${someUnits(raster.units, summary.units)} in a stretch of ${+(stop - start).toPrecision(3)} s, grouped by probe and area.` +
      (gaps.length > 0 ? ' Grey time was not recorded.' : ''),
    table: {
      columns: ['probe', 'unit', 'time (s)'],
      rows: Array.from(raster.times, (time, spike) => {
        const { probe, id } = summary.units[raster.units[raster.rows[spike]]];
        return [probe, id, time];
      }),
    },
  };
}
