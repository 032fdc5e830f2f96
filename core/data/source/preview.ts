// A look at a session's spikes, of a size that does not depend on their number.
import { UserError } from '../../errors.ts';
import { sum } from '../../numerics/dense.ts';
import { binPosition, firstFrom } from '../binning/bins.ts';
import { spikesWithin } from '../binning/counts.ts';
import { defaultBin } from '../selection/windows.ts';
import type { Coverage } from '../session/coverage.ts';
import { type Session, spikeExtent, type TrialEvent, type Unit } from '../session/session.ts';
import { ALWAYS, intersect, type Spans, spansWithin, totalSeconds } from '../session/spans.ts';
import { evenlyOf, joined, totalLength } from '../values.ts';
import type { Activity, MeanCurves, Presence, RateCurve, SpikeRaster } from './summary.ts';

const RASTER_SECONDS = 8;
const RASTER_UNITS = 300;
const RASTER_SPIKES = 30_000;
const SESSION_POINTS = 400;
const EVENT_WINDOW = [-0.5, 1] as const;
const EVENT_BIN_SECONDS = 0.02;
/** A mean over fewer of an event's trials than this share, or this number, is not shown. */
const [MIN_SHARE, MIN_TRIALS] = [0.1, 5];
/** The pooled spikes are counted in cells this fine, unless the session is too long for it. */
const CELL_SECONDS = 0.001;
const MAX_CELLS = 10_000_000;

/** Counts all units' spikes between any two times, to within a cell. */
function poolSpikes(
  { spikes, spikeCounts }: Session,
  begin: number,
  end: number,
): (start: number, stop: number) => number {
  const width = Math.max(CELL_SECONDS, (end - begin) / MAX_CELLS);
  const before = new Float64Array(Math.ceil((end - begin) / width) + 2);
  for (const [unit, train] of spikes.entries()) {
    const counts = spikeCounts?.[unit];
    const last = firstFrom(train, end);
    for (let i = firstFrom(train, begin); i < last; i++)
      before[Math.floor((train[i] - begin) / width) + 1] += counts ? counts[i] : 1;
  }
  for (let cell = 1; cell < before.length; cell++) before[cell] += before[cell - 1];
  const upTo = (time: number): number => {
    const place = Math.min(Math.max((time - begin) / width, 0), before.length - 2);
    const cell = Math.floor(place);
    return before[cell] + (place - cell) * (before[cell + 1] - before[cell]);
  };
  return (start, stop) => upTo(stop) - upTo(start);
}

/** At most `most` units, grouped by probe and area, and sampled evenly. */
export function unitRows(units: Unit[], most: number): Int32Array {
  const keys = units.map(({ probe, area }) => `${probe} ${area}`);
  const sorted = units.map((_, unit) => unit).sort((a, b) => keys[a].localeCompare(keys[b]));
  return Int32Array.from(evenlyOf(sorted, most));
}

function raster({ units, spikes }: Session, start: number, latest: number): SpikeRaster {
  const shown = unitRows(units, RASTER_UNITS);
  for (let seconds = Math.min(RASTER_SECONDS, latest - start); ; seconds /= 2) {
    const stop = start + seconds;
    const trains = Array.from(shown, (unit) =>
      spikes[unit].subarray(firstFrom(spikes[unit], start), firstFrom(spikes[unit], stop)),
    );
    if (totalLength(trains) > RASTER_SPIKES) continue;
    const rows = Int32Array.from(trains.flatMap((train, row) => Array.from(train, () => row)));
    return { start, stop, units: shown, times: joined(trains), rows };
  }
}

/** The time that all probes recorded, or else that of the first. */
export function shownSpans(session: Session, coverage: Coverage[]): Spans {
  const shared = coverage.map(({ spans }) => spans).reduce(intersect, ALWAYS);
  const spans: Spans =
    shared.length > 0 ? shared : (coverage.find((probe) => probe.spans.length > 0)?.spans ?? []);
  if (spans.length === 0) {
    throw new UserError(
      `${session.name} marks all of its ${session.signals ? 'samples' : 'spikes'} as lying in time that was not observed, or is invalid. Check those intervals.`,
    );
  }
  return spans;
}

/**
 * @param count gives the sum over all units between two times
 * @param sampleSeconds the time between the samples of signals
 */
