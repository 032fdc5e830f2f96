// The wheel, and any other object that has timestamps.
import { basename } from 'node:path';
import type { BehaviourSeries } from '../../data/session.ts';
import { UserError } from '../../errors.ts';
import { makeSeries, MAX_COLUMNS, MAX_VALUES } from '../behaviour.ts';
import { fileSize, readBytes } from '../files.ts';
import { type NdArray, type Numbers, parseNpy } from '../npy.ts';
import type { Reading } from '../reading.ts';
import { type AlfFile, collectionFiles } from './folders.ts';

const NOT_BEHAVIOUR = /^(spikes|passingSpikes|clusters|templates|channels|trials|ephys|lfp)/i;
const UNITS: Record<string, string> = { 'wheel.position': 'rad', 'wheel.velocity': 'rad/s' };

function readArray({ path }: AlfFile): NdArray<Numbers> {
  if (fileSize(path) > 8 * MAX_VALUES)
    throw new UserError(`${basename(path)} is too large for a behaviour series.`);
  const { data, shape } = parseNpy(readBytes(path), basename(path));
  if (Array.isArray(data)) throw new UserError(`${basename(path)} holds text.`);
  return { data, shape };
}

/** Timestamps are one a sample, or rows of (sample number, seconds) to interpolate between. */
function sampleTimes({ data, shape }: NdArray<Numbers>, samples: number): ArrayLike<number> {
  if (shape[1] !== 2 || shape[0] < 2) return data;
  let at = 0;
  return Float64Array.from({ length: samples }, (_, sample) => {
    while (at + 4 < data.length && sample > data[at + 2]) at += 2;
    return data[at + 1] + ((sample - data[at]) * (data[at + 3] - data[at + 1])) / (data[at + 2] - data[at]);
  });
}

export async function readBehaviour(folders: string[], reading: Reading): Promise<BehaviourSeries[]> {
  const files = folders
    .flatMap(collectionFiles)
    .filter(({ object, extension }) => extension === 'npy' && !NOT_BEHAVIOUR.test(object));
  // Later revisions come later, and so win.
  const latest = new Map(files.map((file) => [`${file.object}.${file.attribute}`, file]));
  const all: BehaviourSeries[] = [];
  for (const [name, file] of latest) {
    const isSampled = /wheel$|camera/i.test(file.object);
    const clock =
      latest.get(`${file.object}.timestamps`) ?? (isSampled ? latest.get(`${file.object}.times`) : undefined);
    if (!clock || /^time(stamp)?s/.test(file.attribute)) continue;
    await reading.optional(name, () => {
      const array = readArray(file);
      const [samples, width = 1] = array.shape;
      if (array.shape.length > 2 || width > MAX_COLUMNS) return;
      const times = sampleTimes(readArray(clock), samples);
      if (times.length !== samples)
        throw new UserError(`It has ${samples} rows and ${times.length} timestamps.`);
      // Steinmetz et al.'s wheel counts an encoder's ticks.
      all.push(makeSeries(name, times, array, (file.namespace === 'ibl' && UNITS[name]) || null));
    });
  }
  return all;
}
