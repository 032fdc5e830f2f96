// How each unit fired through the session. A unit that drifts in or out looks like a change of state.
import { spikesWithin } from '../binning/counts.ts';
import { type Spans, spansWithin, totalSeconds } from '../session/spans.ts';
import { unitRows } from './preview.ts';
import { type Session, spikeExtent } from '../session/session.ts';
import type { Presence } from './summary.ts';

const POINTS = 100;
const MAX_ROWS = 3000;
/** A stretch with less than this share of the usual recorded time tells nothing. */
const MIN_SHARE = 0.2;

/**
 * @param recorded per unit, when it was being recorded
 * @returns with `presence`, each unit's share of the recorded stretches in which it fired
 */
export function findPresence(session: Session, recorded: Spans[]): { presence: Presence; shares: number[] } {
  const { units, spikes } = session;
  const [begin, end] = spikeExtent(spikes);
  const step = ((end - begin) * (1 + 1e-9) || 1) / POINTS;
  const edges = Float64Array.from({ length: POINTS + 1 }, (_, point) => begin + point * step);

  const cut = (spans: Spans): Spans[] =>
    Array.from({ length: POINTS }, (_, point) => spansWithin(spans, edges[point], edges[point + 1]));
  const stretches = new Map([...new Set(recorded)].map((spans) => [spans, cut(spans)]));
  const rates = spikes.map((_, unit) => {
    const parts = stretches.get(recorded[unit]) ?? [];
    const seconds = Float64Array.from(parts, totalSeconds);
    const least = MIN_SHARE * Math.max(...seconds);
    return seconds.map((time, point) =>
      time > least ? spikesWithin(session, unit, parts[point]) / time : NaN,
    );
  });
  const known = rates.map((rate) => rate.filter(Number.isFinite));

  const rows = unitRows(units, MAX_ROWS);
  const relativeRate = new Float32Array(rows.length * POINTS);
  rows.forEach((unit, row) => {
    const mean = known[unit].reduce((sum, rate) => sum + rate, 0) / known[unit].length;
    relativeRate.set(
      rates[unit].map((rate) => rate / (mean || 1)),
      row * POINTS,
    );
  });
  return {
    presence: { units: rows, times: edges.slice(1).map((stop) => stop - step / 2), relativeRate },
    shares: known.map((rate) => rate.filter((value) => value > 0).length / (rate.length || 1)),
  };
}
