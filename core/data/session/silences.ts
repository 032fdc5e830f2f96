// The stretches in which no unit of a probe fires.
import { spikeExtent } from './session.ts';
import { type Spans, totalSeconds } from './spans.ts';

export interface Silences {
  /** The first spike and the last. */
  extent: [number, number];
  /** From a spike to the next, wherever that is some times the mean interval. */
  all: Spans;
  /** A silence of more seconds than this is no chance. */
  long: number;
  /** Spikes a second of all the units together, outside the long silences. */
  rate: number;
  /** Seconds by which a recording reaches beyond its first and last spikes. */
  edge: number;
}

/** A silence is long if it lasts this long, and this many spikes were due. */
const [LONG_SECONDS, LONG_SPIKES] = [0.5, 50];
/** Shorter silences than both of these are not listed. */
const [LEAST_SECONDS, LEAST_SPIKES] = [0.04, 2];
/** A recording begins a little before its first spike: by this long, plus a few mean intervals. */
export const EDGE_SECONDS = 0.005;
const EDGE_SPIKES = 4;
const MAX_CELLS = 4_000_000;

export function findSilences(trains: Float64Array[]): Silences {
  const spikeCount = trains.reduce((sum, train) => sum + train.length, 0);
  const [begin, end] = spikeExtent(trains);
  const interval = (end - begin) / spikeCount;
  const long = Math.max(LONG_SECONDS, LONG_SPIKES * interval);
  const least = Math.min(long, Math.max(LEAST_SECONDS, LEAST_SPIKES * interval, (end - begin) / MAX_CELLS));
  // No such silence fits inside a cell, so a cell's first and last spikes are enough, and nothing needs sorting.
  const cells = Math.floor((end - begin) / least) + 1;
  const first = new Float64Array(cells).fill(Infinity);
  const last = new Float64Array(cells).fill(-Infinity);
  for (const train of trains) {
    for (let i = 0; i < train.length; i++) {
      const time = train[i];
      const cell = Math.floor((time - begin) / least);
      if (time < first[cell]) first[cell] = time;
      if (time > last[cell]) last[cell] = time;
    }
  }
  const all: Spans = [];
  for (let cell = 0, reached = begin; cell < cells; cell++) {
    if (first[cell] === Infinity) continue;
    if (first[cell] - reached > least) all.push([reached, first[cell]]);
    reached = last[cell];
  }
  const rate = spikeCount / (end - begin - totalSeconds(all.filter(([start, stop]) => stop - start > long)));
  return { extent: [begin, end], all, long, rate, edge: EDGE_SECONDS + EDGE_SPIKES / rate };
}
