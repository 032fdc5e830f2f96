// The store parses only some fields of what it is given.
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';

export const summary = {
  name: 'mouse "7"; DROP TABLE items',
  simulated: false,
  guesses: [],
  rates: Float64Array.of(1, NaN),
};

export const sourceAt = (path = 'data') => ({
  path,
  summary,
  choices: {},
  fingerprint: { content: { spikes: path }, stamps: [] },
});

export const dataset = (values = 6) => ({
  name: 'mouse',
  simulated: false,
  recipe: datasetRecipe.parse({ align: 'stimOn_times', window: [-0.5, 1] }),
  offsets: Int32Array.of(0, 2, 3),
  y: new Float64Array(values).map((_, index) => (index % 5 === 0 ? NaN : index / 3)),
});

const floats = (...names) => Object.fromEntries(names.map((name) => [name, Float64Array.of(1)]));

export const result = {
  fit: {
    spec: fitSpec.parse({ model: 'rslds', states: 4, emissions: 'gaussian' }),
    model: {
      K: 4,
      D: 2,
      M: 0,
      transitions: {
        kind: 'matrix',
        recurrent: true,
        ...floats('initial', 'recurrentWeights', 'recurrentBias', 'G'),
      },
      dynamics: floats('A', 'V', 'b', 'Q', 'mu0', 'Sigma0'),
      readouts: [
        {
          family: 'poisson',
          used: Uint8Array.of(1),
          channels: Int32Array.of(0),
          latents: Int32Array.of(0),
          ...floats('C', 'd', 'F'),
        },
      ],
    },
    heldOut: { logLikelihood: -30, bins: 4, perTrial: Float64Array.of(-30) },
    activeStates: 3,
    seconds: 1.5,
    warnings: [],
    posterior: {
      z: Int32Array.of(0, 2, 1),
      x: new Float64Array(0),
      xSd: new Float64Array(0),
      line: { interpolated: Float64Array.of(0, 1.5, 1) },
    },
  },
  analyses: { switchEvents: [] },
  version: '0.2.0',
};
