import type { Unit } from '../../data/session/session.ts';
import type { SignalImage } from '../../data/source/summary.ts';
import type { Figure } from '../plot/figure.ts';
import { unitHeatMap } from './rows.ts';
import { counted } from '../wording.ts';

/** @param what says which samples the image holds */
export function signalImage(units: Unit[], image: SignalImage, kind: string, what: string): Figure {
  const shown = image.units.length < units.length ? `${image.units.length} of the ` : '';
  return {
    ...unitHeatMap(units, image.units, image.times, image.scores, {
      zmin: -3,
      zmax: 3,
      colorbar: { title: { text: 'Standard deviations from the unit’s mean', side: 'right' } },
      hovertemplate: '%{text}<br>%{x:.4~g} s, %{z:.2f} SD<extra></extra>',
    }),
    caption: `The ${kind} of ${shown}${counted(units.length, 'unit')}, ${what}. Each row is scaled for this figure alone. Grey values are missing.`,
  };
}
