import type { PriorSample } from '../../analysis/dynamics/prior.ts';
import type { Figure } from '../plot/figure.ts';
import { stateRaster } from './state-raster.ts';
import { counted, rounded } from '../wording.ts';

export function priorRaster({ law, timeline, z }: PriorSample): Figure {
  const { alpha, beta, kappa, sigma, lambda } = law;
  const scalars = Object.entries({ α: alpha, 'γ Δt': beta, κ: kappa, σ: sigma, λ: lambda });
  const raster = stateRaster(timeline, z);
  return {
    ...raster,
    caption:
      `${counted(timeline.trialNumbers.length, 'sequence')} from the prior with path memory, and no data: ` +
      `${scalars.map(([name, value]) => `${name} = ${rounded(value)}`).join(', ')}. The mean stay is ${rounded(z.length / raster.table.rows.length)} bins, with stays cut by a sequence’s ends.`,
  };
}
