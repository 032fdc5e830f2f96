// When a session was recorded. Files rarely say, so it is told from the spikes: time with no recording
// must not be taken for silence.
import type { Session } from './session.ts';

/** Stretches of time, in rising order and apart from each other, as [start, stop] in seconds. */
export type Spans = [number, number][];

export interface Coverage {
  probe: string | null;
  spans: Spans;
}

/** A probe was not recording if all its units are silent for this long, and this many spikes were due. */
const GAP_SECONDS = 0.5;
const GAP_SPIKES = 50;
/** A recording begins a little before its first spike: by this long, plus a few mean intervals. */
const EDGE_SECONDS = 0.005;
const EDGE_SPIKES = 4;

export function totalSeconds(spans: Spans): number {
  return spans.reduce((sum, [start, stop]) => sum + stop - start, 0);
}

/** From the first spike to the last of each run of spikes that has no gap. */
function spikeRuns(trains: Float64Array[], spikeCount: number): Spans {
  const begin = trains.reduce((least, train) => Math.min(least, train[0]), Infinity);
  const end = trains.reduce((most, train) => Math.max(most, train[train.length - 1]), -Infinity);
  const gap = Math.max(GAP_SECONDS, (GAP_SPIKES * (end - begin)) / spikeCount);
  // No gap fits inside a cell, so a cell's first and last spikes are enough, and nothing needs sorting.
  const cells = Math.floor((end - begin) / gap) + 1;
  const first = new Float64Array(cells).fill(Infinity);
  const last = new Float64Array(cells).fill(-Infinity);
  for (const train of trains) {
    for (let i = 0; i < train.length; i++) {
      const time = train[i];
      const cell = Math.floor((time - begin) / gap);
      if (time < first[cell]) first[cell] = time;
      if (time > last[cell]) last[cell] = time;
    }
  }
  const runs: Spans = [[begin, begin]];
  for (let cell = 0; cell < cells; cell++) {
    if (first[cell] === Infinity) continue;
    const run = runs[runs.length - 1];
    if (first[cell] - run[1] > gap) runs.push([first[cell], last[cell]]);
    else run[1] = last[cell];
  }
  return runs;
}

/** The stretches that each probe recorded. */
export function findCoverage({ units, spikes }: Session): Coverage[] {
  return [...new Set(units.map((unit) => unit.probe))].map((probe) => {
    const trains = spikes.filter((_, unit) => units[unit].probe === probe);
    const spikeCount = trains.reduce((sum, train) => sum + train.length, 0);
    const runs = spikeRuns(trains, spikeCount);
    const edge = EDGE_SECONDS + (EDGE_SPIKES * totalSeconds(runs)) / spikeCount;
    return { probe, spans: runs.map(([start, stop]) => [start - edge, stop + edge]) };
  });
}

function intersect(a: Spans, b: Spans): Spans {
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

/** When all of these units were being recorded. */
export function sharedSpans(coverage: Coverage[], units: { probe: string | null }[]): Spans {
  const probes = new Set(units.map((unit) => unit.probe));
  const own = coverage.filter(({ probe }) => probes.has(probe)).map(({ spans }) => spans);
  return own.length > 0 ? own.reduce(intersect) : [];
}

/** The recorded parts of the time from `start` to `stop`. */
export function spansWithin(spans: Spans, start: number, stop: number): Spans {
  return intersect(spans, [[start, stop]]);
}
