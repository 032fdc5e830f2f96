// The NASCAR table of Geadah, the International Brain Laboratory and Pillow (2024), as Switchyard measures it.
//   npm run bench -- nascar [TRACKS]
import { solve } from 'ml-matrix';
import { predictedMean } from '../../core/ssm/model.ts';
import { EXTENDED_DYNAMICS, simulateExtendedNascar, simulateNascar } from '../../core/simulate/nascar.ts';
import { RecurrentLogits, softmaxForm } from '../../core/ssm/transitions/transitions.ts';
import { softmaxInPlace } from '../../core/numerics/dense.ts';
import { matrixAt, range } from '../../core/numerics/matrices.ts';
import { accuracy, datasetOf, fit, matchStates } from '../unit/ssm/helpers.ts';
import { mean, spread, table } from './report.ts';

const tracks = range(Number(process.argv[2] ?? 10));
const TASKS = [
  ['Original, K = 4', simulateNascar, 4],
  ['Original, K = 8', simulateNascar, 8],
  ['Extended, B = 2, K = 8', (seed) => simulateExtendedNascar(seed, 2), 8],
  ['Extended, B = 3, K = 8', (seed) => simulateExtendedNascar(seed, 3), 8],
];
const MODELS = {
  SLDS: { model: 'slds' },
  rSLDS: { model: 'rslds' },
  'irSLDS, matrix': {},
  'irSLDS, path': { memory: 'path' },
};

/**
 * The mean squared error of the next step that a fit expects, at each true position on the track, in the true
 * latents' units. The fit's step is the mean over its law's choice of state, given the state before.
 */
function flowError({ model, posterior }, track) {
  const { D, K } = model;
  const T = posterior.z.length;
  const truth = matrixAt(track.x.data, T, 2);
  const found = matrixAt(posterior.x, T, D);
  const ones = new Array(T).fill(1);
  const toTrue = solve(found.clone().addColumn(ones), truth, true);
  const places = truth
    .clone()
    .addColumn(ones)
    .mmul(solve(truth.clone().addColumn(ones), found, true));
  const transitions = softmaxForm(model.transitions);
  const field = new RecurrentLogits(transitions);
  const [next, real] = [new Float64Array(D), new Float64Array(2)];
  return mean(
    range(T - 1).map((before) => {
      const place = Float64Array.from(places.getRow(before));
      field.advance(before + 1, posterior.z[before], place);
      softmaxInPlace(field.logits, 0, K);
      predictedMean(
        real,
        EXTENDED_DYNAMICS,
        track.z.data[before + 1],
        track.x.data.subarray(2 * before, 2 * before + 2),
      );
      const error = real.map((entry, i) => truth.get(before, i) - entry);
      field.logits.forEach((p, k) => {
        predictedMean(next, model.dynamics, k, place);
        const weight = transitions.softmaxShare * p + transitions.floor;
        for (const i of [0, 1])
          for (let j = 0; j < D; j++) error[i] += weight * (next[j] - place[j]) * toTrue.get(j, i);
      });
      return error[0] ** 2 + error[1] ** 2;
    }),
  );
}

/** Whether each chord has a state of its own, which covers most of it. */
function findsChords({ z }, truth) {
  const match = matchStates(z, truth);
  return [4, 5].every(
    (chord) =>
      mean([...z.filter((_, t) => truth[t] === chord)].map((k) => Number(match.get(k) === chord))) > 0.5,
  );
}

const row = table(
  `Mean ± standard deviation over ${tracks.length} tracks`,
  'Task',
  'Model',
  'Log likelihood of 200 held-out steps',
  'Flow error × 10⁴',
  'Active states',
  'Accuracy',
  'Held-out accuracy',
  'Tracks with both chords',
);
for (const [task, simulate, states] of TASKS) {
  for (const [name, spec] of Object.entries(MODELS)) {
    const results = [];
    for (const seed of tracks) {
      const track = simulate(seed);
      const result = await fit(
        datasetOf(track.y.data, [...track.lengths.data], track.y_test.data),
        { ...spec, states },
        { threads: undefined },
      );
      const { posterior, testPosterior } = result;
      results.push({
        score: result.heldOut.logLikelihood,
        flow: 1e4 * flowError(result, track),
        states: result.activeStates,
        accuracy: accuracy(posterior.z, track.z.data),
        heldOut: accuracy(testPosterior.z, track.z_test.data, matchStates(posterior.z, track.z.data)),
        chords: track.z.data.includes(4) && findsChords(posterior, track.z.data),
      });
    }
    const column = (key, digits) =>
      spread(
        results.map((result) => result[key]),
        digits,
      );
    const chords = simulate === simulateNascar ? '' : results.filter((result) => result.chords).length;
    row(
      task,
      name,
      column('score', 0),
      column('flow', 1),
      column('states', 1),
      column('accuracy', 2),
      column('heldOut', 2),
      chords,
    );
  }
}
