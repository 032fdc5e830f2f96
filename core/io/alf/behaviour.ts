// The wheel, the cameras, and any other object that has timestamps.
import { basename } from 'node:path';
import type { BehaviourSeries } from '../../data/session/session.ts';
import { sideBySide } from '../../data/values.ts';
import { UserError } from '../../errors.ts';
import { makeSeries, MAX_COLUMNS, MAX_VALUES } from '../behaviour.ts';
import { type NdArray, type Numbers, readNpy, sizeOf } from '../containers/npy.ts';
import { isNumeric, numbersOf } from '../containers/table.ts';
import { fileSize } from '../disk/files.ts';
import { namedByPath } from '../inventory.ts';
import type { Reading } from '../reading.ts';
import type { AlfFile } from './folders.ts';
import { AlfObject, nameOf } from './object.ts';

const UNITS: Record<string, string> = { 'wheel.position': 'rad', 'wheel.velocity': 'rad/s' };
const CAMERA = /camera/i;

/** Whether an object's `times` are those of samples, and not of events. */
export const isSampled = (object: string): boolean => CAMERA.test(object) || /wheel$/i.test(object);

/** [samples, columns], with the names of a table's columns. */
type Samples = NdArray<Numbers> & { columns?: string[] };

const tooLarge = ({ path }: AlfFile): UserError =>
  new UserError(`${basename(path)} is too large for a behaviour series.`);

function readArray(file: AlfFile): NdArray<Numbers> {
  if (fileSize(file.path) > 8 * MAX_VALUES) throw tooLarge(file);
  const { data, shape } = readNpy(file.path);
  if (Array.isArray(data)) throw new UserError(`${basename(file.path)} holds text.`);
  return { data, shape };
}

/** The numeric columns of a table, and no others than the user leaves in. null where it is too wide. */
async function readTable(file: AlfFile, { inventory }: Reading): Promise<Samples | null> {
  // A table of tracked points is wide and long, and its shape alone rules it out.
  const isParquet = !/sv$/i.test(file.extension);
  const shape = isParquet ? await (await import('../containers/parquet.ts')).parquetShape(file.path) : [];
  if (isParquet) inventory.found(nameOf(file), shape);
  if (shape[1] > MAX_COLUMNS + 1) return null;
  if (sizeOf(shape) > MAX_VALUES || fileSize(file.path) > 8 * MAX_VALUES) throw tooLarge(file);
  const table = await new AlfObject([file], file.object, inventory).listed(file.attribute);
  const kept = [...table].filter(
    ([name, column]) => isNumeric(column) && inventory.roleOf(nameOf(file, name)) !== 'unused',
  );
  if (kept.length === 0) throw new UserError(`${basename(file.path)} has no column of numbers.`);
  const [rows, columns] = [kept[0][1].length, kept.map(([name]) => name)];
  const parts = kept.map(([name, column]) => numbersOf(column, name));
  return { data: sideBySide(parts, rows), shape: [rows, columns.length], columns };
}

/** Timestamps are one a sample, or rows of (sample number, seconds) to interpolate between. */
function sampleTimes({ data, shape }: NdArray<Numbers>, samples: number): Numbers {
  if (shape[1] !== 2 || shape[0] < 2) return data;
  let at = 0;
  return Float64Array.from({ length: samples }, (_, sample) => {
    while (at + 4 < data.length && sample > data[at + 2]) at += 2;
    return data[at + 1] + ((sample - data[at]) * (data[at + 3] - data[at + 1])) / (data[at + 2] - data[at]);
  });
}

async function readSeries(file: AlfFile, clock: AlfFile, reading: Reading): Promise<BehaviourSeries | null> {
  const { inventory, notes } = reading;
  const { name } = nameOf(file);
  const array: Samples | null = file.extension === 'npy' ? readArray(file) : await readTable(file, reading);
  if (!array || array.shape.length > 2 || array.shape[1] > MAX_COLUMNS) {
    inventory.skip(
      nameOf(file),
      `It has over ${MAX_COLUMNS} values a sample, which is the limit for behaviour.`,
    );
    return null;
  }
  const [samples] = array.shape;
  const all = sampleTimes(readArray(clock), samples);
  const spare = all.length - samples;
  if (spare !== 0 && !(spare > 0 && CAMERA.test(file.object)))
    throw new UserError(`It has ${samples} rows and ${all.length} timestamps.`);
  // A camera sends pulses before its first frame is saved.
  if (spare > 0)
    notes.push(
      `${name} has ${spare} fewer frames than timestamps. The last timestamps were kept, as ibllib does.`,
    );
  for (const column of [undefined, ...(array.columns ?? [])])
    inventory.use(nameOf(file, column), 'behaviour');
  inventory.use(nameOf(clock), 'time');
  // Steinmetz et al.'s wheel counts an encoder's ticks.
  const unit = (file.namespace === 'ibl' && UNITS[name]) || null;
  return makeSeries(name, all.subarray(spare), array, unit, array.columns);
}

/** @param files one for each attribute */
export async function readBehaviour(files: AlfFile[], reading: Reading): Promise<BehaviourSeries[]> {
  const { inventory } = reading;
  const all: BehaviourSeries[] = [];
  for (const file of files) {
    const role = inventory.roleOf(nameOf(file));
    const siblings = files.filter(({ object }) => object === file.object);
    const clock =
      siblings.find((own) => inventory.roleOf(nameOf(own)) === 'time') ??
      siblings.find(({ attribute }) => attribute === 'timestamps') ??
      siblings.find(
        ({ attribute }) => attribute === 'times' && (role === 'behaviour' || isSampled(file.object)),
      );
    if (!clock || clock === file || /^time(stamp)?s/.test(file.attribute)) continue;
    // A note calls it by its whole name.
    const item = namedByPath(nameOf(file).name);
    const series =
      (role ?? 'behaviour') === 'behaviour' &&
      (await reading.optional(item, () => readSeries(file, clock, reading)));
    if (series) all.push(series);
  }
  return all;
}
