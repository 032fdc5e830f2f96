import type { Layout, LayoutAxis, PlotMarker } from 'plotly.js';

export const INK = '#1a1a1a';
export const GREY = '#6b6b6b';
export const ACCENT = '#0072b2';
export const FONT = 'Arial, Helvetica, sans-serif';

// Okabe and Ito's seven colours, then others that keep their distance under each kind of colour blindness.
const STATE_COLORS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#f0e442'];

/** The one colour of a state, counted from 0. */
export const stateColor = (state: number): string => STATE_COLORS[state % STATE_COLORS.length];

export const stateLabel = (state: number): string => `State ${state + 1}`;

const EVENT_SYMBOLS = ['circle', 'diamond', 'triangle-up', 'square', 'triangle-down', 'x', 'star', 'cross'];

/** The mark of the event at this index. Events differ in shape and shade, as colour belongs to the states. */
export function eventMarker(index: number, size = 5): Partial<PlotMarker> {
  const dark = (index + Math.floor(index / EVENT_SYMBOLS.length)) % 2 === 0;
  return {
    symbol: EVENT_SYMBOLS[index % EVENT_SYMBOLS.length],
    size,
    color: dark ? INK : '#ffffff',
    line: { color: dark ? '#ffffff' : INK, width: size / 10 },
  };
}

/** Makes text safe to place in HTML and in plotly's labels, both of which read tags and entities. */
export function plainText(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** An axis with a line and ticks, and no grid. The title is plain text, with its unit in parentheses. */
export function axis(title: string, more: Partial<LayoutAxis> = {}): Partial<LayoutAxis> {
  return {
    title: { text: plainText(title), standoff: 8 },
    showline: true,
    linecolor: INK,
    ticks: 'outside',
    ticklen: 4,
    tickcolor: INK,
    showgrid: false,
    zeroline: false,
    automargin: true,
    ...more,
  };
}

/** What every figure shares. It sets no size: a figure fills the space it is given. */
export function layout(more: Partial<Layout>): Partial<Layout> {
  return {
    font: { family: FONT, size: 12, color: INK },
    paper_bgcolor: '#ffffff',
    plot_bgcolor: '#ffffff',
    margin: { l: 60, r: 20, t: 20, b: 48 },
    hovermode: 'closest',
    showlegend: false,
    ...more,
  };
}

/** Keeps the ticks of an axis that counts things on whole numbers, however few it spans. */
export const countTicks = (span: number): Partial<LayoutAxis> => (span <= 10 ? { dtick: 1 } : {});
