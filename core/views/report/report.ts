// The HTML reports of a fit, of a forecast and of the prior.
import manifest from '../../../package.json' with { type: 'json' };
import type { StateAnalyses } from '../../analysis/results.ts';
import type { Dataset } from '../../data/dataset.ts';
import type { Fit } from '../../ssm/result.ts';
import { MODEL_LABELS } from '../../ssm/spec.ts';
import { COMPONENTS, type FitEntry, isPrintable, type Section, sectionsOf } from '../catalogue.ts';
import { forecastFigure, type TrialForecast } from '../dynamics/forecast.ts';
import { type Drawn, type FitScene, isFigure, prepare } from '../entry.ts';
import { datasetFacts, modelFacts, scoreFacts } from '../methods/fit-facts.ts';
import { methodsText, type Repeat } from '../methods/methods.ts';
import type { Figure } from '../plot/figure.ts';
import { fitScene } from '../scene.ts';
import { showing, type Shown } from '../selection.ts';
import { details, element, factList, figureBlock, notice, page, paragraph, section, table } from './page.ts';

function block(drawn: Drawn, height: number): string {
  if (typeof drawn === 'string') return paragraph(drawn);
  if (isFigure(drawn)) return (drawn.warnings ?? []).map(notice).join('') + figureBlock(drawn, height);
  return details(drawn.title, table([drawn.columns, ...drawn.rows]) + paragraph(drawn.caption));
}

/** A section of the catalogue. Its paired figures come after the others, and a sentence is said once. */
export function figureSection({ title, entries }: Section<FitEntry>, scene: FitScene, shown: Shown): string {
  const [whole, paired, after] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const entry of entries.filter(isPrintable)) {
    if (!entry.report) continue;
    const { height, variants, summary } = entry.report;
    for (const variant of variants?.(scene, shown) ?? [{}]) {
      const drawn = prepare(entry, scene, { ...shown, ...variant }).draw();
      const place = !isFigure(drawn) ? after : entry.report.paired ? paired : whole;
      place.add(block(drawn, typeof height === 'number' ? height : height(scene)));
    }
    const text = summary?.(scene);
    if (text) after.add(paragraph(text));
  }
  const pairs = paired.size > 0 ? [`<div class="pairs">${[...paired].join('\n')}</div>`] : [];
  const body = [...whole, ...pairs, ...after].join('\n');
  return body && section(entries.length > 1 ? title : entries[0].title, body);
}

const repeatSection = ({ command, note }: Repeat): string =>
  section('Repeating this fit', (command === null ? '' : element('pre', command)) + paragraph(note));

interface ReportOptions {
  /** The source that the model was fitted to, where it was only applied to this dataset. */
  fittedTo?: string;
  /** Those that the user gave the states. */
  names?: string[];
  /** What the window shows. */
  selection?: Partial<Shown>;
  repeat?: Repeat;
  /** That of the Switchyard that made the fit; null if it is not known. By default it is this one. */
  version?: string | null;
}

export function fitReport(
  dataset: Dataset,
  fit: Fit,
  analyses: StateAnalyses,
  { fittedTo, names = [], selection, repeat, version = manifest.version }: ReportOptions = {},
): string {
  const origin = fittedTo === undefined ? undefined : { source: fittedTo };
  const scene = fitScene({ dataset, fit, analyses, origin, version: version ?? undefined });
  const shown = showing({ ...selection, names });
  return page(
    `${MODEL_LABELS[fit.spec.model]} fit of ${origin ? `${fittedTo}, applied to ` : ''}${dataset.name}`,
    dataset.simulated,
    [...new Set([...dataset.warnings, ...fit.warnings])],
    `<div class="columns">
${section('Dataset', factList(datasetFacts(dataset)))}
${section('Model', factList(modelFacts(fit, dataset.binSeconds)))}
${section('Scores', factList(scoreFacts(fit, dataset.binSeconds)))}
</div>
${[...sectionsOf(scene), COMPONENTS].map((own) => figureSection(own, scene, shown)).join('\n')}
${section('Methods', methodsText(scene).split(/\n+/).map(paragraph).join('\n'))}
${repeat ? repeatSection(repeat) : ''}`,
  );
}

export function forecastReport(
  { name, simulated }: Dataset,
  result: TrialForecast,
  warnings: string[],
): string {
  return page(
    `Forecast of ${name}, trial ${result.trial}`,
    simulated,
    warnings,
    section('Observations', figureBlock(forecastFigure(result, 'y'), 680)) +
      section('Latents', figureBlock(forecastFigure(result, 'x'), 680)),
  );
}

export const priorReport = (raster: Figure): string =>
  page('State sequences from the prior', true, [], figureBlock(raster, 520));
