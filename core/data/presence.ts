// How each unit fired through the session. A unit that drifts in or out looks like a change of state.
import { firstFrom } from './bins.ts';
import { type Coverage, type Spans, spansWithin, totalSeconds } from './coverage.ts';
import { unitRows } from './preview.ts';
import type { Session } from './session.ts';
import type { Presence } from './summary.ts';

const POINTS = 100;
const MAX_ROWS = 3000;
/** A stretch with less than this share of the usual recorded time tells nothing. */
const MIN_SHARE = 0.2;

/** @returns with `presence`, each unit's share of the recorded stretches in which it fired */
export function findPresence(
  { units, spikes, observed }: Session,
  coverage: Coverage[],
): { presence: Presence; shares: number[] } {
  const begin = spikes.reduce((least, train) => Math.min(least, train[0]), Infinity);
  const end = spikes.reduce((most, train) => Math.max(most, train[train.length - 1]), -Infinity);
  const step = ((end - begin) * (1 + 1e-9) || 1) / POINTS;
  const edges = Float64Array.from({ length: POINTS + 1 }, (_, point) => begin + point * step);

  const recorded = new Map<Spans, Float64Array>();
  const recordedSeconds = (spans: Spans): Float64Array => {
    const seconds =
      recorded.get(spans) ??
      edges.slice(1).map((stop, point) => totalSeconds(spansWithin(spans, edges[point], stop)));
    recorded.set(spans, seconds);
    return seconds;
  };
  const rates = units.map(({ probe }, unit) => {
    const spans = observed[unit] ?? coverage.find((other) => other.probe === probe)?.spans ?? [];
    const seconds = recordedSeconds(spans);
    const least = MIN_SHARE * Math.max(...seconds);
    const before = edges.map((edge) => firstFrom(spikes[unit], edge));
    return seconds.map((time, point) => (time > least ? (before[point + 1] - before[point]) / time : NaN));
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
