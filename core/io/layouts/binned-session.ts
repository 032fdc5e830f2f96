// Binned values as a session of spikes or, where they are not counts, as observations to fit as they are.
import type { ArraySource } from '../../data/dataset.ts';
import { binPosition, offsetsOf } from '../../data/binning/bins.ts';
import { type Spans, unite } from '../../data/session/spans.ts';
import { type BehaviourSeries, makeSession, type Session, type Unit } from '../../data/session/session.ts';
import { sum } from '../../numerics/dense.ts';
import { requireSpikes, withoutSilentUnits } from '../assemble.ts';
import { makeSeries } from '../behaviour.ts';
import { checkArraySize } from '../disk/files.ts';
import { isNamed, SPIKES, TRIAL_ID } from '../names.ts';
import type { Reading } from '../reading.ts';
import { cleanTrain } from '../units/spike-trains.ts';
import type { Variable } from '../containers/variables.ts';
import { isTimeAxis } from './axes.ts';
import { asSamples } from './series.ts';
import type { Binned } from './spikes.ts';
import type { OwnTimes } from './trial-clock.ts';

/** Where a binned source's bins lie. */
export interface Grid {
  width: number;
  /** [trials] The number of each trial's first bin on the clock. */
  firsts: number[];
}

/** NaN marks bins that a unit was not recorded in. */
function observedSpans({ forEach, units, lengths }: Binned, { width, firsts }: Grid): Spans[] {
  // Per unit, runs of missing bins, as first and end in turn.
  const missing = Array.from({ length: units }, () => new Map<number, number[]>());
  forEach((trial, unit, bin, value) => {
    if (!Number.isNaN(value)) return;
    const runs = missing[unit].get(trial);
    if (!runs) missing[unit].set(trial, [bin, bin + 1]);
    else if (runs[runs.length - 1] === bin) runs[runs.length - 1]++;
    else runs.push(bin, bin + 1);
  });
  const shared = new Map<string, Spans>();
  return missing.map((own) => {
    const key = [...own].join(';');
    const spans =
      shared.get(key) ??
      unite(
        lengths.flatMap((length, trial) => {
          const edges = [0, ...(own.get(trial) ?? []), length].map((bin) => (firsts[trial] + bin) * width);
          return Array.from({ length: edges.length / 2 }, (_, run): [number, number] => [
            edges[2 * run],
            edges[2 * run + 1],
          ]);
        }),
      );
    shared.set(key, spans);
    return spans;
  });
}

/** Arrays with a row for each bin, such as a hand's position. */
function binnedSeries(
  { lengths, continuous }: Binned,
  variables: Variable[],
  { width, firsts }: Grid,
): BehaviourSeries[] {
  const total = lengths.reduce((a, b) => a + b, 0);
  return variables.flatMap((item) => {
    const { name, field, value } = item;
    if (
      isTimeAxis(item) ||
      isNamed(field, SPIKES) ||
      isNamed(field, TRIAL_ID) ||
      isNamed(field, /guide|^(bin|index)$/)
    )
      return [];
    const parts =
      value.kind === 'cell' && !continuous && value.items.length === lengths.length
        ? value.items.map((part, trial) => asSamples(part, lengths[trial]))
        : [asSamples(value, total)];
    const columns = parts[0]?.shape[1];
    if (!columns || parts.some((part) => part?.shape[1] !== columns)) return [];
    const data = Float64Array.from(parts.flatMap((part) => [...(part?.data ?? [])]));
    const times = lengths.flatMap((length, trial) =>
      Array.from({ length }, (_, bin) => (firsts[trial] + bin + 0.5) * width),
    );
    return [makeSeries(name, times, { data, shape: [total, columns] })];
  });
}

/** With more spikes than this, and than so many in each bin that has any, the bins are kept and not the spikes. */
const [MANY_SPIKES, MANY_IN_BIN] = [5_000_000, 4];

