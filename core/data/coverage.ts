// When a session was recorded. Where its file does not say, it is told from the spikes: time with no recording
// must not be taken for silence.
import { type Session, spikeExtent } from './session.ts';
import { sampleClock } from './signals.ts';

/** Stretches of time, in rising order and apart from each other, as [start, stop] in seconds. */
export type Spans = [number, number][];

/** Units, as indices into the session's, and when all of them were being recorded. */
export interface Recording {
  units: number[];
  spans: Spans;
}

export interface Coverage {
  probe: string | null;
  /** When any of its units was being recorded. */
  spans: Spans;
  /** Its units, by when they were recorded. Most probes have one group. */
  groups: Recording[];
}

/** A probe was not recording if all its units are silent for this long, and this many spikes were due. */
const GAP_SECONDS = 0.5;
const GAP_SPIKES = 50;
/** A recording begins a little before its first spike: by this long, plus a few mean intervals. */
const EDGE_SECONDS = 0.005;
const EDGE_SPIKES = 4;
const TOUCHING_SECONDS = 1e-6;

export function totalSeconds(spans: Spans): number {
  return spans.reduce((sum, [start, stop]) => sum + stop - start, 0);
}

/** From the first spike to the last of each run of spikes that has no gap. */
function spikeRuns(trains: Float64Array[], spikeCount: number): { runs: Spans; gap: number } {
  const [begin, end] = spikeExtent(trains);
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
  return { runs, gap };
}

/** When a probe's spikes show it to have been recording, and the longest silence that is not yet a gap. */
function activeSpans(trains: Float64Array[]): { active: Spans; gap: number } {
  const spikeCount = trains.reduce((sum, train) => sum + train.length, 0);
  const { runs, gap } = spikeRuns(trains, spikeCount);
  const edge = EDGE_SECONDS + (EDGE_SPIKES * totalSeconds(runs)) / spikeCount;
  return { active: runs.map(([start, stop]) => [start - edge, stop + edge]), gap };
}

/** The stretches that each probe recorded. */
export function findCoverage({
  units,
  spikes,
  observed,
  invalid,
  clock,
  nativeBinSeconds,
  signals,
}: Session): Coverage[] {
  const sampled = signals && { active: sampleClock(signals.times).spans, gap: 0 };
  return [...new Set(units.map((unit) => unit.probe))].map((probe) => {
    const own = [...units.keys()].filter((unit) => units[unit].probe === probe);
    const { active, gap } = sampled ?? activeSpans(own.map((unit) => spikes[unit]));
    const recorded = (stated: Spans | null): Spans => {
      if (stated === null) return active;
      if (clock === 'trials' || nativeBinSeconds !== null) return stated;
      // Files often claim the whole session, though they hold the spikes of the trials alone.
      return subtract(
        stated,
        subtract(stated, active).filter(([start, stop]) => stop - start > gap),
      );
    };
    const groups = [...new Set(own.map((unit) => observed[unit]))].map((stated) => ({
      units: own.filter((unit) => observed[unit] === stated),
      spans: unite(subtract(recorded(stated), invalid)),
    }));
    return { probe, spans: unite(groups.flatMap(({ spans }) => spans)), groups };
  });
}

/**
 * Principal components mean the same in every bin only if the same units go into each. So a bin needs all the
 * units kept, and one that was seldom recorded would cost the rest their data. Taking units from the longest
 * recorded down, this stops where units × shared time within `scope` is greatest.
 */
export function fullestRecording(
  coverage: Coverage[],
  wanted: (unit: number) => boolean,
  scope: Spans,
): Recording {
  const groups = coverage
    .flatMap((probe) => probe.groups)
    .map(({ units, spans }) => ({ units: units.filter(wanted), spans: intersect(spans, scope) }))
    .filter(({ units }) => units.length > 0)
    .map((group) => ({ ...group, seconds: totalSeconds(group.spans) }))
    .sort((a, b) => b.seconds - a.seconds);
  const units: number[] = [];
  let shared = scope;
  let best = { size: 0, count: 0, spans: [] as Spans };
  for (const group of groups) {
    units.push(...group.units);
    shared = intersect(shared, group.spans);
    const size = units.length * totalSeconds(shared);
    if (size >= best.size) best = { size, count: units.length, spans: shared };
  }
  return { units: units.slice(0, best.count).sort((a, b) => a - b), spans: best.spans };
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

/** When all the probes of these units were recording. */
export function sharedSpans(coverage: Coverage[], units: { probe: string | null }[]): Spans {
  const probes = new Set(units.map((unit) => unit.probe));
  const own = coverage.filter(({ probe }) => probes.has(probe)).map(({ spans }) => spans);
  return own.length > 0 ? own.reduce(intersect) : [];
}

/** The recorded parts of the time from `start` to `stop`. */
export function spansWithin(spans: Spans, start: number, stop: number): Spans {
  return intersect(spans, [[start, stop]]);
}
