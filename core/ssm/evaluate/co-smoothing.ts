// Co-smoothing: infer a held-out trial's latents from three quarters of the units, and predict the rest.
import type { Series } from '../../data/dataset.ts';
import type { PoissonEmissions } from '../model.ts';
import { withWorkspace } from '../../numerics/kernels.ts';
import { CausalFilter } from '../messages/switching-filter.ts';
import type { Channels } from '../emissions/channels.ts';
import { EStep } from '../fit/e-step.ts';
import { infer, type LabelRequest } from './label.ts';
import { PoissonTerm } from '../emissions/poisson.ts';
import type { HeldOutScore } from '../result.ts';
import { allTrials, longestTrial, trialOf, trialSpans } from '../series.ts';

/** Widths, in bins, of the Gaussians that a trial average may be smoothed with. */
const SMOOTHING = [0.5, 1, 2, 4, 8, 16];
/** A trial average is shrunk to the unit's mean as if by this many spikes, so that no rate is 0. */
const PRIOR_SPIKES = 2;

/** Every fourth of the units in use. */
function unitsToPredict(used: Uint8Array): Uint8Array {
  let rank = 0;
  return used.map((inUse) => Number(inUse && ++rank % 4 === 0));
}

/** [bins, N] The expected counts of the units to predict, and 0 for the others. */
export function predictUnits({ series, chunk, model }: LabelRequest): Float64Array {
  const emissions = model.emissions as PoissonEmissions;
  const hidden = unitsToPredict(emissions.used);
  const blind = {
    ...model,
    emissions: { ...emissions, used: emissions.used.map((inUse, n) => inUse - hidden[n]) },
  };
  return withWorkspace(() => {
    const step = new EStep(blind, series, chunk);
    const filter = new CausalFilter(blind);
    const predictor = new PoissonTerm(
      { ...emissions, used: hidden },
      step.layout,
      longestTrial(series, chunk),
    );
    const { offsets, channels: N } = series;
    const rates = new Float64Array((offsets[chunk.to] - offsets[chunk.from]) * N);
    for (let trial = chunk.from; trial < chunk.to; trial++) {
      step.load(trial);
      predictor.load(trialOf(series, trial).y);
      predictor.expect(infer(step, filter).latents.moments);
      rates.set(predictor.rates.subarray(0, step.T * N), (offsets[trial] - offsets[chunk.from]) * N);
    }
    return rates;
  });
}

/** Calls `visit` for each count of unit n that is not missing, with its bin in the trial and in the series. */
function eachCount(
  series: Series,
  n: number,
  visit: (count: number, bin: number, row: number) => void,
): void {
  for (const { from, to } of trialSpans(series)) {
    for (let row = from; row < to; row++) {
      const count = series.y[row * series.channels + n];
      if (count >= 0) visit(count, row - from, row);
    }
  }
}

/** One unit's mean count by bin of the training trials, at each width of smoothing. */
function trialAverages(training: Series, n: number, mean: number, bins: number): Float64Array[] {
  const [spikes, trials] = [new Float64Array(bins), new Float64Array(bins)];
  eachCount(training, n, (count, bin) => {
    if (bin >= bins) return;
    spikes[bin] += count;
    trials[bin]++;
  });
  return SMOOTHING.map((width) =>
    spikes.map((_, bin) => {
      let [total, weight] = [PRIOR_SPIKES, PRIOR_SPIKES / mean];
      for (let near = Math.max(0, bin - 4 * width); near < Math.min(bins, bin + 4 * width + 1); near++) {
        const kernel = Math.exp(-0.5 * ((near - bin) / width) ** 2);
        total += kernel * spikes[near];
        weight += kernel * trials[near];
      }
      return total / weight;
    }),
  );
}

/**
 * The trial average gets whichever smoothing scores best on the held-out trials themselves, which flatters it.
 * @param rates [bins, N] from `predictUnits` on `heldOut`
 */
export function scoreCoSmoothing(
  heldOut: Series,
  rates: Float64Array,
  training: Series,
  { mean, used }: Channels,
): HeldOutScore['coSmoothing'] {
  const aligned = training.offsets.length > 2;
  const longest = longestTrial(heldOut, allTrials(heldOut));
  const byAverage = SMOOTHING.map(() => 0);
  let [byModel, spikes] = [0, 0];
  unitsToPredict(used).forEach((hidden, n) => {
    if (!hidden) return;
    const gain = (count: number, rate: number): number =>
      (count && count * Math.log(rate / mean[n])) - rate + mean[n];
    const averages = aligned ? trialAverages(training, n, mean[n], longest) : [];
    eachCount(heldOut, n, (count, bin, row) => {
      spikes += count;
      byModel += gain(count, rates[row * heldOut.channels + n]);
      averages.forEach((average, width) => (byAverage[width] += gain(count, average[bin])));
    });
  });
  if (spikes === 0) return null;
  const bits = (nats: number): number => nats / Math.LN2 / spikes;
  return {
    bitsPerSpike: bits(byModel),
    trialAverageBitsPerSpike: aligned ? bits(Math.max(...byAverage)) : null,
  };
}
