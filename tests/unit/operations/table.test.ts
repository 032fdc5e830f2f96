import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { decodeSpec } from '../../../core/decoding/spec.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { askedTask, runTask } from '../../../core/operations/jobs.ts';
import { followMove, relink } from '../../../core/operations/relink.ts';
import { reachOf } from '../../../core/ssm/sampling/reach.ts';
import { LONGEST_WHOLE } from '../../../core/ssm/series.ts';
import { decodingName } from '../../../core/store/names.ts';
import { FIXTURES, folderWith, npzWith } from '../io/files.ts';
import { releasedProject } from './released.ts';

test('a window can ask for no job that names a file to read or write', () => {
  const isTaken = (task) => askedTask.safeParse(task).success;
  expect(isTaken({ kind: 'sample', fitId: 1, spec: {} })).toBe(true);
  expect(
    [
      { kind: 'sample', fitId: 1, spec: {}, out: 'a.npz' },
      { kind: 'example', task: 'session', out: 'a' },
      { kind: 'import', path: 'a.nwb' },
      { kind: 'exportFit', fit: 1, format: 'npz', path: 'a.npz' },
      { kind: 'fit', datasetId: 1, spec: { states: 0 } },
    ].filter(isTaken),
  ).toEqual([]);
});

test('the jobs that version 0.1.0 queued still run, with the meaning that they had', async () => {
  const project = await releasedProject();
  await relink({ project, sourceId: 1, move: followMove(project.read('source', 1), join(FIXTURES, 'csv')) });
  const run = async (task) => (await runTask(task, project, () => {}))(project);

  const recipe = { ...datasetRecipe.parse({}), qualities: ['good'] };
  for (const field of ['excludeUnits', 'keepUnstable']) Reflect.deleteProperty(recipe, field);
  const built = project.read('dataset', await run({ kind: 'dataset', sourceId: 1, recipe }));
  expect(built.recipe).toMatchObject({ qualities: ['good', 'unlabelled'], keepUnstable: true });

  const [{ task }] = project.jobs.list();
  const before = project.items().length;
  await run({
    ...task,
    sweep: { ...task.sweep, models: ['lds'], shared: { ...task.sweep.shared, iterations: 1 } },
    costs: [1],
  });
  expect(project.items().length).toBeGreaterThan(before);
}, 120_000);

test('a forecast far into a recording reads only the bins before it', async () => {
  const { normal } = seededRandom(1);
  const y = Array.from({ length: LONGEST_WHOLE + 600 }, (_, t) => [Math.sin(t / 9) + normal() / 9, normal()]);
  const dataset = await runOperation({ kind: 'dataset', source: npzWith({ y }) });
  const spec = { model: 'lds', latents: 1, iterations: 2, skipVerdict: true };
  const { model, posterior } = await runOperation({ kind: 'train', dataset, spec, threads: 1 });
  const after = LONGEST_WHOLE + 500;
  const request = { model, reach: reachOf(model, posterior.x), spec: { after, steps: 5, draws: 10 } };
  // No filter could pass this value.
  const spoilt = { ...dataset, y: dataset.y.with(2 * 499, 1e308) };
  const { actual } = await runOperation({ kind: 'forecast', dataset: spoilt, ...request });
  expect([actual.first, actual.y]).toEqual([after - 50, dataset.y.slice(2 * (after - 50), 2 * (after + 5))]);
  expect(Math.abs(actual.x[20] - posterior.x[after - 30])).toBeLessThan(1e-6);
});

test.each(['alf', 'phy-ks4'])('a folder with %s among other recordings gives their list', async (kind) => {
  const path = folderWith();
  for (const name of [kind, 'nwb', 'csv'])
    cpSync(join(FIXTURES, name), join(path, `day ${name}`), { recursive: true });
  await expect(runOperation({ kind: 'import', path })).rejects.toThrow(
    /holds 3 recordings. Open one of them:/,
  );
});

test('decodings of other windows or areas have other names', () => {
  const nameOf = (spec) => decodingName({ spec: decodeSpec.parse(spec) });
  expect([{}, { areas: ['M1'] }, { align: 'go', window: [0, 1] }].map(nameOf)).toEqual([
    'Kalman, default',
    'M1; Kalman, default',
    'go, 0 to 1 s; Kalman, default',
  ]);
});
