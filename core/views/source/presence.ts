import type { SessionSummary, SpikePreview } from '../../data/source/summary.ts';
import type { Figure } from '../plot/figure.ts';
import { unitHeatMap } from './rows.ts';
import { counted } from '../wording.ts';

/** Each unit's rate through the session, over its own mean. */
export function unitPresence({ units, preview }: SessionSummary<SpikePreview>): Figure {
  const { units: shown, times, relativeRate } = preview.presence;
  return {
    ...unitHeatMap(units, shown, times, relativeRate, {
      zmin: 0,
      zmax: 2,
      colorbar: {
        title: { text: 'Rate over the unit’s mean', side: 'right' },
        tickvals: [0, 1, 2],
        ticktext: ['0', '1', '≥ 2'],
      },
      hovertemplate: '%{text}<br>%{x:.4~g} s, %{z:.2f} × its mean<extra></extra>',
    }),
    caption: `The rate of ${shown.length < units.length ? `${shown.length} of the ` : ''}${counted(units.length, 'unit')} through the session. A row that turns blue for long is a unit that drifted away, which a model may take for a state. Grey time was not recorded.`,
  };
}
