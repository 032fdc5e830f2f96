// How long states last and what follows them, along the most probable paths.
import { forEachRun } from '../../data/segments.ts';
import { range } from '../../numerics/matrices.ts';
import { FIRST_STEP } from '../events/event-lags.ts';

export interface StatePaths {
  offsets: Int32Array; // [trials + 1]
  z: Int32Array; // [bins]
  K: number;
}

/** [K from, K to] Steps from one bin to the next. A trial's first two bins share a state, so that step is left out. */
export function transitionCounts({ offsets, z, K }: StatePaths, trials: number[]): Int32Array {
  const counts = new Int32Array(K * K);
  for (const trial of trials) {
    for (let t = offsets[trial] + FIRST_STEP; t < offsets[trial + 1]; t++) counts[z[t - 1] * K + z[t]]++;
  }
  return counts;
}

export interface Dwell {
  /** Stays that began within a trial. */
  stays: number;
  /** Those of them that the trial's end cut short. */
  cut: number;
  /**
   * The Kaplan–Meier estimate of the share of stays that last longer than `bins`: at 0, wherever stays
   * ended, and at the longest that can be told. Empty where there are no stays.
   */
  curve: { bins: number; atRisk: number; ended: number; longer: number }[];
  /** In bins; null where more than half of the stays outlast the curve. */
  median: number | null;
}

/** A stay that is cut after n bins may have ended there or not, so it is known only to outlast n − 1. */
function kaplanMeier(whole: number[], cut: number[]): Dwell {
  const longest = [...whole, ...cut.map((bins) => bins - 1)].reduce((most, bins) => Math.max(most, bins), 0);
  const [ended, lost] = [new Int32Array(longest + 1), new Int32Array(longest + 1)];
  for (const bins of whole) ended[bins]++;
  for (const bins of cut) lost[bins - 1]++;
  const stays = whole.length + cut.length;
  const curve: Dwell['curve'] = [];
  for (let bins = 0, atRisk = stays, longer = 1; atRisk > 0; atRisk -= ended[bins] + lost[bins], bins++) {
    longer *= 1 - ended[bins] / atRisk;
    if (ended[bins] > 0 || bins === 0 || bins === longest)
      curve.push({ bins, atRisk, ended: ended[bins], longer });
  }
  const median = curve.find(({ longer }) => longer <= 0.5 + 1e-12)?.bins ?? null;
  return { stays, cut: cut.length, curve, median };
}

/** [K] A trial's first stay began at a time unknown, and is left out. Its last is censored. */
export function dwellTimes({ offsets, z, K }: StatePaths, trials: number[]): Dwell[] {
  const states = range(K).map(() => ({ whole: [] as number[], cut: [] as number[] }));
  for (const trial of trials) {
    const own = z.subarray(offsets[trial] + FIRST_STEP - 1, offsets[trial + 1]);
    forEachRun(
      own,
      (state, from, to) => from > 0 && states[state][to < own.length ? 'whole' : 'cut'].push(to - from),
    );
  }
  return states.map(({ whole, cut }) => kaplanMeier(whole, cut));
}
