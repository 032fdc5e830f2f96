// A fit's figure for a paper: lettered panels on one sheet.
import type { Posterior } from '../../ssm/result.ts';
import { range } from '../../numerics/matrices.ts';
import type { Figure } from '../plot/figure.ts';
import { trialLatents } from '../dynamics/latents.ts';
import type { Study } from '../methods/methods.ts';
import { PAGE, type Panel, type Sheet } from '../plot/print.ts';
import { influenceField, interpolatedRaster, orderWarning } from '../states/state-line.ts';
import { stateRaster } from '../states/state-raster.ts';
import { statesPerTrial } from '../states/states-per-trial.ts';
import { plainText } from '../plot/style.ts';
import { switchCurve } from '../states/switch-curve.ts';
import { firstHeldOut } from '../plot/trial-time.ts';

export interface PaperPanel extends Panel {
  figure: Figure;
  letter: string;
  /** What it shows, in a few words. */
  name: string;
}

/** A panel that has no place yet. */
type Entry = Pick<PaperPanel, 'name' | 'figure' | 'wideLegend'>;

const TESTS_ACROSS = 4;
const HEIGHTS_MM = { rasters: 52, tests: 34, courses: 48 };

/** a to z, then aa, ab, … */
const letterOf = (index: number): string =>
  (index >= 26 ? letterOf(Math.floor(index / 26) - 1) : '') + String.fromCharCode(97 + (index % 26));

/** For a panel whose marks another panel's legend, or its caption, explains. */
const withoutLegend = (figure: Figure): Figure => ({
  ...figure,
  layout: { ...figure.layout, showlegend: false },
});

const withTitle = ({ name, figure }: Entry): Figure => ({
  ...figure,
  layout: { title: { text: plainText(name) }, ...figure.layout },
});

/** Switches around every event that was tested, then states per trial, in rows of equal panels. */
function testRows({ switchEvents, stateCounts }: Study['analyses']): { entries: Entry[]; across: number }[] {
  const tested = switchEvents.filter(({ test }) => test !== null);
  const counts =
    stateCounts.perTrial.length > 1
      ? [{ name: 'States per trial', figure: statesPerTrial(stateCounts) }]
      : [];
  const rows = Math.ceil((tested.length + counts.length) / TESTS_ACROSS);
  const across = Math.ceil((tested.length + counts.length) / rows);
  // One legend serves all the curves, under the last row of them.
  const keyed = across * Math.floor((tested.length - 1) / across);
  const curves = tested.map((event, i) => ({
    name: `Switches around ${event.event}`,
    figure: i === keyed ? switchCurve(event) : withoutLegend(switchCurve(event)),
    wideLegend: true,
  }));
  return range(rows).map((row) => ({
    entries: [...curves, ...counts].slice(row * across, (row + 1) * across),
    across,
  }));
}

/**
 * @param components the dataset's, over time
 * @param names those that the user gave the states
 */
export function paperPanels(
  { dataset, fit, analyses }: Study,
  posterior: Omit<Posterior, 'stateProbability'>,
  components: Figure | null,
  names: string[],
): { sheet: Sheet; panels: PaperPanel[]; captions: string } {
  const law = fit.model.transitions;
  const trial = firstHeldOut(dataset);
  const rasters: Entry[] = [
    { name: 'State raster', figure: stateRaster(dataset, posterior.z, { names }), wideLegend: true },
  ];
  const courses: Entry[] = [
    ...(components ? [{ name: 'Principal components', figure: components }] : []),
    { name: 'Latents', figure: withoutLegend(trialLatents(dataset, posterior, trial, { names })) },
  ];
  // Where the order of the states means nothing, neither does a place on their line.
  if (posterior.line && orderWarning(law) === null) {
    const interpolated = withoutLegend(interpolatedRaster(dataset, law, posterior.line, { names }));
    rasters.push({ name: 'Interpolated states', figure: interpolated });
    courses.push({
      name: 'Influence field',
      figure: influenceField(dataset, law, posterior.line, trial, { names }),
    });
  }

  let lettered = 0;
  const place = (
    heightMm: number,
    entries: Entry[],
    across = entries.length,
  ): { heightMm: number; panels: PaperPanel[] } => ({
    heightMm,
    panels: entries.map((entry) => ({
      ...entry,
      figure: withTitle(entry),
      share: 1 / across,
      letter: letterOf(lettered++),
    })),
  });
  const rows = [
    place(HEIGHTS_MM.rasters, rasters),
    ...testRows(analyses).map(({ entries, across }) => place(HEIGHTS_MM.tests, entries, across)),
    place(HEIGHTS_MM.courses, courses),
  ];
  const panels = rows.flatMap((row) => row.panels);
  const captions = [
    ...(dataset.simulated ? ['Simulated data.'] : []),
    ...panels.map(({ letter, figure }) => `${letter}, ${figure.caption}`),
    ...analyses.switchEvents.filter(({ test }) => test === null).map((event) => switchCurve(event).caption),
  ];
  return {
    sheet: { rows, widthMm: PAGE.double, heightMm: null, simulated: dataset.simulated },
    panels,
    captions: captions.join('\n\n'),
  };
}
