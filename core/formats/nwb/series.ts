// Behaviour: any group under /processing or /acquisition with `data` and a time base.
import type { BehaviourSeries } from '../../data/session.ts';
import { UserError } from '../../errors.ts';
import { makeSeries, MAX_COLUMNS, MAX_VALUES } from '../behaviour.ts';
import {
  addressOf,
  attribute,
  contentOf,
  type Dataset,
  datasetIn,
  type Group,
  groupIn,
  type Hdf5,
  shapeOf,
} from '../hdf5.ts';
import { sizeOf } from '../npy.ts';
import { listNames } from '../names.ts';
import type { Reading } from '../reading.ts';
import { childGroups } from './table.ts';

const MAX_DEPTH = 8;
const MAX_GROUPS = 5000;
const NOT_BEHAVIOUR =
  /Electrical|SpikeEvent|Image|Photon|Clamp|RoiResponse|Decomposition|Interval|Annotation|Index/;

/** The groups under some, each once however many links lead to it. */
export function walk(tops: (Group | undefined)[]): Group[] {
  const queue = tops.flatMap((group) => (group ? [{ group, depth: 0 }] : []));
  const seen = new Set<string>();
  for (const { group, depth } of queue) {
    if (depth === MAX_DEPTH || queue.length > MAX_GROUPS) continue;
    for (const inner of childGroups(group)) {
      const address = addressOf(inner.create_reference());
      if (!seen.has(address)) queue.push({ group: inner, depth: depth + 1 });
      seen.add(address);
    }
  }
  return queue.map(({ group }) => group);
}

function sampleTimes(hdf5: Hdf5, group: Group, samples: number): ArrayLike<number> {
  const [timestamps, start] = ['timestamps', 'starting_time'].map((name) => datasetIn(group, name));
  if (timestamps && sizeOf(shapeOf(timestamps)) === samples) return hdf5.numbers(timestamps);
  const rate = Number(start && attribute(start, 'rate'));
  if (timestamps || !start || !(rate > 0))
    throw new UserError('It has neither a time for each sample nor a rate.');
  const [first] = hdf5.numbers(start);
  return new Float64Array(samples).map((_, sample) => first + sample / rate);
}

function readSeries(hdf5: Hdf5, group: Group, data: Dataset, name: string): BehaviourSeries {
  const shape = shapeOf(data);
  const times = sampleTimes(hdf5, group, shape[0]);
  const series = makeSeries(
    name,
    times,
    { data: hdf5.numbers(data), shape },
    String(attribute(data, 'unit') ?? '') || null,
  );
  const [conversion, offset] = [attribute(data, 'conversion') ?? 1, attribute(data, 'offset') ?? 0].map(
    Number,
  );
  // A conversion stored as float32 is meant as its short decimal.
  const factor = Math.fround(conversion) === conversion ? Number(conversion.toPrecision(7)) : conversion;
  for (let i = 0; i < series.values.length; i++) series.values[i] = series.values[i] * factor + offset;
  return series;
}

/** Shapes are looked at first, so raw voltage is never read. */
export async function readBehaviour(hdf5: Hdf5, reading: Reading): Promise<BehaviourSeries[]> {
  const found = walk(['processing', 'acquisition'].map((name) => groupIn(hdf5.root, name))).flatMap(
    (group) => {
      const data = datasetIn(group, 'data');
      if (
        !data ||
        contentOf(data) !== 'numbers' ||
        NOT_BEHAVIOUR.test(String(attribute(group, 'neurodata_type')))
      )
        return [];
      const shape = shapeOf(data);
      const timed = group.keys().some((name) => name === 'timestamps' || name === 'starting_time');
      const fits = shape.length <= 2 && shape[0] > 1 && sizeOf(shape) > 0 && (shape[1] ?? 1) <= MAX_COLUMNS;
      return timed && fits
        ? [{ group, data, size: sizeOf(shape), name: group.path.split('/').at(-1) ?? '' }]
        : [];
    },
  );
  let left = MAX_VALUES;
  const tooLarge = found.toSorted((a, b) => a.size - b.size).filter(({ size }) => (left -= size) < 0);
  if (tooLarge.length > 0) {
    reading.notes.push(
      `Behaviour is limited to ${MAX_VALUES} values, so these were not read: ${listNames(tooLarge.map(({ name }) => name))}.`,
    );
  }
  const all: BehaviourSeries[] = [];
  for (const item of found.filter((other) => !tooLarge.includes(other))) {
    const name = found.some((other) => other !== item && other.name === item.name)
      ? item.group.path.slice(1)
      : item.name;
    await reading.optional(name, () => all.push(readSeries(hdf5, item.group, item.data, name)));
  }
  return all;
}
