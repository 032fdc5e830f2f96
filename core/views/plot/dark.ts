// Figures are drawn for white paper. This puts them on the dark theme's.
import type { Restyle } from './plot-spec.ts';
import { isStateColor } from './style.ts';

export const DARK_PAPER = '#16191e';

type Channels = number[]; // red, green and blue from 0 to 255, then opacity from 0 to 1

/** Reads the forms that figures use; null for any other. */
function channelsOf(color: string): Channels | null {
  const text =
    { white: '#ffffff', black: '#000000' }[color] ?? color.replace(/^#(.)(.)(.)$/, '#$1$1$2$2$3$3');
  if (/^#([\da-f]{2}){3,4}$/i.test(text)) {
    const [red, green, blue, alpha = 255] = (text.match(/\w\w/g) as string[]).map((hex) => parseInt(hex, 16));
    return [red, green, blue, alpha / 255];
  }
  const listed = /^rgba?\((.*)\)$/.exec(text)?.[1].split(',').map(Number);
  return listed ? [...listed, 1].slice(0, 4) : null;
}

const PAPER = channelsOf(DARK_PAPER) as Channels;
/** What black becomes. */
const LIGHT = [246, 249, 254];
/** A grey's channels are this close, and a pale tint's are all above that. */
const [GREY_SPREAD, PALE] = [8, 180];

/** WCAG's relative luminance. */
function luminance(rgb: Channels): number {
  const linear = rgb.map((own) => (own > 10 ? ((own / 255 + 0.055) / 1.055) ** 2.4 : own / 255 / 12.92));
  return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2];
}

/** A state's colour on dark paper: the same, or mixed with white until their contrast is 3 to 1. */
export function darkStateColor(color: string): string {
  const own = (channelsOf(color) as Channels).slice(0, 3);
  let rgb = own;
  for (let white = 0.02; luminance(rgb) + 0.05 < 3 * (luminance(PAPER) + 0.05); white += 0.02)
    rgb = own.map((channel) => Math.round(channel + white * (255 - channel)));
  return rgb === own ? color : `rgb(${rgb.join(', ')})`;
}

/** Greys trade places, and a tint is mixed with dark paper in place of white. */
function darken(color: string, palest: number): string {
  const channels = channelsOf(color);
  if (!channels) return color;
  if (isStateColor(color)) return darkStateColor(color);
  const rgb = channels.slice(0, 3);
  const white = Math.min(...rgb) / 255;
  const isGrey = Math.max(...rgb) - Math.min(...rgb) <= GREY_SPREAD;
  if (!isGrey && Math.min(...rgb) <= palest) return color;
  const dark = rgb.map((own, i) =>
    Math.round(isGrey ? LIGHT[i] + white * (PAPER[i] - LIGHT[i]) : own + white * (PAPER[i] - 255)),
  );
  return `rgba(${dark.join(', ')}, ${channels[3]})`;
}

const known = new Map<string, string>();

function darkColor(color: unknown): unknown {
  if (typeof color !== 'string') return color;
  if (!known.has(color)) known.set(color, darken(color, PALE));
  return known.get(color);
}

/** A scale that fades to white paper fades to the dark one. Any other stays as it is. */
function darkScale(scale: [number, string][]): [number, string][] {
  const fades = scale.some(([, color]) =>
    channelsOf(color)
      ?.slice(0, 3)
      .every((channel) => channel === 255),
  );
  return fades ? scale.map(([at, color]) => [at, darken(color, 0)]) : scale;
}

export const onDarkPaper: Restyle = (attribute, value) => {
  if (attribute === 'colorscale' && Array.isArray(value)) return darkScale(value);
  if (!attribute.endsWith('color')) return value;
  return Array.isArray(value) && typeof value[0] === 'string' ? value.map(darkColor) : darkColor(value);
};
