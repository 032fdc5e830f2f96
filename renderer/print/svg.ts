// Elements and text of an SVG file.
import { wrap } from '../../core/views/plot/print.ts';
import { FONT, plainText } from '../../core/views/plot/style.ts';

/** Something drawn, with its origin at its top left. Sizes are in a figure's pixels. */
export interface Block {
  node: Element;
  height: number;
}

/** XML has no way to hold these. */
export const withoutControls = (text: string): string => text.replace(/(?![\t\n\r])\p{Cc}/gu, '');

export function element(
  name: string,
  attributes: Record<string, string | number>,
  children: Iterable<Node | string> = [],
): Element {
  const node = document.createElementNS('http://www.w3.org/2000/svg', name);
  for (const [attribute, value] of Object.entries(attributes)) node.setAttribute(attribute, String(value));
  for (const child of children) node.append(child);
  return node;
}

/** A group. Empty and idle ones are left out, as they get in the way in a drawing program. */
export function placed(x: number, y: number, ...nodes: Element[]): Element {
  const drawn = nodes.filter((node) => node.tagName !== 'g' || node.hasChildNodes());
  if (x !== 0 || y !== 0) return element('g', { transform: `translate(${x},${y})` }, drawn);
  return drawn.length === 1 ? drawn[0] : element('g', {}, drawn);
}

export function stacked(blocks: Block[]): Block {
  let height = 0;
  const nodes = blocks.map((block) => placed(0, (height += block.height) - block.height, block.node));
  return { node: placed(0, 0, ...nodes), height };
}

export interface Type {
  size: number;
  bold?: boolean;
  color?: string;
}

const ruler = new OffscreenCanvas(1, 1).getContext('2d') as OffscreenCanvasRenderingContext2D;

/** The lines of one of plotly's labels, as plain text, within a width. */
export function linesOf(label: string, width: number, { size, bold }: Type): string[] {
  ruler.font = `${bold ? 'bold ' : ''}${size}px ${FONT}`;
  return label.split('<br>').flatMap((line) => {
    const text = new DOMParser().parseFromString(line, 'text/html').body.textContent;
    return wrap(withoutControls(text), (part) => ruler.measureText(part).width <= width);
  });
}

/** One of plotly's labels, with breaks put in if it is too wide. */
export function fitted(label: string, width: number, size: number): string {
  const lines = linesOf(label, width, { size });
  return lines.length > label.split('<br>').length ? lines.map(plainText).join('<br>') : label;
}

export function textBlock(lines: string[], { size, bold, color }: Type, anchor = 'start'): Block {
  const leading = size + 3;
  const style = { 'font-size': size, ...(bold && { 'font-weight': 'bold' }), ...(color && { fill: color }) };
  const nodes = lines.map((line, i) =>
    element('text', { y: size + i * leading, 'text-anchor': anchor, ...style }, [line]),
  );
  return { node: placed(0, 0, ...nodes), height: lines.length * leading };
}

export async function decoded(url: string): Promise<HTMLImageElement> {
  const image = new Image();
  image.src = url;
  await image.decode();
  return image;
}
