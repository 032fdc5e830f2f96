import { copyFileSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeNpz } from '../../../core/io/containers/npz.ts';
import { simulateReaching } from '../../../core/simulate/reaching.ts';
import { refuseReplacing } from '../../../core/store/folder.ts';
import { FIXTURES, folderWith } from '../io/files.ts';
import { run } from './run.ts';

const QUICK =
  '--model lds --states 2 --latents 2 --iterations 2 --components 3 --threads 1 --emissions gaussian --skip-verdict';

const command = (cwd, line, status) =>
  run(
    cwd,
    line.split(' ').map((word) => (word === 'ALF' ? join(FIXTURES, 'alf') : word)),
    status,
  );
const filesIn = (folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== 'switchyard-manifest.json')
    .map(({ name }) => join(folder, name));

test('every result is known as ours, whole or cut short, and no other file of its name', async () => {
  const cwd = folderWith();
  writeNpz(join(cwd, 'reach.npz'), simulateReaching(0, 600, 12));
  const commands = {
    fit: `fit ALF ${QUICK} --export csv,mat,nwb`,
    apply: 'apply fit ALF',
    forecast: 'forecast fit ALF',
    sweep: `sweep ALF ${QUICK}`,
    compare: 'compare fit sweep',
    batch: `batch ALF ${QUICK}`,
    prior: 'prior --trials 3',
    decode: 'decode reach.npz --variant classic',
  };
  for (const [out, line] of Object.entries(commands)) await command(cwd, `${line} --out ${out}`);
  const files = Object.keys(commands).flatMap((out) => filesIn(join(cwd, out)));
  expect(files).toHaveLength(30);
  refuseReplacing(files);
  for (const file of files.filter((name) => !name.endsWith('batch.json')))
    truncateSync(file, readFileSync(file).length >> 1);
  refuseReplacing(files);
  for (const file of files) {
    writeFileSync(file, '{"source": "mine", "sessions": []}');
    expect(() => refuseReplacing([file])).toThrow(file);
  }
  for (const [name, fixture] of [
    ['fit.npz', 'npz'],
    ['fit.mat', 'mat-v7'],
    ['fit.nwb', 'nwb'],
  ]) {
    copyFileSync(filesIn(join(FIXTURES, fixture))[0], join(cwd, name));
    expect(() => refuseReplacing([join(cwd, name)])).toThrow(name);
  }
});

test.each([
  ['fit nowhere', 'summary.json'],
  ['fit nowhere --export csv', 'fit-trials.csv'],
  ['apply . nowhere', 'report.html'],
  ['forecast . nowhere', 'forecast.npz'],
  ['sweep nowhere', 'scores.csv'],
  ['batch nowhere', 'sessions.csv'],
  ['decode nowhere', 'decode.npz'],
  ['prior', 'prior.html'],
])("%s refuses a user's %s before it reads anything", async (line, name) => {
  const cwd = folderWith({ [`out/${name}`]: 'mine' });
  expect((await command(cwd, `${line} --out out`, 2)).stderr).toContain(
    `${join('out', name)} would be replaced`,
  );
  expect(readdirSync(join(cwd, 'out'))).toEqual([name]);
  expect(readFileSync(join(cwd, 'out', name), 'utf8')).toBe('mine');
});

test('a fit runs again among other files, and tells of exports that it leaves behind', async () => {
  const cwd = folderWith({ 'out/notes.txt': 'mine', 'out/report.html': '' });
  expect((await command(cwd, `fit ALF ${QUICK} --out out --export mat`)).stderr).not.toContain('earlier fit');
  expect((await command(cwd, `fit ALF ${QUICK} --out out --bin 0.05`)).stderr).toMatch(
    /not write fit\.mat .*earlier fit/,
  );
  expect(readdirSync(join(cwd, 'out')).join(' ')).toBe(
    'fit-record.zip fit.mat fit.npz notes.txt report.html summary.json switchyard-manifest.json',
  );
});
