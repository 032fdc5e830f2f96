import { describe, expect, test } from 'vitest';
import { parseExports, parseRecipe } from '../../../core/operations/flags.ts';
import { findBadTrials } from '../../../core/data/session/bad-trials.ts';
import { wantedUnits } from '../../../core/data/selection/filters.ts';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { UPGRADES } from '../../../core/store/versions.ts';
import { defaultEvent } from '../../../core/data/selection/windows.ts';
import { dataSentences } from '../../../core/views/methods/selection.ts';
import { Reading } from '../../../core/io/reading.ts';
import { reviewSession } from '../../../core/io/review.ts';
import { casePath, datasetAt, idsOf, lacks, recording } from './cases.ts';
import { build, STARTS, steadySession } from './sessions.ts';

describe('trials that the source marks as bad', () => {
  const path = casePath('bad-trials');

  test('are left out, and that is told', async () => {
    const dataset = await datasetAt(path);
    expect(dataset.trialNumbers).toHaveLength(30);
    expect(dataset.warnings[0]).toMatch(/bad, in is_good, were left out: 10.*--good-trials none/);
    expect(dataSentences(dataset, 'the training data', true)).toContain(
      'We left out 10 trials that the source marked as bad (is_good).',
    );
  });

  test('are kept by an answer, or by a condition on their column', async () => {
    expect((await datasetAt(path, {}, { goodTrials: 'none' })).trialNumbers).toHaveLength(40);
    expect(
      (await datasetAt(path, { conditions: [{ name: 'is_good', values: [0] }] })).trialNumbers,
    ).toHaveLength(10);
  });

  test.skipIf(lacks('economo-alm.nwb'))('are 15 in the recording of Economo et al. (2018)', async () => {
    expect((await datasetAt(recording('economo-alm.nwb'))).trialNumbers).toHaveLength(239);
  });

  test.each([
    ['GoodTrials', [1, 0, null], [1]],
    ['trial_is_valid', ['True', 'False', 'True'], [1]],
    ['exclude', ['no', 'yes', null], [1]],
    ['has_artefact', [0, 1, 0], [1]],
    ['rejected', ['good', 'bad', 'good'], [1]],
    ['quality', ['good', 'bad', 'ok'], [1]],
    ['correct', [1, 0, 1], undefined],
    ['cue_valid', [1, 0, 1], undefined],
    ['status', [1, 0, 1], undefined],
    ['good', [3, 0, 1], undefined],
  ])('by %s with %j are %j', (name, values, rows) =>
    expect(findBadTrials([{ name, values }])[0]?.rows).toEqual(rows),
  );

  test('may be marked by two columns', () => {
    const session = steadySession();
    const column = (name, mark, row) => ({
      name,
      values: Array.from(STARTS, (_, trial) => (trial === row ? mark : 1 - mark)),
    });
    session.trials.conditions.push(column('is_good', 0, 2), column('artifact', 1, 5));
    const kept = (choices) => build(reviewSession(session, new Reading(choices))).trialNumbers.length;
    expect([kept({}), kept({ goodTrials: 'artifact' })]).toEqual([8, 9]);
  });
});

describe('units', () => {
  const units = ['good', 'mua', null, 'noise'].map((quality, id) => ({
    id: String(id % 2),
    probe: id < 2 ? 'a' : 'b',
    area: null,
    quality,
  }));
  const kept = (flags, among = units) => wantedUnits(among, parseRecipe(flags)).map(Number).join('');

  test('with no label are a choice of their own, where any unit has one', () => {
    expect(
      [{}, { qualities: 'good' }, { qualities: 'good,unlabelled' }, { qualities: 'none' }].map((flags) =>
        kept(flags),
      ),
    ).toEqual(['1110', '1000', '1010', '0010']);
    expect(kept({ qualities: 'good' }, [units[2]])).toBe('1');
  });

  test('are left out by id, on every probe or on one', () => {
    expect(['0', 'b:0', 'a:*'].map((excludeUnits) => kept({ excludeUnits }))).toEqual([
      '0100',
      '1100',
      '0010',
    ]);
  });

  test("such as Blackrock's 0 and 255 are left out by a pattern", async () => {
    const path = casePath('unsorted-unit-ids/spikes.csv');
    const dataset = await datasetAt(path, {
      qualities: ['noise', 'unlabelled'],
      excludeUnits: ['*-0', '*-255'],
    });
    expect(new Set(idsOf(dataset).map((id) => /-(0|255)$/.test(id)))).toEqual(new Set([false]));
    expect(dataset.warnings[0]).toMatch(/left out by id: .*1-0/);
    await expect(datasetAt(path, { excludeUnits: ['0'] })).rejects.toThrow(/give "\*-0"/);
  });
});

test('a dataset that version 0.1.0 stored keeps its unlabelled units, its unstable ones and its bad trials', async () => {
  const kept = await datasetAt(casePath('bad-trials'), {}, { goodTrials: 'none' });
  const recipe = { ...kept.recipe, qualities: ['good'] };
  for (const field of ['excludeUnits', 'keepUnstable']) Reflect.deleteProperty(recipe, field);
  const currentDataset = UPGRADES[0].dataset;
  const current = currentDataset({ ...kept, recipe, choices: {} });
  expect(current.choices).toEqual({ goodTrials: 'none' });
  expect(datasetRecipe.parse(current.recipe)).toMatchObject({
    qualities: ['good', 'unlabelled'],
    keepUnstable: true,
  });
  expect(currentDataset(kept)).toBe(kept);
});

test.each([
  [['stim_end_time', 'stim_start_time'], 'stim_start_time'],
  [['stimOff_times', 'stimulusStop', 'STIMEND', 'stim_offset', 'stimulus'], 'stimulus'],
  [['cue_off', 'lick', 'cue_on'], 'cue_on'],
  [['stim_end', 'attend_time'], 'attend_time'],
  [['stim_end'], 'trial_start'],
])('of %j, the default event is %s', (names, expected) => {
  const events = names.map((name) => ({ name, times: STARTS }));
  expect(defaultEvent({ ...steadySession().trials, events })).toBe(expected);
});

test('a list of exports gives each', () =>
  expect(parseExports({ export: 'mat,nwb' })).toEqual(['npz', 'mat', 'nwb']));
