// The synthetic NASCAR task of Linderman et al. (2017): a car laps an oval of two turns and two straights.
import { Matrix } from 'ml-matrix';
import { flatten } from '../numerics/matrices.ts';
import { seededRandom, type Random } from '../numerics/random.ts';
import type { Model } from './model.ts';
import { sampleTrials } from './sample.ts';
import { dynamicsOf, flowAbout, randomOrthonormal, rotation, type Flow, type NamedArrays } from './shapes.ts';

const CHANNELS = 10;
const STEPS = 1000;
const TEST_STEPS = 200;

function drift(...step: number[]): Flow {
  return { A: Matrix.eye(2), b: Matrix.columnVector(step) };
}

export function nascarModel(random: Random): Model {
  // Both turns are clockwise, so that they continue the straights.
  const flows = [
    flowAbout(rotation(-Math.PI / 24), [2, 0]),
    flowAbout(rotation(-Math.PI / 48), [-2, 0]),
    drift(0.1, 0),
    drift(-0.25, 0),
  ];
  return {
    K: 4,
    D: 2,
    law: {
      kind: 'matrix',
      recurrent: true,
      initial: new Float64Array(4).fill(1 / 4),
      G: new Float64Array(16),
      gain: Float64Array.of(100, 0, -100, 0, 0, 10, 0, -10),
      bias: Float64Array.of(-200, -200, 0, 0),
    },
    dynamics: dynamicsOf(flows, 1e-4, [0, 1], 1e-4),
    emissions: {
      C: flatten(randomOrthonormal(CHANNELS, 2, random)),
      d: Float64Array.from({ length: CHANNELS }, random.normal),
      obsVar: new Float64Array(CHANNELS).fill(1e-2),
      used: new Uint8Array(CHANNELS).fill(1),
    },
  };
}

/** An array source of 1,000 steps, with the next 200 as its test set, and the true states and latents. */
export function simulateNascar(seed: number): NamedArrays {
  const random = seededRandom(seed);
  const { y, z, x } = sampleTrials(nascarModel(random), [STEPS + TEST_STEPS], random);
  const part = (suffix: string, from: number, steps: number): NamedArrays => ({
    [`y${suffix}`]: { data: y.slice(from * CHANNELS, (from + steps) * CHANNELS), shape: [steps, CHANNELS] },
    [`z${suffix}`]: { data: z.slice(from, from + steps), shape: [steps] },
    [`x${suffix}`]: { data: x.slice(from * 2, (from + steps) * 2), shape: [steps, 2] },
    [`lengths${suffix}`]: { data: Int32Array.of(steps), shape: [1] },
  });
  return { ...part('', 0, STEPS), ...part('_test', STEPS, TEST_STEPS) };
}
