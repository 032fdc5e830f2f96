// Many files hold the spikes of their trials alone. The silences between those trials are time that was not kept.
import { firstFrom } from '../binning/bins.ts';
import { alignEvents, defaultEvent, eventTimes } from '../selection/windows.ts';
import { joined, median } from '../values.ts';
import type { TrialEvent, Trials } from './session.ts';
import { EDGE_SECONDS, type Silences } from './silences.ts';
import { lengthOf, type Span, type Spans, totalSeconds, unite } from './spans.ts';

export interface Cuts {
  /** Where the spikes were cut away. */
  spans: Spans;
  /** Whether silencing at the same moment of every trial would look the same. */
  doubtful: boolean;
}

/** Two trials that follow each other, as rows of their table, and the silences between their anchors. */
interface Seam {
  before: number;
  after: number;
  silences: Spans;
}

/** An edge of the cuts: so many seconds from a column's times. `spread` is the median miss. */
interface Lock {
  times: Float64Array;
  offset: number;
  spread: number;
}

/** The time between the trials' own bounds must be this silent. Cuts with edges of their own are told by those too. */
const LEAST_SILENT = { bounds: 0.9, locked: 0.8 };
/** Spikes that must have been due in all the cuts. */
const LEAST_DUE = 30;
/** The edges are learned from silences in which so many spikes were due, and from at least so many of them. */
const [TELLING_DUE, LEAST_TELLING] = [6, 4];

/** Where trials have no stops, a silence this many times as long as their usual spacing is a break between two. */
const BREAK_SPACINGS = 3;
/** In seconds: a silence that begins this soon after an event may be its effect. */
const LATENCY = 0.3;

/** Rising. */
const timesOfAll = (events: TrialEvent[]): Float64Array =>
  joined(events.map(({ times }) => times))
    .filter(Number.isFinite)
    .sort();

/** Gives whether a silence begins at one of the trials' events, or up to `early` seconds before it. */
export function eventFollower({ events }: Trials): (silence: Span, early: number) => boolean {
  const times = timesOfAll(events);
  return ([start], early) => times[firstFrom(times, start - LATENCY)] <= start + early;
}

const hasStops = ({ start, stop }: Trials): boolean =>
  2 * stop.filter((time, trial) => time > start[trial]).length > stop.length;

/** [trials] A time within each. Without stops, starts may be far from where the trials' spikes begin. */
function anchorsOf(trials: Trials): Float64Array {
  const name = defaultEvent(trials);
  return hasStops(trials) || name === null ? trials.start : eventTimes(trials, name);
}

function seamsOf(anchors: Float64Array, all: Spans): Seam[] {
  const rows = [...anchors.keys()]
    .filter((row) => Number.isFinite(anchors[row]))
    .sort((a, b) => anchors[a] - anchors[b]);
  const starts = all.map(([start]) => start);
  return rows.slice(1).map((after, i) => ({
    before: rows[i],
    after,
    silences: all.slice(firstFrom(starts, anchors[rows[i]]), firstFrom(starts, anchors[after])),
  }));
}

/** Whether a silence holds all the time from one trial's stop to the next one's start, or lies within that time. */
function isBetween(
  { start, stop }: Trials,
  { before, after }: Seam,
  [from, to]: Span,
  edge: number,
): boolean {
  const [left, right] = [from - stop[before], start[after] - to];
  return (left <= 0 && right <= 0) || (left >= -2 * edge && right >= -2 * edge);
}

/** The column of times that these edges keep step with best, each on its own trial's row. */
function lockOf({ start, stop, events }: Trials, edges: [time: number, row: number][]): Lock {
  const locks = [stop, start, ...events.map(({ times }) => times)].map((times) => {
    const lags = edges.map(([time, row]) => time - times[row]);
    const offset = median(lags.filter(Number.isFinite));
    const misses = lags.map((lag) => (Number.isFinite(lag) ? Math.abs(lag - offset) : Infinity));
    return { times, offset, spread: median(misses) };
  });
  return locks.reduce((best, lock) => (lock.spread < best.spread ? lock : best));
}

/**
 * The silent part of each seam's stretch; none unless nearly all of that time is silent.
 * @param bounds [trials] where the stretch after each trial starts, and where that before it stops
 */
