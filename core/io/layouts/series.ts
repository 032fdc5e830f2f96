// Behaviour among variables: a vector of times, with arrays of as many rows beside it.
import type { BehaviourSeries } from '../../data/session/session.ts';
import { groupBy } from '../../numerics/lists.ts';
import { makeSeries, MAX_COLUMNS, MAX_VALUES } from '../behaviour.ts';
import { PER_SECOND, statedUnit, toSeconds } from '../clock.ts';
import { isNamed, listNames, TIME } from '../names.ts';
import { type NdArray, type Numbers, sizeOf, toRowMajor } from '../containers/npy.ts';
import type { Reading } from '../reading.ts';
import { admit, isIndex, plays } from '../roles.ts';
import { rangeOf, rises } from '../samples.ts';
import {
  holdsNumbers,
  isVector,
  type NumberValue,
  rowMajor,
  type Value,
  type Variable,
} from '../containers/variables.ts';

const TIME_ENDING = /[_ .]?(t|ts|times?|timestamps?)$/i;
const MIN_SAMPLES = 10;

/** As [samples, columns], whichever way it was stored. null where it has no axis of that many samples. */
export function asSamples(value: Value, samples: number): NdArray<Numbers> | null {
  const size = sizeOf(value.shape);
  const width = size / samples;
  if (value.kind !== 'numbers' || value.shape.length > 2 || !value.shape.includes(samples)) return null;
  if (width < 1 || width > MAX_COLUMNS || size > MAX_VALUES) return null;
  const shape = [samples, width];
  return { data: value.shape[0] === samples ? rowMajor(value) : toRowMajor(rowMajor(value), shape), shape };
}

function joinVectors(vectors: Variable<NumberValue>[], samples: number): NdArray<Numbers> {
  const data = new Float64Array(samples * vectors.length);
  vectors.forEach(({ value }, column) =>
    value.stored().forEach((entry, row) => (data[row * vectors.length + column] = entry)),
  );
  return { data, shape: [samples, vectors.length] };
}

/**
 * How many of a vector's times make a second: by the unit that it states, or else by the one that brings its last nearest to `end`.
 * @param scales how many of the spikes' and the trials' units make a second. Times are in one of these, or in s or ms.
 * @param end the last spike, in seconds
 */
export function scaleOf(
  clock: Variable<NumberValue>,
  scales: number[],
  end: number,
  reading: Reading,
): number {
  const last = rangeOf([clock.value.stored()])[1];
  const misfit = (scale: number): number => Math.abs(Math.log(last / scale / end));
  const stated = statedUnit(clock)?.unit;
  const scale =
    stated && stated !== 'samples'
      ? PER_SECOND[stated]
      : [1, 1000, ...scales].reduce((best, other) => (misfit(other) < misfit(best) ? other : best));
  if (scale !== 1)
    reading.notes.push(`${clock.name} was divided by ${scale} to give seconds, like the spikes'.`);
  return scale;
}

/** Takes `scales` and `end` as `scaleOf` does. */
export function findSeries(
  found: Variable[],
  scales: number[],
  end: number,
  reading: Reading,
): BehaviourSeries[] {
  const { inventory } = reading;
  const variables = admit(found, reading).filter((item) => !isIndex(item) && !inventory.isUsed(item));
  const byGroup = groupBy(variables, ({ group }) => group);
  return variables.filter(holdsNumbers).flatMap((clock) => {
    const samples = sizeOf(clock.value.shape);
    const bare = plays(clock, 'time', TIME);
    if (!(bare || plays(clock, 'time', /_(t|ts|times?|timestamps?)$/)) || !isVector(clock.value)) return [];
    const prefix = bare ? '' : clock.field.replace(TIME_ENDING, '');
    const beside = (byGroup.get(clock.group) ?? []).filter(
      (item) =>
        item !== clock &&
        item.value.shape.includes(samples) &&
        (item.role ? item.role === 'behaviour' : item.field.startsWith(prefix) && !isNamed(item.field, TIME)),
    );
    const given = clock.role !== undefined || beside.some(({ role }) => role);
    const members = beside.filter(holdsNumbers);
    if (members.length === 0 || (samples < MIN_SAMPLES && !given)) return [];
    const problem =
      samples > MAX_VALUES
        ? `It has over ${MAX_VALUES} samples, which is the limit.`
        : !given &&
          !rises(clock.value.stored()) &&
          `${clock.name} does not rise, as the times of samples do.`;
    if (problem) {
      for (const item of [clock, ...beside]) inventory.skip(item, problem);
      return [];
    }
    const texts = beside.filter(({ value }) => value.kind === 'text');
    for (const item of texts) inventory.skip(item, 'It holds text, so it is no behaviour.');
    if (texts.length > 0)
      reading.notes.push(
        `These hold text, and were not read as behaviour: ${listNames(texts.map(({ name }) => name))}.`,
      );

    const times = toSeconds(new Float64Array(clock.value.stored()), scaleOf(clock, scales, end, reading));
    const vectors = members.filter(({ value }) => isVector(value));
    const together = vectors.length <= MAX_COLUMNS && (clock.group || prefix) ? vectors : [];
    inventory.use(clock, 'time');
    const apart = members.flatMap((member) => {
      const array = together.includes(member) ? null : asSamples(member.value, samples);
      if (array || together.includes(member)) inventory.use(member, 'behaviour');
      else inventory.skip(member, `It is too large for behaviour, which has up to ${MAX_COLUMNS} columns.`);
      return array ? [makeSeries(member.name, times, array)] : [];
    });
    if (together.length === 0) return apart;
    const name = [clock.group, prefix].filter(Boolean).join('.');
    const columns = together.map(({ field }) => field);
    return [makeSeries(name, times, joinVectors(together, samples), null, columns), ...apart];
  });
}
