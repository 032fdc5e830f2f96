// A fit's summary.json.
import { summariseAnalyses } from '../../analysis/analyse.ts';
import { splitOf } from '../../data/splits/split.ts';
import { EMISSION_FAMILIES } from '../../ssm/emissions/families.ts';
import type { DiffusionTransitions } from '../../ssm/transitions/diffusion.ts';
import { diffusionOf } from '../../ssm/transitions/transitions.ts';
import { orderWarning } from '../../views/states/state-line.ts';
import { warningsOfFit } from '../derived.ts';
import { shareableChoices } from '../paths.ts';
import type { FitResults } from '../records.ts';
import { scoreResults } from '../store.ts';

function scalarsOf(law: DiffusionTransitions | null, binSeconds: number | null): object | null {
  if (!law) return null;
  const { alpha, beta, kappa, lambda, sigma, memory } = law;
  const flags = { alpha: 'alpha', beta: 'gamma', kappa: 'kappa', lambda: 'decay' };
  return {
    alpha,
    beta,
    gamma: beta / (binSeconds ?? 1),
    kappa,
    decay: lambda,
    sigma: memory === 'path' ? sigma : null,
    fixed: law.fixed.map((name) => flags[name]),
    orderMatters: law.recurrentBias.length > 1 && orderWarning(law) === null,
  };
}

export function fitSummary(results: FitResults): object {
  const { dataset, fit, analyses, origin, version } = results;
  const { heldOut } = fit;
  const { population } = dataset;
  return {
    source: dataset.name,
    fittedTo: origin?.source,
    simulated: dataset.simulated,
    spec: fit.spec,
    version,
    choices: shareableChoices(dataset.choices),
    recipe: dataset.recipe,
    fold: origin ? undefined : splitOf(dataset).fold,
    trials: dataset.offsets.length - 1,
    bins: fit.posterior.z.length,
    units: population && population.units.length,
    channels: dataset.channels,
    inputs: dataset.inputs?.names ?? [],
    varianceExplained:
      population && population.projection.varianceExplained.reduce((sum, share) => sum + share),
    states: fit.model.K,
    latents: fit.model.D,
    scalars: scalarsOf(diffusionOf(fit.model.transitions), dataset.binSeconds),
    activeStates: fit.activeStates,
    medianDwellBins: fit.medianDwellBins,
    seconds: fit.seconds,
    ...(!origin && {
      converged: fit.converged,
      secondsPerIteration: fit.secondsPerIteration,
      objective: fit.objective,
    }),
    heldOut: heldOut && {
      logLikelihood: heldOut.logLikelihood,
      bins: heldOut.bins,
      of: EMISSION_FAMILIES[fit.spec.emissions].counts ? 'probability of counts' : 'density of channels',
      ...heldOut.coSmoothing,
      perTrial: Array.from(heldOut.perTrial),
      data: scoreResults(results)?.heldOut,
    },
    ...summariseAnalyses(analyses),
    notes: dataset.notes,
    warnings: warningsOfFit(results),
  };
}
