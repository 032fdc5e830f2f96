// The parts of one figure in print. Its heading, plot and legends are drawn apart, so that they cannot collide.
import type { Data, Layout, LayoutAxis, Legend, Margin } from 'plotly.js';
import Plotly from 'plotly.js-cartesian-dist-min';
import { type PlotSpec, plotSpec } from '../../core/views/plot/plot-spec.ts';
import { UNSCALED_LINES } from '../../core/views/plot/print.ts';
import { widest } from '../../core/views/plot/panels.ts';
import { vectorise } from './heat-map.ts';
import { type Block, fitted, linesOf, placed, stacked, textBlock, withoutControls } from './svg.ts';

/** 5 and 7 pt. */
const [SMALLEST, LARGEST] = [10, 14];
const TITLE = { size: 13, bold: true };
const TEXT = { size: 12 };
const LEGEND_SIZE = 11;
/** The clear space around a plot. */
const EDGE = 5;
/** About what an axis takes, with its ticks and title. */
const AXIS_ROOM = 50;
const PASSES = 4;

type Stage = HTMLElement & { _fullLayout: { _size: Margin } };

/** What plotly's own `toImage` calls, but on a second drawing of the plot. */
const { Snapshot } = Plotly as unknown as { Snapshot: { toSVG: (plot: HTMLElement) => string } };

const printable = (figure: PlotSpec): PlotSpec =>
  plotSpec(figure, (attribute, value) => {
    const font = value as { size?: number } | undefined;
    if (!attribute.endsWith('font') || typeof font?.size !== 'number') return value;
    return { ...font, size: Math.min(LARGEST, Math.max(SMALLEST, font.size)) };
  });

/** Draws out of sight, lets `adjust` measure and change the drawing, and gives it as the root of an SVG file. */
async function snapshot(
  { data, layout }: PlotSpec,
  adjust?: (stage: Stage) => Promise<void>,
): Promise<Element> {
  const wings = document.body.appendChild(document.createElement('div'));
  wings.style.cssText = 'position: fixed; top: 0; right: 200vw; width: 0; height: 0';
  wings.inert = true;
  const stage = wings.appendChild(document.createElement('div')) as HTMLElement as Stage;
  try {
    await Plotly.newPlot(stage, data, layout, { staticPlot: true });
    await adjust?.(stage);
    const svg = withoutControls(Snapshot.toSVG(stage)).replaceAll(UNSCALED_LINES, '');
    return new DOMParser().parseFromString(svg, 'image/svg+xml').documentElement;
  } finally {
    Plotly.purge(stage);
    wings.remove();
  }
}

/** Widens the margins until no label is cut off. */
async function makeRoom(stage: Stage): Promise<void> {
  for (let pass = 0; pass < PASSES; pass++) {
    const frame = (stage.querySelector('svg') as Element).getBoundingClientRect();
    const labels = [...stage.querySelectorAll('.infolayer text, [class$=tick] > text')]
      .map((label) => label.getBoundingClientRect())
      .filter(({ width }) => width > 0);
    const over = (side: 'left' | 'right' | 'top' | 'bottom', outwards: number): number =>
      labels.reduce((most, label) => Math.max(most, outwards * (label[side] - frame[side]) + 1), 0);
    const excess = { l: over('left', -1), r: over('right', 1), t: over('top', -1), b: over('bottom', 1) };
    const wider = Object.entries(excess)
      .filter(([, pixels]) => pixels > 0)
      .map(([side, pixels]) => [
        `margin.${side}`,
        Math.ceil(stage._fullLayout._size[side as 'l'] + pixels + EDGE / 2),
      ]);
    if (wider.length === 0) return;
    await Plotly.relayout(stage, Object.fromEntries(wider));
  }
}

