import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { seededRandom } from '../../../core/numerics/random.ts';
import { openProject } from '../../../core/store/project.ts';
import { FIXTURES, folderWith, npzWith } from '../io/files.ts';
import { run } from './run.ts';

const ALF = join(FIXTURES, 'alf');
const QUICK = '--latents 2 --starts 1 --iterations 2 --threads 1 --emissions gaussian --skip-verdict';
const SMALL = `--components 4 --window=-0.2,0.4 ${QUICK}`;

const command = (cwd, name, source, flags, status) =>
  run(cwd, [name, source, ...flags.split(' ').filter(Boolean)], status);
const summaryIn = (...folder) => JSON.parse(readFileSync(join(...folder, 'summary.json'), 'utf8'));
const made = ({ stderr }) => stderr.match(/^Fit \d/gm)?.length ?? 0;

test('sweep makes the fits that fit would, resumes, and mixes in nothing of other settings', async () => {
  const folder = folderWith();
  const flags = `--out out --model lds,rslds --states 2 --folds 2 --project p.switchyard ${SMALL}`;
  const first = await command(folder, 'sweep', ALF, flags);
  expect(first.stderr).toMatch(/^4 fits: about \d/m);
  const { rankings, fits, pair } = summaryIn(folder, 'out');
  expect(rankings).toMatchObject([{ folds: [0, 1], trials: 16, rows: { length: 5 } }]);
  expect(pair.difference.perTrial).toHaveLength(8);
  expect(readFileSync(join(folder, 'out/report.html'), 'utf8')).toContain('Two fits side by side');

  await command(folder, 'fit', ALF, `--out one --model rslds --states 2 --fold 1 ${SMALL}`);
  expect(summaryIn(folder, 'one').heldOut).toEqual(summaryIn(folder, fits[3].folder).heldOut);

  rmSync(join(folder, fits[1].folder, 'summary.json'));
  expect(made(await command(folder, 'sweep', ALF, flags))).toBe(1);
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
  expect(made(await command(folder, 'sweep', ALF, flags.replace('lds,rslds', 'rslds')))).toBe(0);
  expect(project.repeats()).toEqual([0, 1, 2, 4, 6].map((index) => ids[index]));
  project.close();

  expect(made(await command(folder, 'sweep', ALF, `--out out --model lds --bin 0.05 ${SMALL}`))).toBe(1);
  expect(summaryIn(folder, 'out').fits).toHaveLength(1);
  expect((await command(folder, 'compare', 'out', 'one')).stdout).toMatch(
    /Not ranked with the first table.*bin width/,
  );
});

test('sweep refuses what makes no sense before it fits, and estimates without writing', async () => {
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
    expect((await command(folder, 'sweep', source, `--out out ${flags}`, 2)).stderr).toMatch(message);
  expect((await command(folder, 'sweep', lone, `--estimate --model lds ${QUICK}`)).stdout).toMatch(
    /^1 fit: about \d+ s\.\n$/,
  );
  expect(readdirSync(folder)).toEqual(['data.npz']);
});

test('compare keeps a name as text, and leaves a fit whole', async () => {
  const { normal } = seededRandom(1);
  const rows = () => Array.from({ length: 100 }, () => [normal(), normal()]);
  const path = npzWith({ y: rows(), y_test: rows(), lengths_test: [50, 30, 20] });
  const folder = dirname(path);
  renameSync(path, join(folder, '=1+1.npz'));
  await command(folder, 'fit', '=1+1.npz', `--out a --model lds ${QUICK}`);
  expect((await command(folder, 'compare', 'a', '--out both')).stdout).toContain(
    '3 held-out trials (100 bins)',
  );
  expect(readFileSync(join(folder, 'both/scores.csv'), 'utf8')).toContain("'=1+1");
  expect((await command(folder, 'compare', 'a', '--out a', 2)).stderr).toMatch(/holds a fit/);
  writeFileSync(join(folder, 'a/summary.json'), '{}');
  expect((await command(folder, 'compare', 'a', '', 2)).stderr).toMatch(/fit it again/);
});
