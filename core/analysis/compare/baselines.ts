// Models with no latents, scored as a fit is: on the same channels and bins, having learned from the same ones.
import type { Series } from '../../data/dataset.ts';
import { describeChannels, maskFlatStretches } from '../../ssm/emissions/channels.ts';
import { allTrials, longestTrial, trialSpans } from '../../ssm/series.ts';
import type { FitSpec } from '../../ssm/spec.ts';
import { LOG_2PI, sum } from '../../numerics/dense.ts';
import { logFactorial } from '../../numerics/distributions.ts';

export interface Baseline {
  name: string;
  /** The log likelihood of each held-out trial, in nats. */
  perTrial: number[];
}

/** The moving averages to choose from reach this many bins either way. */
const REACHES = [0, 1, 2, 4, 8, 16, 32, Infinity];
/** A trial average is shrunk to its channel's mean as if by so many bins, or spikes, so that no rate is 0. */
const PRIOR = { bins: 1, spikes: 2 };
const FEWEST_TRIALS = 4;
/** Of a channel's variance, so that one which its average predicts exactly still has a density. */
const NOISE_FLOOR = 1e-6;

/** [channels, bins + 1] Running totals along the trial: of the deviations from each channel's mean, and their number. */
interface Totals {
  deviation: Float64Array;
  count: Float64Array;
}

function totalsOf(series: Series, mean: Float64Array, bins: number, half: number): Totals {
  const { y, channels, offsets } = series;
  const [deviation, count] = [0, 1].map(() => new Float64Array(channels * (bins + 1)));
  for (let trial = half; trial < offsets.length - 1; trial += 2) {
    for (let row = offsets[trial], bin = 1; row < offsets[trial + 1]; row++, bin++) {
      for (let n = 0; n < channels; n++) {
        const value = y[row * channels + n];
        if (Number.isNaN(value)) continue;
        deviation[n * (bins + 1) + bin] += value - mean[n];
        count[n * (bins + 1) + bin]++;
      }
    }
  }
  for (let at = 1; at < count.length; at++) {
    if (at % (bins + 1) === 0) continue;
    deviation[at] += deviation[at - 1];
    count[at] += count[at - 1];
  }
  return { deviation, count };
}

/**
 * Each channel's moving average over the training trials, [bins, channels], and the share of its variance that
 * this leaves. Its reach is that with which the odd and the even trials best predict each other.
 */
function smoothedAverage(
  training: Series,
  { mean, variance }: { mean: Float64Array; variance: Float64Array },
  bins: number,
  priorOf: (mean: number) => number,
): { means: Float64Array; left: Float64Array } {
  const [even, odd] = [0, 1].map((half) => totalsOf(training, mean, bins, half));
  const both = {
    deviation: even.deviation.map((total, at) => total + odd.deviation[at]),
    count: even.count.map((total, at) => total + odd.count[at]),
  };
  const means = new Float64Array(bins * mean.length);
  const left = mean.map((own, n) => {
    const [first, prior] = [n * (bins + 1), priorOf(own)];
    const average = ({ deviation, count }: Totals, bin: number, reach: number): number => {
      const from = first + Math.max(0, bin - reach);
      const to = first + Math.min(bins, bin + reach + 1);
      return (deviation[to] - deviation[from]) / (count[to] - count[from] + prior);
    };
    /** How far the average of some trials lowers the squared error of others. */
    const gain = (learned: Totals, { deviation, count }: Totals, reach: number): number => {
      let total = 0;
      for (let bin = 0, at = first; bin < bins; bin++, at++) {
        const guess = average(learned, bin, reach);
        total += guess * (2 * (deviation[at + 1] - deviation[at]) - guess * (count[at + 1] - count[at]));
      }
      return total;
    };
    const gains = REACHES.map((reach) => gain(even, odd, reach) + gain(odd, even, reach));
    const reach = REACHES[gains.lastIndexOf(Math.max(...gains))];
    for (let bin = 0; bin < bins; bin++) means[bin * mean.length + n] = own + average(both, bin, reach);
    return Math.max(NOISE_FLOOR, 1 - gain(both, both, reach) / (both.count[first + bins] * variance[n]));
  });
  return { means, left };
}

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
  const gaussian = family === 'gaussian';
  if (gaussian) maskFlatStretches(training);
  const channels = describeChannels(training);
  const { mean, variance, used } = channels;
  const constant = {
    name: gaussian ? 'Static Gaussian' : 'Constant rates',
    perTrial: score(heldOut, used, mean, gaussian ? variance : null),
  };
  if (training.offsets.length - 1 < FEWEST_TRIALS || sum(used) === 0) return [constant];
  const bins = Math.max(...[training, heldOut].map((series) => longestTrial(series, allTrials(series))));
  const { means, left } = smoothedAverage(training, channels, bins, (own) =>
    gaussian ? PRIOR.bins : PRIOR.spikes / own,
  );
  const noise = gaussian ? variance.map((whole, n) => whole * left[n]) : null;
  return [constant, { name: 'Trial average', perTrial: score(heldOut, used, means, noise) }];
}