/** Leaves out each level label of a tick that would run into an earlier one, as at the edges of neighbouring panels. */
function thinTicks(stage: Stage): void {
  const kept: DOMRect[] = [];
  for (const label of stage.querySelectorAll('.cartesianlayer [class$=tick] > text')) {
    if (/rotate\((?!0,)/.test(label.getAttribute('transform') ?? '')) continue;
    const box = label.getBoundingClientRect();
    // The box of a line of text is higher than its letters.
    const hits = ({ left, right, top, bottom }: DOMRect): boolean =>
      left < box.right + 2 &&
      box.left < right + 2 &&
      Math.min(bottom, box.bottom) - Math.max(top, box.top) > 3;
    if (kept.some(hits)) label.remove();
    else kept.push(box);
  }
}

/** The axes, with their titles broken to their lengths. */
function fittedAxes(layout: Partial<Layout>, width: number, height: number): Partial<Layout> {
  const axes = (Object.entries(layout) as [string, Partial<LayoutAxis>][])
    .filter(([name]) => /^[xy]axis\d*$/.test(name))
    .map(([name, axis]) => {
      const [side, cells = 1] = name[0] === 'x' ? [width, layout.grid?.columns] : [height, layout.grid?.rows];
      const [from, to] = (axis.domain as number[] | undefined) ?? [0, 1 / cells];
      const length = (side - AXIS_ROOM) * (to - from);
      const fit = (label: string): string => fitted(label, length + 3 * EDGE, TEXT.size);
      const whole = axis.title?.text ?? '';
      // The best place for a break is before the unit.
      const text = fit(whole) === whole ? whole : fit(whole.replace(/ (\([^(]*\))$/, '<br>$1'));
      return [name, { ...axis, automargin: true, title: { ...axis.title, text, font: TEXT } }];
    });
  return Object.fromEntries(axes);
}

/** The plot alone, filling this size. */
export async function drawPlot(figure: PlotSpec, width: number, height: number): Promise<Element> {
  const { data, layout } = printable(figure);
  const ticks = Math.max(AXIS_ROOM, widest((layout.yaxis?.ticktext as string[]) ?? []));
  const annotations = layout.annotations?.map((note) => {
    // One to the left of the plot names a panel, and must leave the plot most of the width. One above must fit its panel.
    const isBeside = note.xref === 'paper' && note.x === 0 && note.xanchor === 'right';
    const columns = note.xref?.endsWith('domain') ? (layout.grid?.columns ?? 1) : 1;
    const room = isBeside ? width / 4 : (width - AXIS_ROOM - ticks) / columns;
    return { ...note, text: fitted(note.text ?? '', room, note.font?.size ?? TEXT.size) };
  });
  const bare = {
    ...layout,
    ...fittedAxes(layout, width, height),
    annotations,
    title: { text: '' },
    showlegend: false,
    width,
    height,
    // Enough for most axes: where a margin has to be widened, everything is drawn again.
    margin: { l: AXIS_ROOM + 2 * EDGE, r: 3 * EDGE, t: 2 * EDGE, b: AXIS_ROOM - EDGE },
  };
  const svg = await snapshot({ data, layout: bare }, (stage) => makeRoom(stage).then(() => thinTicks(stage)));
  await Promise.all([...svg.querySelectorAll<SVGImageElement>('.hm > image')].map(vectorise));
  return placed(0, 0, ...svg.children);
}

export function drawHeading({ layout: { title } }: PlotSpec, width: number): Block {
  const lines = (text: string | undefined, type: typeof TEXT): Block =>
    textBlock(text ? linesOf(text, width, type) : [], type);
  const subtitle = title?.subtitle as { text?: string } | undefined;
  return stacked([lines(title?.text, TITLE), lines(subtitle?.text, TEXT)]);
}

/** Each of the figure's legends, in rows of this width. plotly draws them for traces that have no points. */
export async function drawLegends(figure: PlotSpec, width: number): Promise<Block> {
  const { data, layout } = printable(figure);
  if (!layout.showlegend) return stacked([]);
  const traces = data as { type?: string; name?: string; legend?: string; showlegend?: boolean }[];
  const legendOf = traces.map(
    ({ type, showlegend = type !== 'heatmap', legend = 'legend' }) => showlegend && legend,
  );
  const blocks: Block[] = [];
  for (const id of new Set(legendOf.filter(Boolean))) {
    const { title, traceorder, itemsizing } = (layout[id as 'legend'] ?? {}) as Partial<Legend>;
    const keys = traces.map((trace, i) => {
      // The others keep their places, by which plotly colours a trace that names no colour.
      if (legendOf[i] !== id) return { visible: false };
      const name = fitted(trace.name ?? '', width - AXIS_ROOM, LEGEND_SIZE);
      return { ...trace, name, legend: 'legend', xaxis: 'x', yaxis: 'y', x: [null], y: [null] };
    });
    const legend = {
      title: {
        text: title?.text,
        font: { size: LEGEND_SIZE },
        side: 'top',
      },
      traceorder: traceorder?.includes('reversed') ? 'reversed' : 'normal',
      itemsizing,
      orientation: 'h',
      x: 0,
      y: 1,
      yanchor: 'top',
      maxheight: 1,
      font: { size: LEGEND_SIZE },
    } as Partial<Legend>;
    const svg = await snapshot({
      data: keys as Data[],
      layout: {
        font: layout.font,
        width,
        height: 4000,
        margin: { l: 0, r: 0, t: 0, b: 0 },
        xaxis: { visible: false },
        yaxis: { visible: false },
        showlegend: true,
        legend,
      },
    });
    const drawn = svg.querySelector('.legend');
    if (!drawn) continue;
    const height = Number(drawn.querySelector('.bg')?.getAttribute('height')) - 2 * EDGE;
    blocks.push({ node: placed(0, -EDGE, ...drawn.querySelectorAll('.scrollbox > *')), height });
  }
  return stacked(blocks);
}
