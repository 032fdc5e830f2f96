import type { Data } from 'plotly.js';
import { wrap } from './print.ts';
import { GREY, plainText, stateColor, stateLabel } from './style.ts';
import { keyTrace, type Trace } from './traces.ts';
import { inPanel } from './grid.ts';

/** What the user has said of the states. */
export interface StateLook {
  names?: string[];
  /** The one state that keeps its colour; the others turn grey. */
  highlight?: number | null;
}

export const DIMMED = '#dcdcdc';

export const stateFill = (state: number, { highlight = null }: StateLook): string =>
  highlight === null || highlight === state ? stateColor(state) : DIMMED;

/** Its name, safe to give to plotly. */
export const stateText = (state: number, { names }: StateLook): string => plainText(stateLabel(state, names));

/** The letters in a line of a tick's label, or of a small panel's title. */
export const LABEL_LETTERS = 16;

export const inLines = (text: string): string[] => wrap(text, (line) => line.length <= LABEL_LETTERS);

/** Its name for a tick, in lines short enough to leave the plot its room. */
export const stateTick = (state: number, { names }: StateLook): string =>
  inLines(stateLabel(state, names)).map(plainText).join('<br>');

/** The states that occur, rising. */
export function statesIn(z: Int32Array): number[] {
  const seen: number[] = [];
  for (let bin = 0; bin < z.length; bin++) seen[z[bin]] = z[bin];
  return seen.flat();
}

/** An entry of the legend, for something drawn as shapes. */
export const swatch = (name: string, color: string, more: Trace = {}): Data =>
  keyTrace({
    name,
    marker: {
      symbol: 'square',
      size: 12,
      color,
      line: { color: GREY, width: color === '#ffffff' ? 0.75 : 0 },
    },
    ...more,
  });

/** A state's trace in one panel of a grid. The first panel's has the entry in the legend. */
export const ofState = (state: number, look: StateLook, panel: number): Trace => ({
  ...inPanel(panel),
  name: stateText(state, look),
  legendgroup: String(state),
  showlegend: panel === 0,
});
