// A session with a row for each unit: for a few seconds, and from its start to its end.
import type { SessionSummary, SignalImage, SpikePreview } from '../../data/source/summary.ts';
import type { Entry } from '../entry.ts';
import type { Figure } from '../plot/figure.ts';
import { someUnits, unitHeatMap } from './rows.ts';
import { spikeRaster } from './spikes.ts';

/** Each unit's rate through the session, over its own mean. */
function unitPresence({ units }: SessionSummary, presence: SpikePreview['presence']): Figure {
  return {
    ...unitHeatMap(units, presence.units, presence.times, presence.relativeRate, {
      zmin: 0,
      zmax: 2,
      colorbar: {
        title: { text: 'Rate over the unit’s mean', side: 'right' },
        tickvals: [0, 1, 2],
        ticktext: ['0', '1', '≥ 2'],
      },
      hovertemplate: '%{text}<br>%{x:.4~g} s, %{z:.2f} × its mean<extra></extra>',
    }),
    caption: `The rate of ${someUnits(presence.units, units)} through the session. A row that turns blue for long is a unit that drifted away, which a model may take for a state. Grey time was not recorded.`,
  };
}

/** @param what says which samples the image holds */
function signalImage({ units, sampling }: SessionSummary, image: SignalImage, what: string): Figure {
  return {
    ...unitHeatMap(units, image.units, image.times, image.scores, {
      zmin: -3,
      zmax: 3,
      colorbar: { title: { text: 'Standard deviations from the unit’s mean', side: 'right' } },
      hovertemplate: '%{text}<br>%{x:.4~g} s, %{z:.2f} SD<extra></extra>',
    }),
    caption: `The ${sampling?.kind} of ${someUnits(image.units, units)}, ${what}. Each row is scaled for this figure alone. Grey values are missing.`,
  };
}

export const excerpt: Entry<SessionSummary>['build'] = (summary) =>
  'raster' in summary.preview
    ? spikeRaster({ ...summary, preview: summary.preview })
    : signalImage(summary, summary.preview.samples, 'sample by sample');

export const wholeSession: Entry<SessionSummary>['build'] = (summary) =>
  'raster' in summary.preview
    ? unitPresence(summary, summary.preview.presence)
    : signalImage(summary, summary.preview.whole, 'averaged over equal stretches of the session');
