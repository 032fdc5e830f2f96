import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openNpz } from '../../../core/io/containers/npz.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { casePath } from '../data/cases.ts';
import { folderWith, npzWith } from '../io/files.ts';
import { run } from './run.ts';

const QUICK = '--model lds --latents 2 --iterations 2 --threads 1 --emissions gaussian --skip-verdict'.split(
  ' ',
);

/** Runs a command into a new folder. */
async function written(...words) {
  const out = join(folderWith(), 'out');
  await run('.', [...words, '--out', out]);
  const read = (name) => readFileSync(join(out, name), 'utf8');
  return { out, read, summary: JSON.parse(read('summary.json')), saved: join(out, 'fit.npz') };
}

const arrayOf = (path, name) => [...openNpz(path).read(name).data];

function noise(rows, columns) {
  const { uniform } = seededRandom(1);
  return Array.from({ length: rows }, () => Array.from({ length: columns }, uniform));
}

test('a list that is given twice is one list', async () => {
  const twice = ['--areas', 'MOp5', '--areas', 'MOs5', '--export', 'mat', '--export', 'nwb'];
  const { out, saved } = await written('fit', casePath('bad-trials'), ...QUICK, ...twice);
  expect(new Set(arrayOf(saved, 'unit_areas'))).toEqual(new Set(['MOp5', 'MOs5']));
  expect(['fit.mat', 'fit.nwb'].map((name) => existsSync(join(out, name)))).toEqual([true, true]);
});

test('signals are fitted, exported with their names, and applied to', async () => {
  const starts = Array.from({ length: 10 }, (_, trial) => 1 + 3.5 * trial);
  const path = npzWith({
    rates: noise(600, 4),
    bin_size: [1 / 15.49],
    area: ['V1', 'V1', 'LM', 'V1'],
    start_time: starts,
    stim_time: starts.map((time) => time + 1),
  });
  const fitted = await written(
    'fit',
    path,
    ...QUICK,
    '--areas',
    'V1',
    '--bin',
    '0.2',
    '--export',
    'mat,nwb,csv',
  );
  expect(fitted.summary).toMatchObject({
    channels: 3,
    trials: 10,
    recipe: { align: 'stim_time', components: null },
  });
  expect(arrayOf(fitted.saved, 'unit_ids')).toEqual(['0', '1', '3']);
  const applied = await written('apply', fitted.saved, path);
  expect(applied.summary.heldOut.logLikelihood).toBeCloseTo(fitted.summary.heldOut.logLikelihood, 6);
});

test('a fit of an array source in wider bins is applied, and repeated, in those bins', async () => {
  const path = npzWith({ y: noise(400, 4), lengths: Array(10).fill(40), bin_seconds: [0.01] });
  const fitted = await written('fit', path, ...QUICK, '--bin', '0.04', '--exclude-units', '2');
  expect(fitted.summary).toMatchObject({ channels: 3, bins: 100 });
  expect(/<pre>.*/.exec(fitted.read('report.html'))[0]).toMatch(/--exclude-units='"2"' --bin=0.04/);
  expect((await written('apply', fitted.saved, path)).summary.heldOut.bins).toBe(fitted.summary.heldOut.bins);
});
