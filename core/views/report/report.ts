// The HTML reports of a fit, of a forecast and of the prior.
import manifest from '../../../package.json' with { type: 'json' };
import type { StateAnalyses } from '../../analysis/results.ts';
import type { Dataset } from '../../data/dataset.ts';
import type { Fit } from '../../ssm/result.ts';
import { MODEL_LABELS } from '../../ssm/spec.ts';
import { COMPONENTS, isPrintable, sectionsOf, VERDICT } from '../catalogue.ts';
import { forecastFigure, type TrialForecast } from '../dynamics/forecast.ts';
import { datasetFacts, modelFacts, scoreFacts } from '../methods/fit-facts.ts';
import { methodsText, type Repeat, type Study } from '../methods/methods.ts';
import type { Figure } from '../plot/figure.ts';
import { fitScene } from '../scene.ts';
import { showing, type Shown } from '../selection.ts';
import { verdictSentence } from '../verdict/sentence.ts';
import { notedNames } from '../verdict/state-notes.ts';
import { element, factColumns, figureBlock, page, paragraph, section } from './page.ts';
import { figureSection, sectionBody } from './section.ts';

const repeatSection = ({ command, note }: Repeat): string =>
  section('Repeating this fit', (command === null ? '' : element('pre', command)) + paragraph(note));

interface ReportOptions {
  origin?: Study['origin'];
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
  { origin, names = [], selection, repeat, version = manifest.version }: ReportOptions = {},
): string {
  const scene = fitScene({ dataset, fit, analyses, origin, version: version ?? undefined });
  const shown = showing({ ...selection, names: notedNames(fit, dataset, names) });
  const facts = {
    Dataset: datasetFacts(dataset),
    Model: modelFacts(fit, dataset.binSeconds),
    Scores: scoreFacts(fit, dataset.binSeconds),
  };
  const sections = [...sectionsOf(scene), COMPONENTS].map((own) => ({
    ...own,
    entries: own.entries.filter(isPrintable),
  }));
  const tested = sections.find(({ id }) => id === VERDICT.id);
  const verdict =
    element('p', verdictSentence(fit, origin), ' class="verdict"') +
    (tested ? sectionBody(tested, scene, shown) : '');
  const figures = sections.filter((own) => own !== tested).map((own) => figureSection(own, scene, shown));
  return page(
    `${MODEL_LABELS[fit.spec.model]} fit of ${origin ? `${origin.source}, applied to ` : ''}${dataset.name}`,
    dataset.simulated,
    [...new Set([...dataset.warnings, ...fit.warnings])],
    `${factColumns(facts)}
${figures.join('\n')}
${section('Methods', methodsText(scene).split(/\n+/).map(paragraph).join('\n'))}
${repeat ? repeatSection(repeat) : ''}`,
    section(VERDICT.title, verdict),
  );
}

export function forecastReport(
  { name, simulated }: Dataset,
  result: TrialForecast,
  warnings: string[],
): string {
  const figures = Object.entries({ Observations: 'y', Latents: 'x' } as const).map(([title, of]) =>
    section(title, figureBlock(forecastFigure(result, of), 680)),
  );
  return page(`Forecast of ${name}, trial ${result.trial}`, simulated, warnings, figures.join(''));
}

export const priorReport = (raster: Figure): string =>
  page('State sequences from the prior', true, [], figureBlock(raster, 520));
