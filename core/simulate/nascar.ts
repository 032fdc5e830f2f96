// The synthetic NASCAR task of Linderman et al. (2017): a car laps an oval of two turns and two straights.
// The extended task alternates that track with one on which the car cuts each turn short, along a chord.
import { Matrix } from 'ml-matrix';
import { flatten } from '../numerics/matrices.ts';
import { seededRandom, type Random } from '../numerics/random.ts';
import { type Model, wholeReadout } from '../ssm/model.ts';
import { transitionRule, sampleLatents, type LatentPath, type StateRule } from '../ssm/sampling/sample.ts';
import { dynamicsOf, flowAbout, randomOrthonormal, rotation, type Flow, type NamedArrays } from './shapes.ts';
import { softmaxForm } from '../ssm/transitions/transitions.ts';
import { sampleObservations, sampleTrials } from '../ssm/sampling/trials.ts';

const CHANNELS = 10;
const STEPS = 1000;
const EXTENDED_STEPS = 3000;
const TEST_STEPS = 200;
const TURN_CENTRES = [2, -2];

function drift(...step: number[]): Flow {
  return { A: Matrix.eye(2), b: Matrix.columnVector(step) };
}

/** The right and left turns, both clockwise, then the top and bottom straights, then the two chords. */
const FLOWS = [
  flowAbout(rotation(-Math.PI / 24), [TURN_CENTRES[0], 0]),
  flowAbout(rotation(-Math.PI / 48), [TURN_CENTRES[1], 0]),
  drift(0.1, 0),
  drift(-0.25, 0),
  drift(0, -0.06),
  drift(0, 0.06),
];

/** Of all six states. */
export const EXTENDED_DYNAMICS = dynamicsOf(FLOWS, 1e-4, [0, 1], 1e-4);

export function nascarModel(random: Random): Model {
  return {
    K: 4,
    D: 2,
    M: 0,
    transitions: {
      kind: 'matrix',
      recurrent: true,
      initial: new Float64Array(4).fill(1 / 4),
      G: new Float64Array(16),
      recurrentWeights: Float64Array.of(100, 0, -100, 0, 0, 10, 0, -10),
      recurrentBias: Float64Array.of(-200, -200, 0, 0),
    },
    dynamics: dynamicsOf(FLOWS.slice(0, 4), 1e-4, [0, 1], 1e-4),
    readouts: [
      wholeReadout({
        family: 'gaussian',
        C: flatten(randomOrthonormal(CHANNELS, 2, random)),
        d: Float64Array.from({ length: CHANNELS }, random.normal),
        obsVar: new Float64Array(CHANNELS).fill(1e-2),
        used: new Uint8Array(CHANNELS).fill(1),
      }),
    ],
  };
}

/** An array source whose test set is the last 200 steps, with the true states and latents. */
function asSource({ y, z, x }: LatentPath & { y: Float64Array }): NamedArrays {
  const part = (suffix: string, from: number, steps: number): NamedArrays => ({
    [`y${suffix}`]: { data: y.slice(from * CHANNELS, (from + steps) * CHANNELS), shape: [steps, CHANNELS] },
    [`z${suffix}`]: { data: z.slice(from, from + steps), shape: [steps] },
    [`x${suffix}`]: { data: x.slice(from * 2, (from + steps) * 2), shape: [steps, 2] },
    [`lengths${suffix}`]: { data: Int32Array.of(steps), shape: [1] },
  });
  return { ...part('', 0, z.length - TEST_STEPS), ...part('_test', z.length - TEST_STEPS, TEST_STEPS) };
}

export function simulateNascar(seed: number): NamedArrays {
  const random = seededRandom(seed);
  return asSource(sampleTrials(nascarModel(random), [STEPS + TEST_STEPS], random));
}

/** The first block is on the original track. The test steps continue the last one. */
export function simulateExtendedNascar(seed: number, blocks = 2): NamedArrays {
  const random = seededRandom(seed);
  const model = nascarModel(random);
  const edges = Array.from(
    { length: blocks - 1 },
    (_, i) => ((i + 0.8 + 0.4 * random.uniform()) * EXTENDED_STEPS) / blocks,
  );
  const onTrack = transitionRule(softmaxForm(model.transitions), random);
  const rule: StateRule = (t, _, v) => {
    // The original law does not look at the state before.
    const k = onTrack(t, 0, v);
    const extended = edges.filter((edge) => edge <= t).length % 2 === 1;
    return extended && k < 2 && Math.abs(v[1]) < 0.7 * Math.hypot(v[0] - TURN_CENTRES[k], v[1]) ? 4 + k : k;
  };
  const path = sampleLatents(EXTENDED_DYNAMICS, rule, EXTENDED_STEPS + TEST_STEPS, random);
  return asSource({ ...path, y: sampleObservations(model, path.x, random) });
}