/** Each count becomes that many spikes at the centre of its bin, or one time that stands for them all. */
function spikesOfCounts(
  binned: Binned,
  { width, firsts }: Grid,
  toCount: number,
): Pick<Session, 'spikes' | 'spikeCounts'> {
  const [totals, entries] = [new Float64Array(binned.units), new Float64Array(binned.units)];
  binned.forEach((_trial, unit, _bin, value) => {
    const count = Math.round(value * toCount) || 0;
    totals[unit] += count;
    if (count > 0) entries[unit]++;
  });
  const huge = sum(totals) > Math.max(MANY_SPIKES, MANY_IN_BIN * sum(entries));
  const lengths = huge ? entries : totals;
  checkArraySize(8 * sum(lengths), `As spikes, ${binned.used[0].name}`);
  const allocate = (): Float64Array[] => Array.from(lengths, (length) => new Float64Array(length));
  const [trains, counts] = [allocate(), huge ? allocate() : undefined];
  const filled = new Int32Array(binned.units);
  binned.forEach((trial, unit, bin, value) => {
    const [time, count] = [(firsts[trial] + bin + 0.5) * width, Math.round(value * toCount)];
    if (counts && count > 0) counts[unit][filled[unit]] = count;
    for (let left = counts ? Math.min(count, 1) : count; left > 0; left--)
      trains[unit][filled[unit]++] = time;
  });
  if (!counts) return { spikes: trains.map(cleanTrain) };
  const orders = trains.map((train) => [...train.keys()].sort((a, b) => train[a] - train[b]));
  const sorted = (own: Float64Array, unit: number): Float64Array =>
    Float64Array.from(orders[unit], (at) => own[at]);
  return { spikes: trains.map(sorted), spikeCounts: counts.map(sorted) };
}

export function sessionFromCounts(
  binned: Binned,
  parts: Pick<Session, 'name' | 'trials'> & {
    units: Unit[];
    grid: Grid;
    toCount: number;
    others: Variable[];
  },
  reading: Reading,
): Session {
  const { name, units, trials, grid, toCount } = parts;
  const { width } = grid;
  const { spikes, spikeCounts } = spikesOfCounts(binned, grid, toCount);
  requireSpikes(name, spikes);
  const observed = observedSpans(binned, grid);
  if (!binned.continuous) {
    // Trials of unequal length come padded with NaN.
    const spans = unite([...new Set(observed)].flat());
    trials.stop = trials.stop.map(
      (stop, trial) =>
        spans.findLast(([from]) => from < stop && from >= trials.start[trial] - width / 2)?.[1] ?? stop,
    );
  }
  return withoutSilentUnits(
    makeSession({
      name,
      units,
      spikes,
      ...(spikeCounts && { spikeCounts: spikeCounts.filter(({ length }) => length > 0) }),
      observed,
      clock: binned.continuous ? 'session' : 'trials',
      nativeBinSeconds: width,
      trials,
      behaviour: binnedSeries(binned, parts.others, grid),
      notes: reading.notes,
    }),
  );
}

/** [bins, units] The trials end to end, with NaN for what is not finite. */
function denseValues({ lengths, units, used, forEach }: Binned): Float64Array {
  const offsets = offsetsOf(lengths);
  checkArraySize(8 * units * lengths.reduce((a, b) => a + b, 0), used[0].name);
  const y = new Float64Array(units * offsets[lengths.length]);
  forEach(
    (trial, unit, bin, value) =>
      void (y[(offsets[trial] + bin) * units + unit] = Number.isFinite(value) ? value : NaN),
  );
  return y;
}

/** One continuous recording of values that are no counts, as signals. Its first bin starts at 0, as `trials` take it. */
export function sessionFromValues(
  binned: Binned,
  parts: Pick<Session, 'name' | 'trials' | 'units'> & { width: number; others: Variable[] },
  reading: Reading,
): Session {
  const { name, units, trials, width } = parts;
  const times = Float64Array.from({ length: binned.lengths[0] }, (_, bin) => (bin + 0.5) * width);
  return makeSession({
    name,
    units,
    spikes: units.map(() => new Float64Array(0)),
    signals: { kind: 'signal', times, values: denseValues(binned) },
    trials,
    behaviour: binnedSeries(binned, parts.others, { width, firsts: [0] }),
    notes: reading.notes,
  });
}

/** @param described [units] what the source tells of each */
export function arraysFromValues(
  binned: Binned,
  name: string,
  { width, from }: { width: number; from: number },
  own: OwnTimes | null,
  reading: Reading,
  described?: Unit[],
): ArraySource {
  const { lengths, units, used } = binned;
  reading.notes.push(
    `${used[0].name} does not hold counts, so it is fitted as it is, with no square root and no principal components.`,
  );
  return {
    name,
    simulated: false,
    y: denseValues(binned),
    channels: units,
    offsets: offsetsOf(lengths),
    inputs: null,
    test: null,
    binSeconds: width,
    alignedTo: null,
    startSeconds: from,
    events: (own?.events ?? []).map((event) => ({
      name: event.name,
      bins: event.times.map((time) => binPosition(time - from, width)),
    })),
    trialNumbers: Int32Array.from(lengths.keys()),
    conditions: own?.conditions,
    units: described,
    warnings: reading.notes,
  };
}
