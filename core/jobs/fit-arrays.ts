// A fit as named arrays: what fit.npz and fit.mat hold. Indices count from 0.
import type { Dataset, DatasetEvent } from '../data/dataset.ts';
import { EVENT_PREFIX } from '../formats/arrays.ts';
import { uniformCells } from '../formats/export/table.ts';
import { scalar, vector, type WritableArray } from '../formats/npy.ts';
import type { Fit } from '../inference/result.ts';

/** An event's exact place in bins, also where that is outside its trial. */
export const POSITION_PREFIX = 'position_';

/** [trials] The bin that holds the event, or NaN where its trial does not. */
export function binIndices({ bins }: DatasetEvent, offsets: Int32Array): Float64Array {
  return bins.map((bin, trial) =>
    bin >= 0 && bin < offsets[trial + 1] - offsets[trial] ? Math.floor(bin) : NaN,
  );
}

const lengthsOf = (offsets: Int32Array): Int32Array =>
  offsets.slice(1).map((end, trial) => end - offsets[trial]);

export function fitArrays(
  dataset: Dataset,
  { model, posterior, testPosterior, spec }: Fit,
): Record<string, WritableArray> {
  const { K, D, dynamics, emissions } = model;
  const { offsets, channels, population } = dataset;
  const bins = posterior.z.length;
  const lengths = lengthsOf(offsets);
  const arrays: Record<string, WritableArray> = {
    z: vector(posterior.z),
    x: { data: posterior.x, shape: [bins, D] },
    state_probability: { data: posterior.stateProbability, shape: [bins, K] },
    switch_probability: vector(posterior.switchProbability),
    lengths: vector(lengths),
    held_out: vector(Uint8Array.from(dataset.trainingBins, (count) => Number(count === 0))),
    training_bins: vector(dataset.trainingBins),
    trial_numbers: vector(dataset.trialNumbers),
    seed: scalar(spec.seed),
    A: { data: dynamics.A, shape: [K, D, D] },
    b: { data: dynamics.b, shape: [K, D] },
    Q: { data: dynamics.Q, shape: [K, D, D] },
    mu0: vector(dynamics.mu0),
    Sigma0: { data: dynamics.Sigma0, shape: [D, D] },
    C: { data: emissions.C, shape: [emissions.d.length, D] },
    d: vector(emissions.d),
  };
  if (emissions.family === 'gaussian') arrays.obs_var = vector(emissions.obsVar);
  if (dataset.binSeconds !== null) arrays.bin_seconds = scalar(dataset.binSeconds);
  if (dataset.alignedTo !== null) arrays.aligned_to = scalar(dataset.alignedTo);
  for (const event of dataset.events) {
    arrays[EVENT_PREFIX + event.name] = vector(binIndices(event, offsets));
    arrays[POSITION_PREFIX + event.name] = vector(event.bins);
  }
  for (const { name, values } of dataset.conditions)
    arrays[`condition_${name}`] = vector(uniformCells(values));
  if (dataset.sessionTimes) arrays.session_times = vector(dataset.sessionTimes);
  if (dataset.inputs) {
    arrays.u = { data: dataset.inputs.values, shape: [bins, dataset.inputs.names.length] };
    arrays.input_names = vector(dataset.inputs.names);
  }
  if (dataset.test && testPosterior) {
    arrays.z_test = vector(testPosterior.z);
    arrays.x_test = { data: testPosterior.x, shape: [testPosterior.z.length, D] };
  }
  if (population) {
    const { units, projection } = population;
    arrays.start_seconds = scalar(dataset.startSeconds);
    arrays.y = { data: dataset.y, shape: [bins, channels] };
    arrays.unit_ids = vector(units.map(({ id }) => id));
    arrays.unit_probes = vector(units.map(({ probe }) => probe ?? ''));
    arrays.unit_areas = vector(units.map(({ area }) => area ?? ''));
    arrays.pca_means = vector(projection.means);
    arrays.pca_loadings = { data: projection.loadings, shape: [units.length, channels] };
  }
  return arrays;
}
