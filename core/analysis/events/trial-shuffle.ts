import { sum } from '../../numerics/dense.ts';
import { shuffle } from '../../numerics/random.ts';
import { FIRST_STEP, LEAST_VARIANCE, lagCount, sumByLag } from './event-lags.ts';
import type { LagNull, LagRange, Occurrence } from './event-lags.ts';

/** Events are dealt among this many neighbouring trials or so, which keeps slow drift over the session in the null. */
const NEIGHBOURS = 20;

/** An event is all but fixed if this share of trials have it within a bin of their neighbours' median. */
const FIXED_SHARE = 0.8;

/** Views that cut a list into runs of neighbours. */
function neighbourhoods(list: Int32Array): Int32Array[] {
  const count = Math.max(1, Math.round(list.length / NEIGHBOURS));
  const bound = (index: number): number => Math.round((index * list.length) / count);
  return Array.from({ length: count }, (_, index) => list.subarray(bound(index), bound(index + 1)));
}

const edgesOf = (occurrences: Occurrence[]): Int32Array => Int32Array.from(occurrences, ({ edge }) => edge);

/** Whether dealing the event to other trials would move it. If not, that null has no power. */
export function moves(occurrences: Occurrence[]): boolean {
  let fixed = 0;
  for (const edges of neighbourhoods(edgesOf(occurrences))) {
    const median = edges.sort()[edges.length >> 1];
    fixed += edges.filter((edge) => Math.abs(edge - median) <= 1).length;
  }
  return fixed < FIXED_SHARE * occurrences.length;
}

/**
 * Takes from each trial the mean time course of switching, scaled to the trial's own rate. What is left
 * owes nothing to the window or to how much a trial switches, so it can be compared across trials.
 */
function residualSwitches(occurrences: Occurrence[]): { residuals: Float64Array[]; variance: Float64Array } {
  const longest = occurrences.reduce((most, { switches }) => Math.max(most, switches.length), 0);
  const meanByBin = (rows: Float64Array[], value: (switches: number) => number): Float64Array => {
    const sums = new Float64Array(longest);
    const trials = new Int32Array(longest);
    for (const row of rows) {
      for (let t = FIRST_STEP; t < row.length; t++) {
        sums[t] += value(row[t]);
        trials[t]++;
      }
    }
    return sums.map((total, t) => total / Math.max(trials[t], 1));
  };

  const residuals = occurrences.map(({ switches }) => switches.slice());
  const course = meanByBin(residuals, (value) => value);
  for (const row of residuals) {
    let own = 0;
    let usual = LEAST_VARIANCE;
    for (let t = FIRST_STEP; t < row.length; t++) {
      own += row[t];
      usual += course[t];
    }
    for (let t = FIRST_STEP; t < row.length; t++) row[t] -= (course[t] * own) / usual;
  }

  // The floor stops one stray switch, in a bin that hardly has any, from deciding the maximum.
  const variance = meanByBin(residuals, (value) => value * value);
  const floor = sum(variance) / longest / 4 + LEAST_VARIANCE;
  return { residuals, variance: variance.map((value) => Math.max(value, floor)) };
}

/** The null for an event that moves: each trial gets the event time of a trial near it. */
export function trialShuffle(occurrences: Occurrence[], range: LagRange): LagNull {
  const { residuals, variance } = residualSwitches(occurrences);
  const edges = edgesOf(occurrences);
  const groups = neighbourhoods(edges);
  const lags = lagCount(range);
  const variances = new Float64Array(lags);

  return {
    baseline: sumByLag(occurrences, range, (i, t) => occurrences[i].switches[t] - residuals[i][t]),
    scale: sumByLag(occurrences, range, (_, t) => variance[t]).map((total) =>
      Math.sqrt(total + LEAST_VARIANCE),
    ),
    draw(random, scores) {
      for (const group of groups) shuffle(group, random);
      scores.fill(0);
      // A dealt event can fall past the end of a shorter trial, so each draw has a scale of its own.
      variances.fill(LEAST_VARIANCE);
      for (let i = 0; i < edges.length; i++) {
        const row = residuals[i];
        const start = edges[i] + range.first;
        const stop = Math.min(lags, row.length - start);
        for (let l = Math.max(0, FIRST_STEP - start); l < stop; l++) {
          scores[l] += row[start + l];
          variances[l] += variance[start + l];
        }
      }
      for (let l = 0; l < lags; l++) scores[l] /= Math.sqrt(variances[l]);
    },
  };
}
