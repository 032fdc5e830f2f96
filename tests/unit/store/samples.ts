// The store reads only a few fields of what it is given.
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';

export const summary = {
  name: 'mouse "7"; DROP TABLE items',
  simulated: false,
  rates: Float64Array.of(1, NaN),
};

export const dataset = (values = 6) => ({
  name: 'mouse',
  simulated: false,
  recipe: datasetRecipe.parse({ align: 'stimOn_times', window: [-0.5, 1] }),
  offsets: Int32Array.of(0, 2, 3),
  y: new Float64Array(values).map((_, index) => (index % 5 === 0 ? NaN : index / 3)),
});

export const result = {
  fit: {
    spec: { model: 'rslds', states: 4 },
    model: { D: 2 },
    heldOut: { logLikelihood: -30, bins: 4 },
    activeStates: 3,
    seconds: 1.5,
    posterior: {
      z: Int32Array.of(0, 2, 1),
      x: new Float64Array(0),
      xSd: new Float64Array(0),
      line: { interpolated: Float64Array.of(0, 1.5, 1) },
    },
  },
  analyses: { switchEvents: [] },
};
