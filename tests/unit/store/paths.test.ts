import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { distinctEnds, refuseWritingInto, withoutFolders } from '../../../core/store/paths.ts';
import { folderWith } from '../io/files.ts';

test('on a disk that ignores case, Data/ is the source data/', () => {
  const folder = folderWith({ 'data/spikes.csv': '' });
  const write = () => refuseWritingInto([join(folder, 'data')], [join(folder, 'Data', 'out', 'fit.npz')]);
  // Such a disk finds the folder by either name, and Node keeps the spelling that it was given.
  const folded = (path) => path.replace(join(folder, 'Data'), join(folder, 'data'));
  const { existsSync, statSync } = fs;
  vi.spyOn(fs, 'existsSync').mockImplementation((path) => existsSync(folded(path)));
  vi.spyOn(fs, 'statSync').mockImplementation((path, options) => statSync(folded(path), options));
  vi.spyOn(fs, 'realpathSync').mockImplementation((path) => path);
  syncBuiltinESMExports();
  onTestFinished(() => (vi.restoreAllMocks(), syncBuiltinESMExports()));
  expect(write).toThrow(/would change the source/);
  expect(() => refuseWritingInto([join(folder, 'data')], [join(folder, 'data2', 'fit.npz')])).not.toThrow();
});

test.skipIf(process.platform === 'win32')(
  'what is shared names no folder above its files, nor the user',
  () => {
    const mine = join(homedir(), 'm1');
    expect(distinctEnds([mine, '/archive/m2'], 3)).toEqual(['~/m1', '/archive/m2']);
    expect(distinctEnds([], 1)).toEqual([]);
    expect(distinctEnds(['/lab/a', '/lab/a'], 1)).toEqual(['a', 'a']);
    expect(distinctEnds(['/lab/a/fit', '/lab/b/fit'], 1)).toEqual(['a/fit', 'b/fit']);
    expect(withoutFolders(`Cannot read /lab/ann b/t.csv, nor ${mine}.`, ['/lab/ann b/t.csv'])).toBe(
      'Cannot read t.csv, nor m1.',
    );
  },
);
