import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isNwb, withHdf5 } from '../../../core/io/containers/hdf5.ts';
import { readHdf5Variables } from '../../../core/io/containers/hdf5-variables.ts';
import { FIXTURES } from './files.ts';

function plain(value) {
  if (value.kind === 'skipped') return value.reason;
  return value.kind === 'cell' ? value.items.map(plain) : Array.from(value.stored());
}

const read = (name) =>
  withHdf5(join(FIXTURES, 'hdf5', name), (hdf5) =>
    Object.fromEntries(readHdf5Variables(hdf5).map(({ name, value }) => [name, plain(value)])),
  );

test('datasets, fields, rows of any length and attributes are variables, and other types are named', async () => {
  const unread = expect.stringMatching(/types.h5 holds a type of value that is not read/);
  expect(await read('types.h5')).toEqual({
    fs: [30000],
    areas: ['CA1', 'DG'],
    'probe.counts': [0, 1, 2, 3, 4, 5],
    'probe.counts.bin_size': [0.02],
    'spikes.unit': [7, 9],
    'spikes.time': [2.5, 3.5],
    'spikes.tag': ['ab', 'c'],
    'spikes.xy': [1, 2, 3, 4],
    'spikes.swapped': unread,
    trains: [[1, 2], [3], []],
    quality: ['good', 'noise'],
    flags: [1, 0],
    mouse: ['m1'],
    half: unread,
    complex: unread,
  });
});

test('links are followed once, and each that leads nowhere says why', async () => {
  const said = (pattern) => expect.stringMatching(pattern);
  expect(await read('links.h5')).toEqual({
    'own.values': [1, 2],
    'own.itself': said(/another name for \/own\./),
    alias: said(/another name for \/own\/values/),
    chain: [5, 6],
    'outer.values': said(/another name for \/chain/),
    dangling: said(/link to \/no\/where, which links.h5 lacks/),
    circle: said(/chain that does not end/),
    there_and_back: said(/chain that does not end/),
    no_file: said(/absent.h5, which is not beside links.h5/),
    no_target: said(/which linked.h5 lacks/),
    not_hdf5: said(/make.py, which cannot be read as HDF5/),
  });
});

test('NWB is told from plain HDF5', async () => {
  expect(await withHdf5(join(FIXTURES, 'nwb/session.nwb'), isNwb)).toBe(true);
  expect(await withHdf5(join(FIXTURES, 'hdf5/types.h5'), isNwb)).toBe(false);
});
