// What `analyse` reads: a fit.npz, or the states that other software found.
import type { Timeline } from '../../data/dataset.ts';
import { invalid, readTimeline, readVector, requireArray } from '../../io/layouts/arrays.ts';
import type { Npz } from '../../io/containers/npz.ts';
import type { Verdict } from '../../ssm/verdict/evidence.ts';
import { readVerdict } from '../evidence-form.ts';
import { SavedArrays } from '../saved-arrays.ts';
import { binIndices, POSITION_PREFIX } from './fit-arrays.ts';
import { readMarkArrays } from './fit-marks.ts';

export interface StatesFile {
  timeline: Timeline;
  states: { z: Int32Array; switchProbability?: Float64Array };
  seed: number;
  /** Only a fit.npz has one. */
  verdict?: Verdict;
  warnings: string[];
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
    timeline: { ...timeline, ...readMarkArrays(npz, timeline) },
    states: { z, switchProbability },
    seed: optional('seed', 1, 'a seed')?.[0] ?? 0,
    verdict: npz.names.includes('spec') ? readVerdict(new SavedArrays(npz)) : undefined,
    warnings,
  };
}
