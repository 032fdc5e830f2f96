// Repeated events and labelled intervals, from a source to a fit's exports and back.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { analyseStates } from '../../../core/analysis/analyse.ts';
import { trialDetail } from '../../../core/analysis/trials/trial-detail.ts';
import { readStates } from '../../../core/store/exports/states-file.ts';
import { methodsText } from '../../../core/views/methods/methods.ts';
import { trialFigure } from '../../../core/views/states/trial.ts';
import { openNpz } from '../../../core/io/containers/npz.ts';
import { readSource } from '../../../core/io/source.ts';
import { exportResults } from '../../../core/store/exports/export.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';
import { folderWith, npzWith } from '../io/files.ts';
import { boutsFolder } from './bouts.ts';

test('a sorting with licks and stages beside it is tested, drawn and exported with them', async () => {
  const dataset = await runOperation({
    kind: 'dataset',
    source: folderWith(boutsFolder()),
    recipe: datasetRecipe.parse({ binSeconds: 0.1 }),
  });
  const spec = fitSpec.parse({
    model: 'slds',
    states: 2,
    latents: 2,
    starts: 1,
    iterations: 5,
    emissions: 'gaussian',
    skipVerdict: true,
  });
  const { fit, analyses } = await runOperation({ kind: 'fit', dataset, spec, threads: 1 });
  const p = Object.fromEntries(analyses.switchEvents.map(({ event, test }) => [event, test.p]));
  expect(Object.keys(p)).toEqual(['licks', 'stages: rest onset', 'stages: run onset']);
  expect([p.licks > 0.05, p['stages: rest onset'] < 0.01, p['stages: run onset'] < 0.01]).toEqual([
    true,
    true,
    true,
  ]);
  expect(methodsText({ dataset, fit, analyses })).toMatch(
    /averaged over occurrences.*each run of neighbouring occurrences/,
  );
  const { table } = trialFigure(dataset, fit.model, trialDetail(dataset, fit.posterior, 0));
  expect(table.rows).toContainEqual(['interval start', 3, 'stages: run']);

  const folder = folderWith();
  for (const kind of ['npz', 'bins'])
    await exportResults(kind, { dataset, fit, analyses }, join(folder, kind));
  const { timeline, states, seed } = readStates(openNpz(join(folder, 'npz')));
  expect(analyseStates(timeline, states, seed).switchEvents).toEqual(analyses.switchEvents);
  expect(readFileSync(join(folder, 'bins'), 'utf8')).toMatch(
    /count_licks,label_stages,state_name\r?\n.*,rest,State/,
  );
});

test('an array source with no trials may have an event that repeats, and a label for each bin', async () => {
  const arrays = {
    y: [1, 2, 3, 4, 5, 6].map((value) => [value, -value]),
    event_lick: [0, 2, 5],
    state: [7, 7, 9, 9, 9, 7],
  };
  const { repeatedEvents, intervals } = (await readSource(npzWith(arrays), { roles: { state: 'label' } }))
    .arrays;
  expect(repeatedEvents).toEqual([{ name: 'lick', bins: Float64Array.of(0, 2, 5) }]);
  expect(intervals).toEqual([
    {
      name: 'state',
      start: Float64Array.of(0, 2, 5),
      stop: Float64Array.of(2, 5, 6),
      labels: ['7', '9', '7'],
    },
  ]);
  await expect(readSource(npzWith({ ...arrays, event_lick: [2, 2, 2] }))).rejects.toThrow(
    /one for each trial, or else/,
  );
});

test.each([
  [{ repeated_lick: [1, 9] }, /"repeated_lick" .* holds 9/],
  [{ interval_starts_bout: [1] }, /has no "interval_stops_bout"/],
  [{ interval_starts_bout: [1], interval_stops_bout: [2], interval_labels_bout: ['a', 'b'] }, /It needs 1/],
])('analyse says what is wrong with %j', (arrays, message) => {
  expect(() => readStates(openNpz(npzWith({ z: [0, 0, 1, 1], ...arrays })))).toThrow(message);
});
