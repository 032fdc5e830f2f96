// Spike times that come trial by trial, as a session.
import type { Session } from '../../data/session/session.ts';
import type { Spans } from '../../data/session/spans.ts';
import { joined, rangeOf, shareOf, totalLength } from '../../data/values.ts';
import { sum } from '../../numerics/dense.ts';
import { requireSpikes, sessionOf } from '../assemble.ts';
import { type ClockEvidence, perSecond, settleUnits, toSeconds } from '../clock.ts';
import type { Reading } from '../reading.ts';
import type { TrialTable } from '../trials/trials.ts';
import { cleanTrain } from '../units/spike-trains.ts';
import type { TrialTrains } from './spikes.ts';
import { layOut, readOwnTimes } from './trial-clock.ts';

/** A trial ended early if this many spikes were due between its last and the longest trial's. */
const SPIKES_DUE = 12;
const GRID_SECONDS = 0.001;

/** Each trial's first and last spike, of any unit. */
export const trialExtents = ({ trains }: TrialTrains): [number, number][] =>
  (trains[0] ?? []).map((_, trial) => rangeOf(trains.map((unit) => unit[trial])));

/** Whether trials follow one another, as they do on the session's clock, and do not all cover the same times. */
export function onOneClock(extents: [number, number][]): boolean {
  const sorted = extents.filter(([first, last]) => first <= last).sort(([a], [b]) => a - b);
  const middles = sorted.slice(1).map(([first, last], index) => (first + last) / 2 > sorted[index][1]);
  return shareOf(middles, Boolean) >= 0.8;
}

/** For trials on one clock. A spike that lies in two trials is listed in both, and is kept once. */
export function mergeTrials(trials: Float64Array[]): Float64Array {
  let latest = -Infinity;
  const parts = trials
    .filter((times) => times.length > 0)
    .sort((a, b) => a[0] - b[0])
    .map((times) => {
      const fresh = times.filter((time) => time > latest);
      latest = Math.max(latest, times[times.length - 1]);
      return fresh;
    });
  return cleanTrain(joined(parts));
}

export function sessionFromTrialTrains(
  spikes: TrialTrains,
  { name, units, table }: Pick<Session, 'name' | 'units'> & { table: TrialTable },
  clock: Omit<ClockEvidence, 'trains'>,
  reading: Reading,
): Session {
  const all = spikes.trains.flat();
  requireSpikes(name, all);
  const { spikeUnit } = settleUnits(reading, { ...clock, trains: all });
  const scale = perSecond(reading, clock.sampleRate)(spikeUnit);
  for (const train of all) toSeconds(train, scale);

  const extents = trialExtents(spikes);
  const [first, last] = rangeOf(extents.filter(([a, b]) => a <= b));
  const slack = (SPIKES_DUE * sum(extents.map(([a, b]) => Math.max(0, b - a)))) / totalLength(all);
  // Edges fall on whole milliseconds, just outside the spikes.
  const down = (time: number): number => Math.floor(time / GRID_SECONDS) * GRID_SECONDS;
  const begin = first >= 0 && first < slack ? 0 : down(first);
  const samples = spikeUnit === 'samples' ? scale : undefined;
  const extent = { from: begin, to: last, samples, firstIndex: 0, spikesPerSecond: scale };
  const own = readOwnTimes(table, extents.length, extent, reading);
  // A table's bounds hold only as far as spikes were kept.
  const from = extents.map(([a], trial) => {
    if (own.start[trial] <= a && own.start[trial] >= first - slack) return own.start[trial];
    return a - first > slack && a < Infinity ? down(a) : begin;
  });
  const to = extents.map(([, b], trial) => {
    if (own.stop[trial] > from[trial] && own.stop[trial] <= last + slack) return own.stop[trial];
    return down(last - b > slack && b > -Infinity ? b : last) + GRID_SECONDS;
  });
  if (own.stop.some(Number.isNaN))
    reading.notes.push(
      "The source does not say when its trials end, so that was told from each one's last spikes.",
    );

  const trials = layOut(from, to, own, GRID_SECONDS);
  const zeros = trials.start.map((time, trial) => time - from[trial]);
  const spans: Spans = Array.from(trials.start, (time, trial) => [time, trials.stop[trial]]);
  const trains = spikes.trains.map((unit) =>
    cleanTrain(joined(unit.map((times, trial) => times.map((time) => time + zeros[trial])))),
  );
  const observed = units.map(() => spans);
  return sessionOf({ name, units, spikes: trains, observed, clock: 'trials', trials }, reading);
}
