// The arithmetic of stretches of time.

/** [start, stop] in seconds. */
export type Span = [number, number];
/** In rising order, and apart from each other. */
export type Spans = Span[];

export const ALWAYS: Spans = [[-Infinity, Infinity]];

const TOUCHING_SECONDS = 1e-6;

/** Stretches from their starts and stops in turn. */
export const spansOfEdges = (edges: ArrayLike<number>): Span[] =>
  Array.from({ length: edges.length / 2 }, (_, i) => [edges[2 * i], edges[2 * i + 1]]);

export const lengthOf = ([start, stop]: Span): number => stop - start;

export function totalSeconds(spans: Spans): number {
  return spans.reduce((sum, [start, stop]) => sum + stop - start, 0);
}

/** Joins stretches, in any order, that overlap or touch. Empty ones, and those with NaN, are dropped. */
export function unite(stretches: [number, number][]): Spans {
  const spans: Spans = [];
  for (const [start, stop] of stretches.filter(([from, to]) => from < to).sort(([a], [b]) => a - b)) {
    const last = spans.at(-1);
    if (last && start <= last[1] + TOUCHING_SECONDS) last[1] = Math.max(last[1], stop);
    else spans.push([start, stop]);
  }
  return spans;
}

export function subtract(spans: Spans, cuts: Spans): Spans {
  const stops = [...cuts.map(([start]) => start), Infinity];
  return intersect(
    spans,
    stops.map((stop, i) => [cuts[i - 1]?.[1] ?? -Infinity, stop]),
  );
}

export function intersect(a: Spans, b: Spans): Spans {
  const both: Spans = [];
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    const start = Math.max(a[i][0], b[j][0]);
    const stop = Math.min(a[i][1], b[j][1]);
    if (start < stop) both.push([start, stop]);
    if (a[i][1] < b[j][1]) i++;
    else j++;
  }
  return both;
}

/** The recorded parts of the time from `start` to `stop`. */
export function spansWithin(spans: Spans, start: number, stop: number): Spans {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (spans[middle][1] <= start) low = middle + 1;
    else high = middle;
  }
  while (high < spans.length && spans[high][0] < stop) high++;
  return intersect(spans.slice(low, high), [[start, stop]]);
}
