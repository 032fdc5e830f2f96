// How far two sequences of states, of the same bins, tell the same story.
import { munkres } from 'munkres';
import { sum } from './dense.ts';
import { range } from './matrices.ts';

const MOST_STATES = 32;

/** [state of a][state of b] The bins that they share. */
function overlapOf(a: ArrayLike<number>, b: ArrayLike<number>): Int32Array[] {
  const counts = new Int32Array(MOST_STATES ** 2);
  for (let bin = 0; bin < a.length; bin++) counts[a[bin] * MOST_STATES + b[bin]]++;
  return range(MOST_STATES).map((state) => counts.subarray(state * MOST_STATES, (state + 1) * MOST_STATES));
}

const columnSums = (overlap: Int32Array[]): number[] =>
  range(MOST_STATES).map((state) => sum(overlap.map((row) => row[state])));

/** 1 for the same states under any names, and 0 on average by chance. null where neither has a second state. */
export function adjustedRand(a: ArrayLike<number>, b: ArrayLike<number>): number | null {
  const overlap = overlapOf(a, b);
  const pairs = (counts: ArrayLike<number>): number => sum(Array.from(counts, (n) => (n * (n - 1)) / 2));
  const [inA, inB, all] = [overlap.map(sum), columnSums(overlap), [a.length]].map(pairs);
  if (inA === inB && (inA === all || inA === 0)) return null;
  const chance = (inA * inB) / all;
  return (sum(overlap.map(pairs)) - chance) / ((inA + inB) / 2 - chance);
}

export interface StateMatch {
  /** States count from 0. `shared` is in bins, and `overlap` is its share of the bins that either state has. */
  pairs: { first: number; second: number; shared: number; overlap: number }[];
  /** [states of the second] Its partner's number or, with no partner, one that no other state of the second has. */
  colours: number[];
  /** The share of bins whose states are partners. */
  agreement: number;
  adjustedRand: number | null;
}

/** Pairs the states one to one, so that as many bins as possible agree. */
export function matchStates(first: ArrayLike<number>, second: ArrayLike<number>): StateMatch {
  const overlap = overlapOf(first, second);
  const sizes = [overlap.map(sum), columnSums(overlap)];
  const pairs = munkres(overlap.map((row) => row.map((bins) => -bins)))
    .filter(([a, b]) => overlap[a][b] > 0)
    .sort(([a], [b]) => a - b)
    .map(([a, b]) => {
      const shared = overlap[a][b];
      return { first: a, second: b, shared, overlap: shared / (sizes[0][a] + sizes[1][b] - shared) };
    });
  // Those that the first does not use come first.
  const free = range(MOST_STATES)
    .filter((state) => !pairs.some((pair) => pair.first === state))
    .sort((a, b) => Math.sign(sizes[0][a]) - Math.sign(sizes[0][b]));
  return {
    pairs,
    colours: sizes[1].map(
      (bins, state) =>
        pairs.find((pair) => pair.second === state)?.first ?? (bins > 0 ? (free.shift() ?? 0) : -1),
    ),
    agreement: sum(pairs.map(({ shared }) => shared)) / first.length,
    adjustedRand: adjustedRand(first, second),
  };
}
