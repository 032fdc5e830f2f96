import { type ForecastSpec, forecastSpec } from '../../../core/operations/specs.ts';
import type { LightDataset } from '../../../core/store/records.ts';

/** Unless the user says otherwise, half of the trial is known, or all that was learned of it. */
export function forecastOf(
  { offsets, trainingBins, trialNumbers }: LightDataset,
  trial: number,
  { after, steps }: Pick<ForecastSpec, 'after' | 'steps'> = { after: null, steps: null },
): ForecastSpec {
  const [bins, learned] = [offsets[trial + 1] - offsets[trial], trainingBins[trial]];
  return {
    ...forecastSpec.parse({}),
    trial: trialNumbers[trial] + 1,
    after: after ?? (learned > 0 && learned < bins ? learned : Math.ceil(bins / 2)),
    steps,
  };
}
