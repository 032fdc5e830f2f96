import { requireOneClock } from '../../data/session/restart.ts';
import { UserError } from '../../errors.ts';
import { damaged } from '../disk/files.ts';

export const MAX_UNIT_ID = 10_000_000;
export const MAX_UNITS = 200_000;

export interface SpikeTrains {
  /** The ids that have spikes, in rising order. */
  ids: number[];
  /** Per id, its times in rising order. */
  trains: Float64Array[];
  /** Spikes left out for lacking a time or a unit (NaN, or a negative id). */
  skipped: number;
}

/**
 * Splits flat spikes by unit.
 * @param name how messages call the file of ids
 */
export function groupSpikes(
  times: ArrayLike<number>,
  units: ArrayLike<number>,
  name: string,
  most = MAX_UNITS,
): SpikeTrains {
  let counts = new Int32Array(1024);
  let kept = 0;
  let unitCount = 0;
  for (let i = 0; i < times.length; i++) {
    const id = units[i];
    if (!(id >= 0 && Number.isFinite(times[i]))) continue;
    if (!Number.isInteger(id) || id > MAX_UNIT_ID) {
      throw new UserError(`${name} holds the unit id ${id}. Ids must be whole numbers up to ${MAX_UNIT_ID}.`);
    }
    if (id >= counts.length) {
      const grown = new Int32Array(2 * id);
      grown.set(counts);
      counts = grown;
    }
    if (counts[id]++ === 0) checkUnitCount(++unitCount, name, most);
    kept++;
  }

  const grouped = new Float64Array(kept);
  const next = new Int32Array(counts.length);
  const result: SpikeTrains = { ids: [], trains: [], skipped: times.length - kept };
  for (let id = 0, start = 0; id < counts.length; start += counts[id++]) {
    if (counts[id] === 0) continue;
    next[id] = start;
    result.ids.push(id);
    result.trains.push(grouped.subarray(start, start + counts[id]));
  }
  for (let i = 0; i < times.length; i++) {
    if (units[i] >= 0 && Number.isFinite(times[i])) grouped[next[units[i]]++] = times[i];
  }
  requireOneClock(result.trains, name);
  for (const train of result.trains) if (!isRising(train)) train.sort();
  return result;
}

export function checkUnitCount(units: number, name: string, most = MAX_UNITS): void {
  if (units <= most) return;
  throw new UserError(
    `${name} gives over ${most} units, which is the limit. Check that it holds what you mean.`,
  );
}

/**
 * Cuts values laid row after row. Each of `ends` is where its row stops, in items of `width` values.
 * @param name how messages call `ends`
 */
export function splitRagged(
  values: Float64Array,
  ends: ArrayLike<number>,
  name: string,
  width = 1,
): Float64Array[] {
  checkUnitCount(ends.length, name);
  const rows = Array.from(ends, (end, row) => [(ends[row - 1] ?? 0) * width, end * width]);
  if (rows.some(([start, end]) => !(end >= start)) || (rows.at(-1)?.[1] ?? 0) !== values.length) {
    throw damaged(name, `does not rise to ${values.length / width}, the length of what it indexes`);
  }
  return rows.map(([start, end]) => values.subarray(start, end));
}

/** One unit's finite times in rising order. It may be `times` itself, sorted in place. */
export function cleanTrain(times: Float64Array): Float64Array {
  let finite = true;
  for (let i = 0; finite && i < times.length; i++) finite = Number.isFinite(times[i]);
  const train = finite ? times : times.filter(Number.isFinite);
  return isRising(train) ? train : train.sort();
}

/** The same for all the units, whose times must be on one clock. @param name how messages call them */
export function cleanTrains(trains: Float64Array[], name: string): Float64Array[] {
  requireOneClock(trains, name);
  return trains.map(cleanTrain);
}

function isRising(train: Float64Array): boolean {
  for (let i = 1; i < train.length; i++) if (train[i] < train[i - 1]) return false;
  return true;
}
