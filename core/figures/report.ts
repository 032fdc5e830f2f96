import type { StateAnalyses } from '../analysis/results.ts';
import type { Dataset } from '../data/dataset.ts';
import type { Fit } from '../inference/result.ts';
import { MODEL_LABELS } from '../inference/spec.ts';
import { datasetFacts, modelFacts, scoreFacts } from './fit-facts.ts';
import { objectiveTrace } from './objective-trace.ts';
import { factList, figureBlock, page, section } from './page.ts';
import { stateRaster } from './state-raster.ts';
import { statesPerTrial } from './states-per-trial.ts';
import { plainText } from './style.ts';
import { switchCurve } from './switch-curve.ts';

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

export function fitReport(dataset: Dataset, fit: Fit, analyses: StateAnalyses): string {
  const rasterHeight = Math.min(220 + 12 * dataset.trialNumbers.length, 640);
  return page(
    `${MODEL_LABELS[fit.spec.model]} fit of ${dataset.name}`,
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
${section('Convergence', figureBlock(objectiveTrace(fit.objective), 280))}`,
  );
}
