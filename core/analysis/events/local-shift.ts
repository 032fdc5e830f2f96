// The null for an event that repeats in a continuous recording.
import type { PlacedEvent } from '../../data/session/marks.ts';
import { FIRST_STEP, type LagNull } from './event-lags.ts';

/** Switches are shifted within this many reaches of an event, either way, and within at least so many bins. */
const [REACHES, LEAST_SURROUND] = [3, 8];
/** Longer runs keep more of what ties neighbouring occurrences together, and this many still tell a peak from chance. */
const MOST_RUNS = 12;

/** How many bins, either way from an event, the null looks at. */
export const surroundOf = (reach: number): number => Math.max(REACHES * reach, LEAST_SURROUND);

export interface Correlograms {
  /** The occurrences that have their whole surround inside their trial. */
  count: number;
  /** For each run of neighbouring occurrences, [2 × surround + 1] the switches at each lag, summed over them. */
  runs: Float64Array[];
}

/**
 * Neighbouring occurrences are not independent, so they make one run. Once it has its share of them, a run ends at a
 * gap as long as a surround, or where it has lasted for four.
 * @param switches [bins] the probability of a switch at the start of each bin
 */
export function correlograms(
  offsets: Int32Array,
  { bins }: PlacedEvent,
  switches: Float64Array,
  surround: number,
): Correlograms {
  const found: Correlograms = { count: 0, runs: [] };
  let [trial, first, last, members] = [0, -Infinity, -Infinity, Infinity];
  for (const place of bins) {
    while (place >= offsets[trial + 1]) trial++;
    const edge = Math.round(place);
    if (!(edge - surround >= offsets[trial] + FIRST_STEP && edge + surround < offsets[trial + 1])) continue;
    if (members >= bins.length / MOST_RUNS && (edge - last > surround || edge - first > 4 * surround)) {
      found.runs.push(new Float64Array(2 * surround + 1));
      [first, members] = [edge, 0];
    }
    const run = found.runs[found.runs.length - 1];
    for (let l = 0; l < run.length; l++) run[l] += switches[edge - surround + l];
    last = edge;
    members++;
    found.count++;
  }
  return found;
}

/**
 * Rotates each run's switches within its surround, by a random number of bins of its own. That keeps the events'
 * bursts and rhythm, and the local rate of switching. Scores are plain sums, for the lags up to `reach` either way.
 */
export function localShift(runs: Float64Array[], reach: number): LagNull {
  const lags = 2 * reach + 1;
  return {
    baseline: new Float64Array(lags),
    scale: new Float64Array(lags).fill(1),
    draw(random, scores) {
      scores.fill(0);
      for (const run of runs) {
        const shift = Math.floor(random.uniform() * run.length);
        const unwrapped = Math.min(lags, run.length - shift);
        for (let l = 0; l < unwrapped; l++) scores[l] += run[shift + l];
        for (let l = unwrapped; l < lags; l++) scores[l] += run[l - unwrapped];
      }
    },
  };
}
