import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { seededRandom } from '../../../core/numerics/random.ts';
import { openProject } from '../../../core/store/project.ts';
import { FIXTURES, folderWith, npzWith } from '../io/files.ts';

const MAIN = join(import.meta.dirname, '../../../core/cli/main.ts');
const ALF = join(FIXTURES, 'alf');
const QUICK = '--latents 2 --starts 1 --iterations 2 --threads 1';

function run(cwd, command, source, flags, status = 0) {
  const words = [command, source, ...flags.split(' ').filter(Boolean)];
  const result = spawnSync(process.execPath, [MAIN, ...words], { cwd, encoding: 'utf8' });
  expect(result.status, result.stderr).toBe(status);
  return result;
}
const summaryIn = (...folder) => JSON.parse(readFileSync(join(...folder, 'summary.json'), 'utf8'));
const made = ({ stderr }) => stderr.match(/^Fit \d/gm)?.length ?? 0;

test('sweep makes the fits that fit would, resumes, and mixes in nothing of other settings', async () => {
  const folder = folderWith();
  const flags = `--out out --model lds,rslds --states 2 --folds 2 --project p.switchyard ${QUICK}`;
  const first = run(folder, 'sweep', ALF, flags);
  expect(first.stderr).toMatch(/^4 fits: about \d/m);
  const { rankings, fits, pair } = summaryIn(folder, 'out');
  expect(rankings).toMatchObject([{ folds: [0, 1], trials: 16, rows: { length: 4 } }]);
  expect(pair.difference.perTrial).toHaveLength(8);
  expect(readFileSync(join(folder, 'out/report.html'), 'utf8')).toContain('Two fits side by side');

  run(folder, 'fit', ALF, `--out one --model rslds --states 2 --fold 1 ${QUICK}`);
  expect(summaryIn(folder, 'one').heldOut).toEqual(summaryIn(folder, fits[3].folder).heldOut);

  rmSync(join(folder, fits[1].folder, 'summary.json'));
  expect(made(run(folder, 'sweep', ALF, flags))).toBe(1);
  expect(summaryIn(folder, 'out').rankings).toEqual(rankings);
  const project = await openProject(join(folder, 'p.switchyard'));
  expect(
    project
      .items()
      .map(({ kind }) => kind)
      .join(),
  ).toBe('source,dataset,dataset,fit,fit,fit,fit');
  // An open app may have deleted any of them, and keeps only those that were asked for again.
  const ids = project.items().map(({ id }) => id);
  project.forgetRepeats(ids);
  expect(made(run(folder, 'sweep', ALF, flags.replace('lds,rslds', 'rslds')))).toBe(0);
  expect(project.repeats()).toEqual([0, 1, 2, 4, 6].map((index) => ids[index]));
  project.close();

  expect(made(run(folder, 'sweep', ALF, `--out out --model lds --bin 0.05 ${QUICK}`))).toBe(1);
  expect(summaryIn(folder, 'out').fits).toHaveLength(1);
  expect(run(folder, 'compare', 'out', 'one').stdout).toMatch(/Not ranked with the first table.*bin width/);
}, 180_000);

test('sweep refuses what makes no sense before it fits, and estimates without writing', () => {
  const { normal } = seededRandom(1);
  const y = Array.from({ length: 100 }, () => [normal(), normal()]);
  const lone = npzWith({ y });
  const folder = dirname(lone);
  for (const [source, flags, message] of [
    [lone, '--folds 2', /lone trial/],
    [npzWith({ y, lengths: [50, 50], y_test: y }), '--folds 2', /y_test/],
    [lone, '--holdout 0', /Nothing is held out/],
    [lone, '--latents 2,3', /3 latents are more/],
    [lone, '--states 2,x', /--states 2,x: /],
    [lone, '--model lds --decay 0', /Only an irSLDS has --decay/],
    [lone, '--seeds 20 --folds 5', /at most 500/],
  ])
    expect(run(folder, 'sweep', source, `--out out ${flags}`, 2).stderr).toMatch(message);
  expect(run(folder, 'sweep', lone, `--estimate --model lds ${QUICK}`).stdout).toMatch(
    /^1 fit: about \d+ s\.\n$/,
  );
  expect(readdirSync(folder)).toEqual(['data.npz']);
}, 180_000);

test('compare keeps a name as text, and leaves a fit whole', () => {
  const { normal } = seededRandom(1);
  const rows = () => Array.from({ length: 100 }, () => [normal(), normal()]);
  const path = npzWith({ y: rows(), y_test: rows(), lengths_test: [50, 30, 20] });
  const folder = dirname(path);
  renameSync(path, join(folder, '=1+1.npz'));
  run(folder, 'fit', '=1+1.npz', `--out a --model lds ${QUICK}`);
  expect(run(folder, 'compare', 'a', '--out both').stdout).toContain('3 held-out trials (100 bins)');
  expect(readFileSync(join(folder, 'both/scores.csv'), 'utf8')).toContain("'=1+1");
  expect(run(folder, 'compare', 'a', '--out a', 2).stderr).toMatch(/holds a fit/);
  writeFileSync(join(folder, 'a/summary.json'), '{}');
  expect(run(folder, 'compare', 'a', '', 2).stderr).toMatch(/fit it again/);
}, 180_000);
