import type { StateAnalyses } from '../analysis/results.ts';
import type { Dataset } from '../data/dataset.ts';
import type { Fit } from '../inference/result.ts';
import { MODEL_LABELS } from '../inference/spec.ts';
import type { Figure } from './figure.ts';
import { datasetFacts, modelFacts, scoreFacts } from './fit-facts.ts';
import { forecastFigure, type TrialForecast } from './forecast.ts';
import { trialLatents } from './latents.ts';
import { objectiveTrace } from './objective-trace.ts';
import { factList, figureBlock, page, section } from './page.ts';
import { influenceField, interpolatedRaster, orderWarning } from './state-line.ts';
import { stateRaster } from './state-raster.ts';
import { statesPerTrial } from './states-per-trial.ts';
import { plainText } from './style.ts';
import { switchCurve } from './switch-curve.ts';
import { firstHeldOut } from './trial-time.ts';

function switchBlocks({ switchEvents }: StateAnalyses): string {
  if (switchEvents.length === 0) return '<p>The dataset has no task events.</p>';
  const tested = switchEvents
    .filter(({ test }) => test !== null)
    .map((one) => figureBlock(switchCurve(one), 360));
  const untested = switchEvents.flatMap(({ event, untestable }) =>
    untestable === null ? [] : [`<p><b>${plainText(event)}</b> was not tested. ${plainText(untestable)}</p>`],
  );
  return `<div class="pairs">${tested.join('\n')}</div>${untested.join('\n')}`;
}

function lineSection(dataset: Dataset, { model: { law }, posterior: { line } }: Fit, height: number): string {
  if (!line) return '';
  const trials = dataset.trialNumbers.length > 1 ? [firstHeldOut(dataset), null] : [0];
  const fields = trials
    .map((trial) => figureBlock(influenceField(dataset, law, line, trial), 360))
    .join('\n');
  const warning = orderWarning(law);
  return section(
    'The line of states',
    (warning ? `<p class="notice">${plainText(warning)}</p>` : '') +
      figureBlock(interpolatedRaster(dataset, law, line), height) +
      (trials.length > 1 ? `<div class="pairs">${fields}</div>` : fields),
  );
}

/** @param fittedTo the source that the model was fitted to, where it was only applied to this dataset */
export function fitReport(dataset: Dataset, fit: Fit, analyses: StateAnalyses, fittedTo?: string): string {
  const rasterHeight = Math.min(220 + 12 * dataset.trialNumbers.length, 640);
  return page(
    `${MODEL_LABELS[fit.spec.model]} fit of ${fittedTo === undefined ? '' : `${fittedTo}, applied to `}${dataset.name}`,
    dataset.simulated,
    [...new Set([...dataset.warnings, ...fit.warnings])],
    `<div class="columns">
${section('Dataset', factList(datasetFacts(dataset)))}
${section('Model', factList(modelFacts(fit, dataset.binSeconds)))}
${section('Scores', factList(scoreFacts(fit, dataset.binSeconds)))}
</div>
${section('States', figureBlock(stateRaster(dataset, fit.posterior.z), rasterHeight))}
${section('Switches around events', switchBlocks(analyses))}
${section('States over the session', figureBlock(statesPerTrial(analyses.stateCounts), 360))}
${section('Latents', figureBlock(trialLatents(dataset, fit.posterior, firstHeldOut(dataset)), 520))}
${lineSection(dataset, fit, rasterHeight)}
${fit.objective.length > 0 ? section('Convergence', figureBlock(objectiveTrace(fit.objective), 280)) : ''}`,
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
