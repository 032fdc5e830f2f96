// A fit's figure for a paper: the catalogue's entries as lettered panels on one sheet.
import { range } from '../../numerics/matrices.ts';
import { COMPONENTS, isPrintable, sectionsOf } from '../catalogue.ts';
import { type FitScene, isFigure, prepare } from '../entry.ts';
import { type Figure, relaid } from '../plot/figure.ts';
import { PAGE, type Panel, type Sheet } from '../plot/print.ts';
import { plainText } from '../plot/style.ts';
import type { Shown } from '../selection.ts';
import { verdictSentence } from '../verdict/sentence.ts';

interface PaperPanel extends Panel {
  figure: Figure;
  letter: string;
  /** What it shows, in a few words. */
  name: string;
}

export interface PaperSheet extends Sheet {
  rows: { heightMm: number; panels: PaperPanel[] }[];
  captions: string;
}

const MOST_ACROSS = 4;
const HEIGHTS_MM = { rasters: 52, tests: 34, courses: 48 };

/** a to z, then aa, ab, … */
const letterOf = (index: number): string =>
  (index >= 26 ? letterOf(Math.floor(index / 26) - 1) : '') + String.fromCharCode(97 + (index % 26));

export function paperSheet(scene: FitScene, shown: Shown): PaperSheet {
  const entries = [COMPONENTS, ...sectionsOf(scene)]
    .flatMap((section) => section.entries)
    .filter(isPrintable);
  const built = entries.flatMap((entry) =>
    (entry.sheet ? (entry.sheet.variants?.(scene, shown) ?? [{}]) : []).map(
      ({ name = entry.title, ...variant }) => ({
        ...entry.sheet,
        entry,
        name,
        drawn: [prepare(entry, scene, { ...shown, ...variant }).draw()].flat()[0],
      }),
    ),
  );
  const figures = built.flatMap(({ drawn, ...panel }) =>
    isFigure(drawn) ? [{ ...panel, figure: drawn }] : [],
  );

  let lettered = 0;
  const rows = Object.entries(HEIGHTS_MM).flatMap(([kind, heightMm]) => {
    const all = figures.filter(({ row }) => row === kind);
    const count = Math.ceil(all.length / MOST_ACROSS);
    const across = Math.ceil(all.length / count);
    const panels = all.map(({ entry, name, figure, legend }, i): PaperPanel => {
      // A wide legend goes under the first of its entry's panels in their last row.
      const lastRow = Math.floor(all.findLastIndex((other) => other.entry === entry) / across);
      const keyed = all.findIndex((other, at) => other.entry === entry && at >= lastRow * across);
      const hidden = legend === 'none' || (legend === 'wide' && i !== keyed);
      const title = figure.layout.title ?? { text: plainText(name) };
      const place = { letter: letterOf(lettered++), share: 1 / across, wideLegend: legend === 'wide' };
      return { name, figure: relaid(figure, { title, ...(hidden && { showlegend: false }) }), ...place };
    });
    return range(count).map((row) => ({ heightMm, panels: panels.slice(row * across, (row + 1) * across) }));
  });
  const { simulated } = scene.dataset;
  const captions = [
    ...(simulated ? ['Simulated data.'] : []),
    verdictSentence(scene.fit, scene.origin),
    ...rows.flatMap(({ panels }) => panels).map(({ letter, figure }) => `${letter}, ${figure.caption}`),
    ...new Set(built.flatMap(({ drawn }) => (typeof drawn === 'string' ? drawn : []))),
  ];
  return { rows, widthMm: PAGE.double, heightMm: null, simulated, captions: captions.join('\n\n') };
}
