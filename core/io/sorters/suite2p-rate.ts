// The frame rate of a suite2p folder.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readRange } from '../disk/files.ts';
import type { Reading } from '../reading.ts';

const SETTINGS_FILES = ['ops.npy', 'settings.npy'];
const MAX_SETTINGS_BYTES = 2 ** 26;
/** suite2p keeps this where it was not told the rate. */
const UNSET_HERTZ = 10;
const [LEAST_HERTZ, MOST_HERTZ] = [0.01, 1e5];

/* eslint-disable no-control-regex -- a pickle's opcodes are bytes */
/** The string "fs" in a pickle, with its entry in the memo. */
const KEY = /(?:X\x02\0\0\0|\x8c\x02)fs(?:\x94|q.|r.{4})?/s;
/** How a number may follow it: as Python's float or integer, or as the bytes of NumPy's float64. */
const NUMBERS: [RegExp, (bytes: Buffer) => number][] = [
  [/^G(.{8})/s, (bytes) => bytes.readDoubleBE()],
  [/^K(.)/s, (bytes) => bytes[0]],
  [/^M(..)/s, (bytes) => bytes.readUInt16LE()],
  [/^(?:h.|j.{4}|c?\x8c?.?numpy)(?:(?!C[\x01-\x04]).)*?C\x08(.{8})/s, (bytes) => bytes.readDoubleLE()],
];
/* eslint-enable no-control-regex */
const NUMBER_BYTES = 200;

/** The settings are a pickle, which is only ever searched as bytes. undefined where they show no rate. */
function searchRate(path: string): number | undefined {
  const text = readRange(path, 0, MAX_SETTINGS_BYTES).toString('latin1');
  const key = KEY.exec(text);
  const after = key ? text.slice(key.index + key[0].length).slice(0, NUMBER_BYTES) : '';
  return NUMBERS.flatMap(([pattern, decode]) => {
    const bytes = pattern.exec(after)?.[1];
    return bytes === undefined ? [] : decode(Buffer.from(bytes, 'latin1'));
  }).find((hertz) => hertz >= LEAST_HERTZ && hertz <= MOST_HERTZ);
}

/** Frames a second, in one plane. The settings are taken from the first of `folders` to have them. */
export function frameRate(folders: string[], reading: Reading): number {
  const paths = folders
    .flatMap((folder) => SETTINGS_FILES.map((name) => join(folder, name)))
    .filter(existsSync);
  const path = paths.find(searchRate);
  const hertz = path === undefined ? undefined : searchRate(path);
  const known = !path
    ? 'The folder does not say how many frames a second each plane has.'
    : hertz === UNSET_HERTZ
      ? `${basename(path)} says ${hertz} frames a second, but so does suite2p whenever it was not told.`
      : `${basename(path)} says so.`;
  const [best, settled] = [hertz ?? UNSET_HERTZ, hertz !== undefined && hertz !== UNSET_HERTZ];
  return reading.choices.sourceBin !== undefined && reading.choices.sampleRate === undefined
    ? 1 / reading.decide('sourceBin', { known, best: 1 / best, settled })
    : reading.decide('sampleRate', { known, best, settled });
}
