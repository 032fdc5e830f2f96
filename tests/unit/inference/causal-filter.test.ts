import { describe, expect, it } from 'vitest';
import { label } from '../../../core/inference/label.ts';
import { sampleTrials } from '../../../core/models/sample.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { denseLogLikelihood, offsetsOf, randomModel } from './helpers.ts';

function logPredictive(model, y) {
  const channels = model.emissions.d.length;
  const series = { y, channels, offsets: offsetsOf([y.length / channels]) };
  return label({ series, chunk: { from: 0, to: 1 }, model }).logPredictive;
}

const total = (values) => values.reduce((a, b) => a + b);

describe('the causal filter', () => {
  it('gives an LDS its exact likelihood, with and without gaps', () => {
    const model = randomModel({ K: 1, D: 3, N: 4 });
    const { y, z } = sampleTrials(model, [20], seededRandom(1));
    expect(total(logPredictive(model, y))).toBeCloseTo(denseLogLikelihood(model, y, z), 9);
    y.fill(NaN, 10, 30);
    expect(total(logPredictive(model, y))).toBeCloseTo(denseLogLikelihood(model, y, z), 9);
  });

  it.each(['slds', 'rslds', 'irslds'])('gives an %s a density that integrates to 1', (law) => {
    const model = randomModel({ K: 3, D: 1, N: 1, law });
    const { y } = sampleTrials(model, [6], seededRandom(1));
    let mass = 0;
    for (let value = -15; value < 15; value += 0.1)
      mass += 0.1 * Math.exp(logPredictive(model, y.with(5, value))[5]);
    expect(mass).toBeCloseTo(1, 8);
  });

  it('does not look ahead', () => {
    const model = randomModel({ K: 3, D: 2, N: 3, law: 'irslds' });
    const { y } = sampleTrials(model, [10], seededRandom(1));
    expect(logPredictive(model, y.slice().fill(7, 18)).subarray(0, 6)).toEqual(
      logPredictive(model, y).subarray(0, 6),
    );
  });
});
