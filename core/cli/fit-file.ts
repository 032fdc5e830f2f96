// fit.npz: written by `fit`, and read by `analyse`, which also takes the states that other software found.
import type { Dataset, DatasetEvent, Timeline } from '../data/dataset.ts';
import { EVENT_PREFIX, invalid, readTimeline, readVector, requireArray } from '../formats/arrays.ts';
import { scalar, vector, type WritableArray } from '../formats/npy.ts';
import type { Npz } from '../formats/npz.ts';
import type { Fit } from '../inference/result.ts';

/** An event's exact place in bins, also where that is outside its trial. */
const POSITION_PREFIX = 'position_';

export interface StatesFile {
  timeline: Timeline;
  states: { z: Int32Array; switchProbability?: Float64Array };
  seed: number;
  warnings: string[];
}

/** [trials] The bin that holds the event, or NaN where its trial does not. */
function binIndices({ bins }: DatasetEvent, offsets: Int32Array): Float64Array {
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
    C: { data: emissions.C, shape: [channels, D] },
    d: vector(emissions.d),
    obs_var: vector(emissions.obsVar),
  };
  if (dataset.binSeconds !== null) arrays.bin_seconds = scalar(dataset.binSeconds);
  if (dataset.alignedTo !== null) arrays.aligned_to = scalar(dataset.alignedTo);
  for (const event of dataset.events) {
    arrays[EVENT_PREFIX + event.name] = vector(binIndices(event, offsets));
    arrays[POSITION_PREFIX + event.name] = vector(event.bins);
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

export function readStates(npz: Npz): StatesFile {
  requireArray(npz, 'z', "each bin's state");
  const labels = readVector(npz, 'z');
  const bad = labels.find((label) => !Number.isInteger(label) || label < 0);
  if (bad !== undefined)
    throw invalid(npz, 'z', `holds ${bad}. Each bin's state must be a whole number, 0 or more.`);
  if (labels.length === 0) throw invalid(npz, 'z', 'is empty. Save one state for each bin.');
  // Only whether two bins share a state matters, so the labels are numbered anew from 0.
  const numbers = new Map([...new Set(labels)].sort((a, b) => a - b).map((label, index) => [label, index]));
  const z = Int32Array.from(labels, (label) => numbers.get(label) ?? 0);

  const warnings: string[] = [];
  const timeline = readTimeline(npz, 'z', z.length, warnings);
  const optional = (name: string, ...rows: [number, string]): Float64Array | undefined =>
    npz.names.includes(name) ? readVector(npz, name, rows) : undefined;
  const perTrial = (name: string): Float64Array | undefined =>
    optional(name, timeline.offsets.length - 1, 'one for each trial');
  timeline.trialNumbers = Int32Array.from(perTrial('trial_numbers') ?? timeline.trialNumbers);
  timeline.events = timeline.events.map((event) => {
    const exact = { name: event.name, bins: perTrial(POSITION_PREFIX + event.name) ?? event.bins };
    // An event that was edited after the fit no longer goes with its exact places.
    return binIndices(exact, timeline.offsets).every((bin, trial) => Object.is(bin, event.bins[trial]))
      ? exact
      : event;
  });
  if (npz.names.includes('aligned_to')) timeline.alignedTo = String(npz.read('aligned_to').data[0]);
  timeline.startSeconds = optional('start_seconds', 1, 'a time')?.[0] ?? 0;
  const switchProbability = optional('switch_probability', z.length, 'one for each bin');
  if (switchProbability?.some((value) => !(value > -1e-6 && value < 1 + 1e-6))) {
    throw invalid(npz, 'switch_probability', 'holds values outside 0 to 1. Mend it, or leave it out.');
  }
  return {
    timeline,
    states: { z, switchProbability },
    seed: optional('seed', 1, 'a seed')?.[0] ?? 0,
    warnings,
  };
}
