// The null for an event that repeats in a continuous recording.
import type { PlacedEvent } from '../../data/session/marks.ts';
import { addScaled, sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { orthonormalise, projectOut, splineColumns } from '../trend/splines.ts';
import { FIRST_STEP, LEAST_VARIANCE, type LagNull } from './event-lags.ts';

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

/** Writes the sum of the runs to `sums`, each rotated by its own number of lags. */
function addRotated(sums: Float64Array, runs: Float64Array[], shift: () => number): Float64Array {
  sums.fill(0);
  for (const run of runs) {
    const by = shift();
    addScaled(sums, 0, 1, run, by, run.length - by);
    addScaled(sums, run.length - by, 1, run, 0, by);
  }
  return sums;
}

/**
 * Rotates each run's switches within its surround, by a random number of bins of its own. That keeps the events'
 * bursts and rhythm, and the local rate of switching. A parabola over the surround is taken out of the observed sums
 * and of every draw, so that a wave which carries both the event and the switches is not called a peak.
 * Scores are for the lags up to `reach` either way.
 */
export function localShift(runs: Float64Array[], reach: number): LagNull {
  const { length } = runs[0];
  const lags = Float64Array.from(range(length));
  const parabola = orthonormalise([lags.map(() => 1), ...splineColumns(lags, 2, 0)]);
  const inReach = (values: Float64Array): Float64Array =>
    values.subarray((length - 1) / 2 - reach, (length + 1) / 2 + reach);

  const observed = addRotated(new Float64Array(length), runs, () => 0);
  const rest = projectOut(parabola, observed.slice());
  const mean = sum(observed) / length;
  // A dip in the parabola is not taken out, as that would make peaks of a rhythm. On a crest, counts vary more.
  const baseline = inReach(observed.map((total, l) => Math.max(total - rest[l], mean)));
  const deviation = (level: number): number => Math.sqrt(level + LEAST_VARIANCE);
  const sums = new Float64Array(length);
  return {
    baseline,
    scale: baseline.map(deviation),
    draw(random, scores) {
      addRotated(sums, runs, () => Math.floor(random.uniform() * length));
      const drawn = inReach(projectOut(parabola, sums));
      for (let l = 0; l < drawn.length; l++) scores[l] = drawn[l] / deviation(mean);
    },
  };
}
