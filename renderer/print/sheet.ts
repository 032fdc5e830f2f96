// Puts panels together as one SVG file of a stated size.
import { sum } from '../../core/numerics/dense.ts';
import { type Drawing, PAGE, type Panel, PX_PER_MM, type Sheet } from '../../core/views/plot/print.ts';
import { FONT, GREY, INK, SIMULATED_LABEL } from '../../core/views/plot/style.ts';
import { drawHeading, drawLegends, drawPlot } from './plot.ts';
import { type Block, decoded, element, placed, stacked, textBlock } from './svg.ts';

/** 8 pt. */
const LETTER = { size: 16, bold: true };
/** In pixels: the indent of headings and legends, and the space under a row. */
const [INDENT, GAP] = [22, 8];
const LOWEST_PLOT_MM = 24;

/** A row's headings and legends, which decide how much height is left for its plots. */
async function frameRow(
  panels: Panel[],
  sheetWidth: number,
): Promise<{ cells: { left: number; width: number }[]; above: Block; below: Block }> {
  const shares = panels.map(({ share }) => share);
  const cells = shares.map((share, i) => ({
    left: Math.round(sheetWidth * sum(shares.slice(0, i))),
    width: Math.floor(sheetWidth * share),
  }));
  const [above, below]: Block[][] = [[], []];
  for (const [i, { figure, letter, wideLegend }] of panels.entries()) {
    const { left, width } = cells[i];
    const heading = drawHeading(figure, width - INDENT - GAP);
    const legends = await drawLegends(figure, (wideLegend ? sheetWidth - left : width) - INDENT);
    above.push({ node: placed(left + INDENT, 3, heading.node), height: heading.height + 3 });
    below.push({ node: placed(left + INDENT, 0, legends.node), height: legends.height });
    if (!letter) continue;
    const { node, height } = textBlock([letter], LETTER);
    above.push({ node: placed(left + 2, 0, node), height });
  }
  const joined = (blocks: Block[]): Block => ({
    node: placed(0, 0, ...blocks.map(({ node }) => node)),
    height: Math.max(...blocks.map(({ height }) => height)),
  });
  return { cells, above: joined(above), below: joined(below) };
}

/** Throws an error with a message for the user where the height leaves no room for the plots. */
export async function drawSheet({ rows, widthMm, heightMm: asked, simulated }: Sheet): Promise<Drawing> {
  const width = widthMm * PX_PER_MM;
  const frames = [];
  for (const { panels } of rows) frames.push(await frameRow(panels, width));
  const label = textBlock(simulated ? [SIMULATED_LABEL.text] : [], { size: 11, color: GREY }, 'end');
  const foot = { node: placed(width - GAP, -GAP / 2, label.node), height: label.height };

  const framesMm =
    (sum(frames.map(({ above, below }) => above.height + below.height + GAP)) + foot.height) / PX_PER_MM;
  const wanted = rows.map((row) => row.heightMm);
  const lowest = Math.ceil(framesMm + (sum(wanted) * LOWEST_PLOT_MM) / Math.min(...wanted));
  if (asked !== null && asked < lowest)
    throw new Error(`At this width, the figure needs a height of ${lowest} mm or more.`);
  const page = PAGE.height * Math.max(1, widthMm / PAGE.double);
  const heightMm = asked ?? Math.max(lowest, Math.floor(Math.min(page, framesMm + sum(wanted))));

  const blocks: Block[] = [];
  for (const [row, { cells, above, below }] of frames.entries()) {
    const height = Math.floor((PX_PER_MM * (heightMm - framesMm) * wanted[row]) / sum(wanted));
    const plots = [];
    for (const [i, { figure }] of rows[row].panels.entries())
      plots.push(placed(cells[i].left, 0, await drawPlot(figure, cells[i].width, height)));
    blocks.push(above, { node: placed(0, 0, ...plots), height }, { ...below, height: below.height + GAP });
  }

  const size = { width: +width.toFixed(3), height: +(heightMm * PX_PER_MM).toFixed(3) };
  const root = element(
    'svg',
    {
      width: `${widthMm}mm`,
      height: `${heightMm}mm`,
      viewBox: `0 0 ${size.width} ${size.height}`,
      'font-family': FONT,
      'text-rendering': 'geometricPrecision',
    },
    [
      element('rect', { ...size, fill: '#ffffff' }),
      element('g', { fill: INK }, [stacked([...blocks, foot]).node]),
    ],
  );
  return { svg: new XMLSerializer().serializeToString(root), widthMm, heightMm };
}

export const urlOf = ({ svg }: Drawing): string =>
  URL.createObjectURL(new Blob([svg], { type: 'image/svg+xml' }));

export async function pngOf(drawing: Drawing, [width, height]: number[]): Promise<Uint8Array<ArrayBuffer>> {
  const url = urlOf(drawing);
  const image = await decoded(url).finally(() => URL.revokeObjectURL(url));
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  // The sides are rounded to whole pixels, which can leave a sliver uncovered.
  context.fillStyle = '#ffffff';
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0, width, height);
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
}
