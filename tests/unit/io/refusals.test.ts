import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { deflateSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../../core/errors.ts';
import { readSource } from '../../../core/io/source.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { FIXTURES, folderWith, npzWith } from './files.ts';

const bytesOf = (path) => readFileSync(join(FIXTURES, path));
const open = (name, content) => readSource(join(folderWith({ [name]: content }), name.split('/')[0]));
const MAT_HEADER = bytesOf('mat-v7/session.mat').subarray(0, 128);
const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);

/** A MAT matrix element named "a". */
function matrix(type, [rows, columns], content = Buffer.alloc(0), size = 40 + content.length) {
  return Buffer.concat([words(14, size, 6, 8, type, 0, 5, 8, rows, columns, 0x10001, 97), content]);
}

function compressed(element) {
  const packed = deflateSync(element);
  return Buffer.concat([MAT_HEADER, words(15, packed.length), packed]);
}

test.each([
  ['a.nwb', '', /a.nwb is empty/],
  ['a.nwb', bytesOf('nwb/session.nwb').subarray(0, 100_000), /a.nwb is cut short/],
  ['a.nwb', 'some text', /a.nwb is not an HDF5 file/],
  ['a.nwb', '<!DOCTYPE html>', /a.nwb is a web page/],
  ['a.nwb', bytesOf('layouts/lzf.nwb'), /spike_times in a.nwb is compressed with the filter lzf/],
  ['a.nwb', bytesOf('layouts/oversized.nwb'), /2 GiB or more/],
  ['a.nwb.zarr/.zgroup', '{}', /a.nwb.zarr is a Zarr store/],
  ['a.mat', bytesOf('mat-v7/session.mat').subarray(0, 9000), /a.mat is cut short/],
  ['a.mat', bytesOf('layouts/cells-v73.mat').subarray(0, 9000), /a.mat is cut short/],
  ['a.mat', bytesOf('npz/session.npz'), /a.mat is named .mat, but is a zip archive.*\.npz/],
  ['a.mat', Buffer.alloc(300), /not a MAT-file of version 5 or later/],
  ['a.csv', bytesOf('nwb/session.nwb'), /a.csv is named .csv, but is an HDF5 file/],
  ['a.csv', bytesOf('csv/trials.csv'), /No spikes were found in a.csv.*--trials/],
  ['a.npy', Buffer.from('\x80\x04cos\nsystem\n', 'latin1'), /a.npy is a Python pickle/],
  ['a.npy', bytesOf('phy-ks4/ops.npy'), /a.npy holds pickled Python objects/],
  ['a.csv', 'unit,time,count\n1,0.1,3\n2,0.1,0\n', /a row is a bin, but a.time does not step evenly/],
  ['spikes.csv', 'unit,time\n1,0.1\n2,oops\n', /spikes.time must hold numbers, but holds "oops"/],
])('refusal %#, of %s, names the file and the cause', async (name, content, message) => {
  const reading = open(name, content);
  await expect(reading).rejects.toThrow(message);
  await expect(reading).rejects.toBeInstanceOf(UserError);
});

test('MAT: limits on nesting, cells and unpacked size come before the memory is taken', async () => {
  let nested = matrix(1, [0, 0]);
  for (let depth = 0; depth < 40; depth++) nested = matrix(1, [1, 1], nested);
  await expect(open('a.mat', compressed(nested))).rejects.toThrow(/over 32 deep/);
  await expect(open('a.mat', compressed(matrix(1, [60_000, 60_000])))).rejects.toThrow(/over 4000000 cells/);
  await expect(open('a.mat', compressed(matrix(1, [1, 1], undefined, 2 ** 31)))).rejects.toThrow(
    /2 GiB or more/,
  );
  await expect(open('a.mat', compressed(matrix(1, [1, 1], undefined, 2 ** 29)))).rejects.toThrow(
    /500 times its size/,
  );
  const understated = matrix(1, [1, 1], Buffer.alloc(2 ** 24), 48);
  await expect(open('a.mat', compressed(understated))).rejects.toThrow(/cannot be decompressed/);
});

test('npz: a changed value fails its checksum', async () => {
  const file = readFileSync(
    npzWith({
      y: [
        [1, 2],
        [3, 4],
        [5, 6],
      ],
    }),
  );
  file[file.indexOf('NUMPY') + 140] ^= 1;
  await expect(open('a.npz', file)).rejects.toThrow(/"y" in a.npz fails its checksum/);
});

test.each([
  'layouts/plain-v6.mat',
  'layouts/sparse-trials.mat',
  'layouts/indexed.npz',
  'layouts/bare-tensor.npy',
  'layouts/named-units/spikes.csv',
  'layouts/long-by-trial/spikes.csv',
])('a mutated %s gives a summary or a message', async (sample) => {
  const original = bytesOf(sample);
  const path = join(folderWith(), basename(sample));
  const place = fc.oneof(
    fc.nat(original.length - 1),
    fc.nat(400),
    fc.nat(400).map((back) => original.length - 1 - back),
  );
  const edits = fc.array(fc.tuple(place, fc.oneof(fc.nat(255), fc.constantFrom(0, 10, 34, 44, 255))), {
    minLength: 1,
    maxLength: 4,
  });
  const holds = async (changes, cut) => {
    const bytes = Buffer.from(original);
    for (const [at, byte] of changes) bytes[at] = byte;
    writeFileSync(path, bytes.subarray(0, cut ?? undefined));
    const outcome = await runOperation({ kind: 'import', path }).catch((error) => error);
    if (outcome instanceof Error && !(outcome instanceof UserError)) throw outcome;
    expect(outcome.kind ?? outcome.message).toBeTruthy();
  };
  const cuts = fc.oneof({ arbitrary: fc.constant(null), weight: 5 }, { arbitrary: place, weight: 1 });
  await fc.assert(fc.asyncProperty(edits, cuts, holds), { seed: 4, numRuns: 200 });
});
