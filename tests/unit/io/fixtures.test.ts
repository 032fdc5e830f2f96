import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSource } from '../../../core/io/source.ts';
import { cellsOf } from '../../../core/io/containers/table.ts';
import { FIXTURES } from './files.ts';

const expected = JSON.parse(readFileSync(join(FIXTURES, 'expected.json'), 'utf8'));
const near = (values) => values.map((value) => (value === null ? null : expect.closeTo(value, 6)));
const sum = (values) => values.reduce((a, b) => a + b, 0);

test.each([
  'alf',
  'alf-old',
  'phy-ks2',
  'phy-ks4',
  'phy-ks4/params.py',
  'nwb',
  'nwb/session.nwb',
  'mat-v7/session.mat',
  'npz/session.npz',
  'csv',
  'csv/spikes.csv',
  'csv/trials.csv',
])('%s gives the expected session, with no question', async (path) => {
  const { session, guesses } = await readSource(join(FIXTURES, path));
  const { units, spikes, trials, behaviour } = session;
  expect(guesses.filter(({ status }) => status !== 'found')).toEqual([]);
  expect(units.map((unit) => Number(unit.id))).toEqual(expected.unit_ids);
  expect(units.map((unit) => unit.area)).toEqual(
    expected.unit_area.map((area) => (path.startsWith('phy') ? null : area)),
  );
  expect(units.map((unit) => unit.quality)).toEqual(
    expected.unit_quality.map((quality) =>
      path.startsWith('phy-ks4') ? quality.replace('noise', 'mua') : quality,
    ),
  );
  expect(spikes.map((train) => train.length)).toEqual(expected.spike_counts);
  expect(spikes.map(sum)).toEqual(near(expected.spike_time_sums));
  expect([...trials.start]).toEqual(near(expected.trial_start));
  expect([...trials.stop]).toEqual(near(expected.trial_stop));
  expect(trials.events.map((event) => event.name).sort()).toEqual(Object.keys(expected.events).sort());
  for (const event of trials.events) expect(cellsOf(event.times)).toEqual(near(expected.events[event.name]));
  expect(trials.conditions.find(({ name }) => name === 'targetAngle').values).toEqual(expected.target_angle);

  const { cursor } = expected;
  expect(behaviour).toMatchObject([{ name: expect.stringMatching(/^cursor/), columns: ['x', 'y'] }]);
  const [{ timestamps, values, unit }] = behaviour;
  const columns = [0, 1].map((column) => values.filter((_, at) => at % 2 === column));
  expect([timestamps.length, timestamps[0], timestamps.at(-1)]).toEqual(
    near([cursor.samples, cursor.first_time, cursor.last_time]),
  );
  expect(columns.map(sum)).toEqual(near(cursor.sum_xy));
  expect(columns.map((column) => sum(column.map(Math.abs)))).toEqual(near(cursor.abs_sum_xy));
  expect(unit).toBe(path.startsWith('nwb') ? cursor.unit : null);
});
