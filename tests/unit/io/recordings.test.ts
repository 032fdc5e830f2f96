import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readSource } from '../../../core/io/source.ts';
import { readNamedArrays } from './files.ts';

const DATA = join(import.meta.dirname, '../../../../shared/data');

describe.skipIf(!existsSync(DATA))('real recordings', () => {
  test.each([
    ['steinmetz-cori', 1063, 339_911, 251],
    ['steinmetz-lederberg.npz', 692, 394_726, 340],
    ['economo-alm.nwb', 66, 474_664, 254],
    ['mc-maze-small.nwb', 107, 32_897, 100],
    ['datahigh-trials.mat', 61, 50_353, 210],
    ['kilosort4', 403, 290_360, 0],
  ])('%s opens with no question', async (name, ...counts) => {
    const { session, guesses } = await readSource(join(DATA, name));
    const spikes = session.spikes.reduce((sum, train) => sum + train.length, 0);
    expect([session.units.length, spikes, session.trials.start.length]).toEqual(counts);
    expect(guesses.filter(({ status }) => status === 'unsettled')).toEqual([]);
  });

  test("Economo et al.'s events count from their trial's start", async () => {
    const { trials } = (await readSource(join(DATA, 'economo-alm.nwb'))).session;
    expect(trials.events.find(({ name }) => name === 'cue_start_time').times[0]).toBeCloseTo(
      390.619 + 7.1031,
      3,
    );
  });

  test.each([
    ['arrow4.pqt', 881],
    ['arrow20.pqt', 617],
    ['pandas.csv', 500],
  ])('%s serves as trials', async (name, rows) => {
    const { trials } = (await readSource(join(DATA, 'kilosort4'), { trials: join(DATA, 'ibl-trials', name) }))
      .session;
    expect(trials.start).toHaveLength(rows);
    expect(trials.events.map((event) => event.name)).toEqual(
      expect.arrayContaining(['stimOn_times', 'feedback_times']),
    );
    expect(trials.events.every((event) => event.name.endsWith('_times'))).toBe(true);
  });

  test('the reaching data are named arrays', async () => {
    const arrays = await readNamedArrays(join(DATA, 'reaching/train.mat'), ['rate', 'kin']);
    expect(arrays.map(({ shape }) => shape)).toEqual([
      [3100, 42],
      [3100, 4],
    ]);
  });
});
