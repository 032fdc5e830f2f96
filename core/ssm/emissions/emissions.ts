// The one place that tells the emission families apart.
import type { Channels } from './channels.ts';
import { EmissionTerm } from './emission-term.ts';
import { GaussianTerm, maximiseGaussian } from './gaussian.ts';
import type { Layout } from '../messages/moments.ts';
import { improvePoisson, poissonLogPrior, PoissonTerm } from './poisson.ts';
import type { Prior } from '../priors.ts';
import type { Observed } from '../series.ts';
import type { Emissions } from './families.ts';

export function emissionTerm(
  emissions: Emissions,
  series: Observed,
  layout: Layout,
  maxBins: number,
): EmissionTerm {
  if (series.holdsEvidence) return new EmissionTerm(layout, maxBins);
  return emissions.family === 'poisson'
    ? new PoissonTerm(emissions, layout, maxBins)
    : new GaussianTerm(emissions, layout, maxBins);
}

export function emissionsLogPrior(emissions: Emissions, prior: Prior): number {
  return emissions.family === 'poisson' ? poissonLogPrior(emissions, prior) : 0;
}

/** @param length the share of a Newton step to take, where there is no closed form */
export function improveEmissions(
  emissions: Emissions,
  sums: Float64Array,
  prior: Prior,
  layout: Layout,
  length: number,
): Emissions {
  if (sums.length === 0) return emissions;
  return emissions.family === 'poisson'
    ? improvePoisson(emissions, sums, prior, layout, length)
    : maximiseGaussian(emissions, sums, prior, layout);
}

/** Each channel at its mean, whatever x is. */
export function meanEmissions(
  family: Emissions['family'],
  { mean, variance, used }: Channels,
  D: number,
): Emissions {
  const C = new Float64Array(mean.length * D);
  return family === 'poisson'
    ? { family, C, used, d: mean.map((count) => Math.log(Math.max(count, 1e-12))) }
    : { family, C, used, d: mean, obsVar: variance };
}
