import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { encodeNpy } from '../../../core/io/containers/npy.ts';
import { namedArrays, writeNpz } from '../../../core/io/containers/npz.ts';
import { withVariables } from '../../../core/io/containers/open.ts';

export const FIXTURES = join(import.meta.dirname, '../../fixtures');

/** A list, or a list of rows, as an array. */
export function array(values) {
  const shape = Array.isArray(values[0]) ? [values.length, values[0].length] : [values.length];
  return { data: typeof values[0] === 'string' ? values : Float64Array.from(values.flat()), shape };
}

/** A folder that lasts for one test. Lists are saved as .npy. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'switchyard-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), Array.isArray(content) ? encodeNpy(array(content)) : content);
  }
  return folder;
}

export function npzWith(arrays) {
  const path = join(folderWith(), 'data.npz');
  writeNpz(path, Object.fromEntries(Object.entries(arrays).map(([name, values]) => [name, array(values)])));
  return path;
}

export const readNamedArrays = (path, names) =>
  withVariables(path, (variables) => names.map(namedArrays(variables, path).read));
