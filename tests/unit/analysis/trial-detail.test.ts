import { expect, test } from 'vitest';
import { principalComponents } from '../../../core/analysis/dynamics/components.ts';
import { observed, trialAlone } from '../../../core/analysis/trials/trial-detail.ts';
import { timelineOf } from './scenarios.ts';

const dataset = {
  ...timelineOf([2, 2]),
  channels: 1,
  y: new Float64Array(4),
  trainingBins: Int32Array.of(2, 2),
};

test('an entry that stands for many spikes counts as them all', () => {
  const spikes = {
    offsets: Int32Array.of(0, 3),
    bins: Int32Array.of(1, 2, 3),
    phases: new Uint8Array(3),
    counts: Float64Array.of(5, 70, 900),
  };
  const { y, population } = trialAlone({ ...dataset, population: { spikes } }, 1);
  expect([...observed({ y, z: new Int32Array(2), spikes: population.spikes }, [0])]).toEqual([70, 900]);
});

test('components learn nothing from withheld bins, and still score them', () => {
  const y = Float64Array.of(-1, 0, 0, 0, 1, 0, 5, 50);
  const { scores, varianceExplained } = principalComponents({
    ...dataset,
    channels: 2,
    y,
    withheld: Int32Array.of(3),
  });
  expect([...scores, ...varianceExplained].map((value) => +value.toFixed(9) + 0)).toEqual([-1, 0, 1, 5, 1]);
});