export function previewRates(
  session: Session,
  spans: Spans,
  count: (start: number, stop: number) => number,
  sampleSeconds: number | null = null,
): MeanCurves {
  const [begin, end] = [spans[0][0], spans[spans.length - 1][1]];
  const units = session.units.length;

  const step = (end - begin) / SESSION_POINTS;
  const times = Float64Array.from({ length: SESSION_POINTS }, (_, point) => begin + (point + 0.5) * step);
  const rate = times.map((centre) => {
    const parts = spansWithin(spans, centre - step / 2, centre + step / 2);
    const seconds = totalSeconds(parts);
    // A sliver of recorded time gives no rate worth showing.
    if (seconds < Math.min(step / 2, 0.1)) return NaN;
    return parts.reduce((sum, [start, stop]) => sum + count(start, stop), 0) / seconds / units;
  });

  // A binned source's counts cannot be split.
  const native = session.nativeBinSeconds;
  const width = defaultBin(native ?? sampleSeconds, EVENT_BIN_SECONDS);
  const aroundEvent = (event: TrialEvent): RateCurve & { event: string; trials: number } => {
    const bins = Math.round((EVENT_WINDOW[1] - EVENT_WINDOW[0]) / width);
    const from = Math.round(EVENT_WINDOW[0] / width) * width;
    const edge = (bin: number): number => from + bin * width;
    const [sums, trials] = [new Float64Array(bins), new Float64Array(bins)];
    const origins = event.times
      .filter(Number.isFinite)
      .map((time) => (native ? Math.floor(binPosition(time, native)) * native : time));
    for (const origin of origins) {
      for (const span of spansWithin(spans, origin + edge(0), origin + edge(bins))) {
        const [first, last] = span.map((time) => binPosition(time - origin - from, width));
        for (let bin = Math.ceil(first); bin < Math.floor(last); bin++) {
          sums[bin] += count(origin + edge(bin), origin + edge(bin + 1));
          trials[bin]++;
        }
      }
    }
    const least = Math.max(Math.min(MIN_TRIALS, origins.length), MIN_SHARE * origins.length, 1);
    return {
      event: event.name,
      trials: origins.length,
      times: sums.map((_, bin) => edge(bin + 0.5)),
      rate: sums.map((sum, bin) => (trials[bin] < least ? NaN : sum / trials[bin] / width / units)),
    };
  };

  return { sessionRate: { times, rate }, eventRates: session.trials.events.map(aroundEvent) };
}

const PRESENCE_POINTS = 100;
const PRESENCE_UNITS = 3000;
/** A stretch with less than this share of the usual recorded time tells nothing. */
const MIN_RECORDED = 0.2;

/**
 * How each unit fired through the session. A unit that drifts in or out looks like a change of state.
 * @param recorded per unit, when it was being recorded
 * @returns with `presence`, each unit's share of the recorded stretches in which it fired
 */
function findPresence(session: Session, recorded: Spans[]): { presence: Presence; shares: number[] } {
  const { units, spikes } = session;
  const [begin, end] = spikeExtent(spikes);
  const step = ((end - begin) * (1 + 1e-9) || 1) / PRESENCE_POINTS;
  const edges = Float64Array.from({ length: PRESENCE_POINTS + 1 }, (_, point) => begin + point * step);

  const cut = (spans: Spans): Spans[] =>
    Array.from({ length: PRESENCE_POINTS }, (_, point) => spansWithin(spans, edges[point], edges[point + 1]));
  const stretches = new Map([...new Set(recorded)].map((spans) => [spans, cut(spans)]));
  const rates = spikes.map((_, unit) => {
    const parts = stretches.get(recorded[unit]) ?? [];
    const seconds = Float64Array.from(parts, totalSeconds);
    const least = MIN_RECORDED * Math.max(...seconds);
    return seconds.map((time, point) =>
      time > least ? spikesWithin(session, unit, parts[point]) / time : NaN,
    );
  });
  const known = rates.map((rate) => rate.filter(Number.isFinite));

  const rows = unitRows(units, PRESENCE_UNITS);
  const relative = Array.from(rows, (unit) => {
    const mean = sum(known[unit]) / known[unit].length;
    return rates[unit].map((rate) => rate / (mean || 1));
  });
  const relativeRate = Float32Array.from(joined(relative));
  return {
    presence: { units: rows, times: edges.slice(1).map((stop) => stop - step / 2), relativeRate },
    shares: known.map((rate) => rate.filter((value) => value > 0).length / (rate.length || 1)),
  };
}

/** The raster starts just before `focus`. */
export function previewSpikes(session: Session, coverage: Coverage[], focus?: number): Activity {
  const recorded: Spans[] = [];
  for (const { units, spans } of coverage.flatMap(({ groups }) => groups))
    for (const unit of units) recorded[unit] = spans;
  const { presence, shares } = findPresence(session, recorded);
  const units = session.units.map((unit, index) => ({
    ...unit,
    presence: shares[index],
    spikeCount: spikesWithin(session, index, ALWAYS),
    rate: spikesWithin(session, index, recorded[index]) / (totalSeconds(recorded[index]) || 1),
  }));
  const spans = shownSpans(session, coverage);
  const [begin, end] = [spans[0][0], spans[spans.length - 1][1]];
  const start = focus !== undefined && focus > begin && focus < end ? focus - 1 : begin;
  const curves = previewRates(session, spans, poolSpikes(session, begin, end));
  return { units, preview: { raster: raster(session, start, end), ...curves, presence } };
}