function silentBetween(seams: Seam[], bounds: Float64Array[], rate: number, leastSilent: number): Spans {
  let whole = 0;
  const spans = seams.flatMap(({ before, after, silences }) => {
    const [start, stop] = [bounds[0][before], bounds[1][after]];
    if (!(stop > start)) return [];
    const parts = silences.map(([from, to]): Span => [Math.max(from, start), Math.min(to, stop)]);
    // A break of an hour must not outweigh the other trials.
    const part = longest(parts);
    const share = part ? Math.max(0, part[1] - part[0]) / (stop - start) : 0;
    const weight = Math.min(rate * (stop - start), LEAST_DUE);
    whole += weight;
    return part && share > 0.5 ? [{ part, due: weight * share }] : [];
  });
  const due = spans.reduce((sum, span) => sum + span.due, 0);
  return due > LEAST_DUE && due >= leastSilent * whole ? unite(spans.map(({ part }) => part)) : [];
}

const longest = (spans: Spans): Span | undefined => spans.toSorted((a, b) => lengthOf(b) - lengthOf(a))[0];

/**
 * Cuts around an event, or with margins. A cut begins in step with one trial and ends in step with the next,
 * while silencing begins and ends in step with the same one.
 */
function lockedCuts(trials: Trials, seams: Seam[], { rate, long, edge }: Silences): Cuts | null {
  const { start, stop } = trials;
  const found = seams.flatMap((seam) => {
    const reaching = seam.silences.filter(
      ([, to]) => !(to < Math.min(stop[seam.before] + edge, start[seam.after] - edge)),
    );
    const gap = longest(reaching);
    return gap && rate * lengthOf(gap) >= TELLING_DUE ? [{ ...seam, gap }] : [];
  });
  const longOnes = found.filter(({ gap }) => lengthOf(gap) > long);
  const telling = longOnes.length >= LEAST_TELLING ? longOnes : found;
  if (telling.length < LEAST_TELLING) return null;
  const lock = (side: 0 | 1, trial: 'before' | 'after'): Lock =>
    lockOf(
      trials,
      telling.map((seam) => [seam.gap[side], seam[trial]]),
    );
  const [left, right] = [lock(0, 'before'), lock(1, 'after')];
  // The nearest spike lies a median interval from the edge.
  const inset = EDGE_SECONDS + Math.LN2 / rate;
  const moved = ({ times, offset }: Lock, by: number): Float64Array =>
    times.map((time) => time + (offset + by));
  const spans = silentBetween(seams, [moved(left, inset), moved(right, -inset)], rate, LEAST_SILENT.locked);
  if (spans.length === 0) return null;
  const most = (test: (seam: (typeof telling)[number]) => boolean): boolean =>
    2 * telling.filter(test).length > telling.length;
  if (most((seam) => isBetween(trials, seam, seam.gap, edge))) return { spans, doubtful: false };
  const [ownEnd, nextStart] = [lock(1, 'before').spread, lock(0, 'after').spread];
  if (2 * ownEnd < right.spread || 2 * nextStart < left.spread) return null;
  const followsEvent = eventFollower(trials);
  const clear = 2 * right.spread < ownEnd && !most(({ gap }) => followsEvent(gap, edge));
  return { spans, doubtful: !clear };
}

/** @returns with the cuts, the long silences that lie in no trial, whether or not the others do */
export function findCuts(trials: Trials, silences: Silences): Cuts & { between: Set<Span> } {
  const { all, rate, long, edge } = silences;
  const anchors = anchorsOf(trials);
  const seams = seamsOf(anchors, all);
  const [known, followsEvent] = [timesOfAll(alignEvents(trials)), eventFollower(trials)];
  const spacing = median(seams.map(({ before, after }) => Math.abs(anchors[after] - anchors[before])));
  const unstopped = !hasStops(trials);
  const isBreak = (seam: Seam, gap: Span): boolean =>
    isBetween(trials, seam, gap, edge) ||
    (unstopped && lengthOf(gap) > BREAK_SPACINGS * spacing && gap[1] <= anchors[seam.after] + edge);
  const isOutside = (gap: Span): boolean =>
    !followsEvent(gap, edge) && (gap[1] <= known[0] + edge || gap[0] >= known[known.length - 1] - edge);
  const breaks = seams.flatMap((seam) => seam.silences.filter((gap) => isBreak(seam, gap)));
  const between = new Set([...breaks, ...all.filter(isOutside)].filter((gap) => lengthOf(gap) > long));
  const bounds = silentBetween(seams, [trials.stop, trials.start], rate, LEAST_SILENT.bounds);
  const locked = lockedCuts(trials, seams, silences);
  // The trials' own bounds are exact, so they are kept unless the cuts are clearly wider.
  const wider = locked && totalSeconds(locked.spans) > totalSeconds(bounds) + bounds.length * edge;
  return { ...(wider ? locked : { spans: bounds, doubtful: false }), between };
}
