import manifest from '../../../package.json' with { type: 'json' };
import { pOverEvents } from '../../analysis/events/over-events.ts';
import type { StateAnalyses } from '../../analysis/results.ts';
import { certaintyOf, trialDetail } from '../../analysis/trials/trial-detail.ts';
import { groupingColumns } from '../../analysis/trials/trial-groups.ts';
import { trialColumns } from '../../analysis/trials/trial-order.ts';
import type { Dataset } from '../../data/dataset.ts';
import { markedEvents } from '../../data/session/marks.ts';
import type { Fit } from '../../ssm/result.ts';
import { MODEL_LABELS } from '../../ssm/spec.ts';
import type { Figure } from '../plot/figure.ts';
import { datasetFacts, modelFacts, scoreFacts } from '../methods/fit-facts.ts';
import { forecastFigure, type TrialForecast } from '../dynamics/forecast.ts';
import { methodsText, type Repeat } from '../methods/methods.ts';
import { objectiveTrace } from '../dynamics/objective-trace.ts';
import { element, factList, figureBlock, figurePairs, notice, page, paragraph, section } from './page.ts';
import { componentsSection, dynamicsSection, occupancySection } from './report-sections.ts';
import { interpolatedRaster, meanInfluence, orderWarning } from '../states/state-line.ts';
import { stateRaster } from '../states/state-raster.ts';
import { statesPerTrial } from '../states/states-per-trial.ts';
import { plainText } from '../plot/style.ts';
import { switchCurve } from '../states/switch-curve.ts';
import { trialFigure } from '../states/trial.ts';
import { firstHeldOut } from '../plot/trial-time.ts';
import { pText } from '../wording.ts';

/** With more bins than this a raster has more than pixels, and the report draws only the plain one. */
const MOST_RASTER_BINS = 500_000;
const ONE_RASTER =
  'With so many bins, only this raster is drawn. The app also shows it sorted, by certainty and interpolated.';

function switchBlocks({ switchEvents }: StateAnalyses): string {
  if (switchEvents.length === 0) return '<p>The dataset has no task events.</p>';
  const tested = switchEvents.filter(({ test }) => test !== null).map(switchCurve);
  const untested = switchEvents.flatMap(({ event, untestable }) =>
    untestable === null ? [] : [`<p><b>${plainText(event)}</b> was not tested. ${plainText(untestable)}</p>`],
  );
  const corrected = pOverEvents(switchEvents).flatMap((p, index) =>
    p === null ? [] : [`${switchEvents[index].event}, p = ${pText(p)}`],
  );
  const overEvents =
    corrected.length > 1
      ? paragraph(`Corrected over these events too, by Holm’s method: ${corrected.join('; ')}.`)
      : '';
  return figurePairs(tested, 360) + overEvents + untested.join('\n');
}

/** The raster again, under the first trial column that splits the trials and by the first latency that varies. */
function arrangedRaster(dataset: Dataset, z: Int32Array, names: string[]): Figure[] {
  const [group] = groupingColumns(dataset);
  const [sort] = groupingColumns({ ...dataset, conditions: trialColumns({ ...dataset, conditions: [] }) });
  return group || sort ? [stateRaster(dataset, z, { group, sort, names })] : [];
}

function lineSection(dataset: Dataset, fit: Fit, names: string[], height: number): string {
  const law = fit.model.transitions;
  const { line } = fit.posterior;
  if (!line) return '';
  const warning = orderWarning(law);
  return section(
    'The line of states',
    (warning ? notice(warning) : '') +
      (fit.posterior.z.length > MOST_RASTER_BINS
        ? ''
        : figureBlock(interpolatedRaster(dataset, law, line, { names }), height)) +
      figureBlock(meanInfluence(dataset, law, line.influence, { names }), 360),
  );
}

const repeatSection = ({ command, note }: Repeat): string =>
  section('Repeating this fit', (command === null ? '' : element('pre', command)) + paragraph(note));

interface ReportOptions {
  /** The source that the model was fitted to, where it was only applied to this dataset. */
  fittedTo?: string;
  /** Those that the user gave the states. */
  names?: string[];
  repeat?: Repeat;
  /** That of the Switchyard that made the fit; null if it is not known. By default it is this one. */
  version?: string | null;
}

export function fitReport(
  dataset: Dataset,
  fit: Fit,
  analyses: StateAnalyses,
  { fittedTo, names = [], repeat, version = manifest.version }: ReportOptions = {},
): string {
  const { posterior, model } = fit;
  const dense = posterior.z.length > MOST_RASTER_BINS;
  const rasters = [
    stateRaster(dataset, posterior.z, { names }),
    ...(dense ? [] : arrangedRaster(dataset, posterior.z, names)),
    ...(dense || model.K === 1
      ? []
      : [stateRaster(dataset, posterior.z, { certainty: certaintyOf(posterior), names })]),
  ];
  const trial = trialFigure(dataset, model, trialDetail(dataset, posterior, firstHeldOut(dataset)), {
    names,
  });
  const methods = methodsText({
    dataset,
    fit,
    analyses,
    version: version ?? undefined,
    origin: fittedTo === undefined ? undefined : { source: fittedTo },
  });
  const rasterHeight =
    Math.min(220 + 12 * dataset.trialNumbers.length, 640) + 18 * markedEvents(dataset).length;
  return page(
    `${MODEL_LABELS[fit.spec.model]} fit of ${fittedTo === undefined ? '' : `${fittedTo}, applied to `}${dataset.name}`,
    dataset.simulated,
    [...new Set([...dataset.warnings, ...fit.warnings])],
    `<div class="columns">
${section('Dataset', factList(datasetFacts(dataset)))}
${section('Model', factList(modelFacts(fit, dataset.binSeconds)))}
${section('Scores', factList(scoreFacts(fit, dataset.binSeconds)))}
</div>
${section('States', rasters.map((raster) => figureBlock(raster, rasterHeight)).join('\n') + (dense ? paragraph(ONE_RASTER) : ''))}
${section('Switches around events', switchBlocks(analyses))}
${section('States over the session', figureBlock(statesPerTrial(analyses.stateCounts), 360))}
${occupancySection(dataset, fit, names)}
${section('One trial', figureBlock(trial, 820))}
${lineSection(dataset, fit, names, rasterHeight)}
${dynamicsSection(dataset, fit, names)}
${componentsSection(dataset)}
${fit.objective.length > 0 ? section('Convergence', figureBlock(objectiveTrace(fit.objective), 280)) : ''}
${section('Methods', methods.split(/\n+/).map(paragraph).join('\n'))}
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
