// Models with no latents, scored as a fit is: on the same channels and bins, having learned from the same ones.
import { smoothedAverage } from '../../data/averages/smoothed-average.ts';
import type { Series } from '../../data/dataset.ts';
import { describeChannels, maskFlatStretches } from '../../ssm/emissions/channels.ts';
import { allTrials, longestTrial, trialSpans } from '../../ssm/series.ts';
import type { FitSpec } from '../../ssm/spec.ts';
import { LOG_2PI, sum } from '../../numerics/dense.ts';
import { logFactorial } from '../../numerics/distributions.ts';
import { EMISSION_FAMILIES } from '../../ssm/emissions/families.ts';

export interface Baseline {
  name: string;
  /** The log likelihood of each held-out trial, in nats. */
  perTrial: number[];
}

const FEWEST_TRIALS = 4;

/**
 * @param means [bins, channels], or [channels] for the same in every bin
 * @param variances [channels]; null for counts
 */
function score(
  heldOut: Series,
  used: Uint8Array,
  means: Float64Array,
  variances: Float64Array | null,
): number[] {
  const { y, channels } = heldOut;
  const stride = means.length === channels ? 0 : channels;
  const logs = variances ? variances.map((variance) => LOG_2PI + Math.log(variance)) : means.map(Math.log);
  return trialSpans(heldOut).map(({ from, to }) => {
    let total = 0;
    for (let row = from; row < to; row++) {
      for (let n = 0, at = (row - from) * stride; n < channels; n++, at++) {
        const value = y[row * channels + n];
        if (!used[n] || Number.isNaN(value)) continue;
        total += variances
          ? -0.5 * (logs[n] + (value - means[at]) ** 2 / variances[n])
          : value * logs[at] - means[at] - logFactorial(value);
      }
    }
    return total;
  });
}

/**
 * Independent channels, with a constant mean and with the trial average as their mean.
 * @param training a copy, in which flat stretches get marked as missing
 */
export function scoreBaselines(training: Series, heldOut: Series, family: FitSpec['emissions']): Baseline[] {
  const gaussian = !EMISSION_FAMILIES[family].counts;
  if (gaussian) maskFlatStretches(training);
  const channels = describeChannels(training);
  const { mean, variance, used } = channels;
  const constant = {
    name: gaussian ? 'Static Gaussian' : 'Constant rates',
    perTrial: score(heldOut, used, mean, gaussian ? variance : null),
  };
  if (training.offsets.length - 1 < FEWEST_TRIALS || sum(used) === 0) return [constant];
  const bins = Math.max(...[training, heldOut].map((series) => longestTrial(series, allTrials(series))));
  const { means, left } = smoothedAverage(training, channels, bins, !gaussian);
  const noise = gaussian ? variance.map((whole, n) => whole * left[n]) : null;
  return [constant, { name: 'Trial average', perTrial: score(heldOut, used, means, noise) }];
}
