// Finds the training bins that a test source holds too, by their content: a copy may have any name, and any clock.
import { crc32 } from 'node:zlib';
import { firstFrom } from '../data/binning/bins.ts';
import type { Block, Recording } from './movement.ts';

/** Two runs of bins are the same data if they agree through this many changes of a unit's count. */
const LEAST_CHANGES = 64;
/** Two trains are the same data where they agree on this many intervals in a row, of which so many differ. */
const [INTERVALS, LEAST_DISTINCT] = [24, 6];
/** In seconds. No sample rate's tick falls on its edges. */
const GRAIN = 0.000_370_1;
const [UNITS_COMPARED, MOST_SPIKES] = [8, 200_000];

/** Rows of `width` values. */
interface Rows {
  values: Float64Array;
  width: number;
}

const bytesOf = ({ values, width }: Rows, from: number, to: number): Buffer =>
  Buffer.from(values.buffer, values.byteOffset + 8 * from * width, 8 * (to - from) * width);

/**
 * The longest runs of rows that `a` and `b` share.
 * @param endsOf [rows] for each row, the end of a run from it that is too long to recur by chance; 0 for none
 */
function sharedRuns(
  a: Rows,
  b: Rows,
  endsOf: (rows: Rows) => Int32Array,
): { a: number; b: number; rows: number }[] {
  const [endsA, endsB] = [a, b].map(endsOf);
  const starts = new Map<number, number>();
  endsB.forEach((end, row) => end > 0 && starts.set(crc32(bytesOf(b, row, end)), row));
  const agree = (i: number, j: number): boolean =>
    Math.min(i, j) >= 0 &&
    i < endsA.length &&
    j < endsB.length &&
    bytesOf(a, i, i + 1).equals(bytesOf(b, j, j + 1));
  const runs = [];
  for (let row = 0, reached = 0; row < endsA.length; row++) {
    const other = endsA[row] > 0 ? starts.get(crc32(bytesOf(a, row, endsA[row]))) : undefined;
    if (other === undefined) continue;
    let [before, after] = [0, 0];
    while (agree(row + after, other + after)) after++;
    if (row + after < endsA[row]) continue;
    while (row - before > reached && agree(row - before - 1, other - before - 1)) before++;
    runs.push({ a: row - before, b: other - before, rows: before + after });
    reached = row + after;
    row = reached - 1;
  }
  return runs;
}

function endsOfCounts({ values, width }: Rows): Int32Array {
  const changes = new Float64Array(values.length / width);
  for (let at = width; at < values.length; at++)
    if (Math.abs(values[at] - values[at - width]) > 0) changes[Math.floor(at / width)]++;
  for (let row = 1; row < changes.length; row++) changes[row] += changes[row - 1];
  return Int32Array.from(changes, (before, row) => {
    const last = firstFrom(changes, before + LEAST_CHANGES);
    return last < changes.length && changes[row + 1] > before ? last + 1 : 0;
  });
}

const endsOfIntervals = ({ values }: Rows): Int32Array =>
  Int32Array.from(values, (_, row) => {
    const end = row + INTERVALS;
    return end <= values.length && new Set(values.subarray(row, end)).size >= LEAST_DISTINCT ? end : 0;
  });

const intervalsOf = (train: Float64Array): Rows => ({
  values: train.slice(1).map((time, i) => Math.round((time - train[i]) / GRAIN)),
  width: 1,
});

/** Marks the training bins that lie where a busy unit's spikes recur in the test bins, whose edges may lie elsewhere. */
function markBySpikes(shared: Uint8Array, own: Recording, other: Recording): void {
  const { trains = [], block, binSeconds } = own;
  const [tested, width] = [other.block.times, binSeconds ?? 0];
  const sizeOf = (unit: number): number => trains[unit].length;
  const busiest = [...trains.keys()]
    .sort(
      (a, b) => Number(sizeOf(a) > MOST_SPIKES) - Number(sizeOf(b) > MOST_SPIKES) || sizeOf(b) - sizeOf(a),
    )
    .slice(0, UNITS_COMPARED);
  for (const unit of busiest) {
    const [ours, theirs] = [trains[unit], other.trains?.[unit] ?? new Float64Array(0)];
    for (const { a, b, rows } of sharedRuns(intervalsOf(ours), intervalsOf(theirs), endsOfIntervals)) {
      // Where either train begins or ends, the silence beyond it is shared too.
      const from = a === 0 || b === 0 ? -Infinity : ours[a] - width / 2;
      const to =
        a + rows + 1 === ours.length || b + rows + 1 === theirs.length
          ? Infinity
          : ours[a + rows] + width / 2;
      const [first, end] = [from, to].map((time) => firstFrom(block.times, time));
      for (let row = first; row < end; row++) {
        const time = block.times[row] + theirs[b] - ours[a];
        if (tested[firstFrom(tested, time - 0.999 * width)] < time + 0.999 * width) shared[row] = 1;
      }
    }
  }
}

/** [training bins] 1 where the test source has that bin's data too. The two have the same units. */
export function sharedBins(own: Recording, other: Recording): Uint8Array {
  const shared = new Uint8Array(own.block.times.length);
  const rowsOf = ({ counts, N }: Block): Rows => ({ values: counts, width: N });
  const [ours, theirs] = [own.block, other.block].map(rowsOf);
  if (bytesOf(ours, 0, shared.length).equals(bytesOf(theirs, 0, other.block.times.length)))
    return shared.fill(1);
  for (const { a, rows } of sharedRuns(ours, theirs, endsOfCounts)) shared.fill(1, a, a + rows);
  markBySpikes(shared, own, other);
  return shared;
}
