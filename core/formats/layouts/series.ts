// Behaviour among variables: a vector of times, with arrays of as many rows beside it.
import type { BehaviourSeries } from '../../data/session.ts';
import { makeSeries, MAX_COLUMNS, MAX_VALUES } from '../behaviour.ts';
import { toSeconds } from '../clock.ts';
import { isNamed, listNames, TIME, unitInName } from '../names.ts';
import { type NdArray, type Numbers, sizeOf, toRowMajor } from '../npy.ts';
import type { Reading } from '../reading.ts';
import { rangeOf, rises } from '../samples.ts';
import {
  holdsNumbers,
  isVector,
  type NumberValue,
  rowMajor,
  type Value,
  type Variable,
} from '../variables.ts';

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
 * @param scales how many of the spikes' and the trials' units make a second. Times are in one of these, or in s or ms.
 * @param end the last spike, in seconds
 */
export function findSeries(
  variables: Variable[],
  scales: number[],
  end: number,
  reading: Reading,
): BehaviourSeries[] {
  const numeric = variables.filter(holdsNumbers);
  const timed = new Set(variables.filter(({ field }) => isNamed(field, TIME)).map(({ group }) => group));
  const texts = variables.filter(
    ({ group, value }) =>
      group && timed.has(group) && value.kind === 'text' && sizeOf(value.shape) >= MIN_SAMPLES,
  );
  if (texts.length > 0)
    reading.notes.push(
      `These hold text, and were not read as behaviour: ${listNames(texts.map(({ name }) => name))}.`,
    );
  return numeric.flatMap((clock) => {
    const samples = sizeOf(clock.value.shape);
    const bare = isNamed(clock.field, TIME);
    if (!(bare || isNamed(clock.field, /_(t|ts|times?|timestamps?)$/)) || !isVector(clock.value)) return [];
    if (samples < MIN_SAMPLES || samples > MAX_VALUES) return [];
    const prefix = bare ? '' : clock.field.replace(TIME_ENDING, '');
    const members = numeric.filter(
      (item) =>
        item !== clock &&
        item.group === clock.group &&
        item.field.startsWith(prefix) &&
        item.value.shape.includes(samples) &&
        !isNamed(item.field, TIME),
    );
    if (members.length === 0 || !rises(clock.value.stored())) return [];
    const last = rangeOf([clock.value.stored()])[1];
    const misfit = (scale: number): number => Math.abs(Math.log(last / scale / end));
    const named = unitInName(clock.field);
    const scale =
      named === 's'
        ? 1
        : named === 'ms'
          ? 1000
          : [1, 1000, ...scales].reduce((best, other) => (misfit(other) < misfit(best) ? other : best));
    if (scale !== 1)
      reading.notes.push(`${clock.name} was divided by ${scale} to give seconds, like the spikes'.`);
    const times = toSeconds(new Float64Array(clock.value.stored()), scale);
    const vectors = members.filter(({ value }) => isVector(value));
    const together = vectors.length <= MAX_COLUMNS && (clock.group || prefix) ? vectors : [];
    const apart = members.flatMap((member) => {
      const array = together.includes(member) ? null : asSamples(member.value, samples);
      return array ? [makeSeries(member.name, times, array)] : [];
    });
    if (together.length === 0) return apart;
    const name = [clock.group, prefix].filter(Boolean).join('.');
    return [
      makeSeries(
        name,
        times,
        joinVectors(together, samples),
        null,
        together.map(({ field }) => field),
      ),
      ...apart,
    ];
  });
}
