import { join } from 'node:path';
import { expect } from '@playwright/test';
import { writeNpz } from '../../core/io/containers/npz.ts';
import { seededRandom } from '../../core/numerics/random.ts';
import { ROOT, test } from './app.ts';

const CASES = join(ROOT, 'tests/fixtures/cases');

const vector = (data) => ({ data, shape: [data.length] });
function noise(rows, columns) {
  const { uniform } = seededRandom(1);
  return { data: Float64Array.from({ length: rows * columns }, uniform), shape: [rows, columns] };
}

test('the form tells of bad trials and unstable units, and leaves out units by id', async ({ app }) => {
  const status = app.page.getByRole('status');
  await app.openFolder(join(CASES, 'bad-trials'));
  await expect(status).toContainText('Trials left out: 10 marked as bad');

  await app.drop(join(CASES, 'units-vanish'));
  await expect(status).toContainText('Unstable units left out: 10 (0, 1, 2');
  await app.page.getByRole('group', { name: 'Leave out', exact: true }).locator('.n-select').click();
  await app.page.keyboard.type('2*');
  await app.page.keyboard.press('Enter');
  await app.page.keyboard.press('Escape');
  await expect(status).toContainText('About 10 units');
  await app.page.getByRole('checkbox', { name: 'Keep them' }).click();
  await expect(status).toContainText('About 19 units');
  await app.button('Build dataset').click();
  await expect(app.fact('Units')).toHaveText('19');
  expect(app.errors).toEqual([]);
});

test('signals are previewed and built as they are, and arrays in wider bins', async ({ app }) => {
  const starts = Float64Array.from({ length: 10 }, (_, trial) => 1 + 3.5 * trial);
  const [signals, arrays] = ['signals.npz', 'arrays.npz'].map((name) => join(app.folder, name));
  writeNpz(signals, {
    rates: noise(600, 12),
    bin_size: vector(Float64Array.of(1 / 15.49)),
    start_time: vector(starts),
    stim_time: vector(starts.map((time) => time + 1)),
  });
  await app.drop(signals);
  await expect(app.page.getByText('Standard deviations from the unit’s mean')).toBeVisible();
  await app.tab('Mean at events').click();
  await expect(app.page.getByText('Mean signal of a unit')).toBeVisible();
  await expect(app.field('Bin')).toHaveAttribute('placeholder', 'One sample');
  await expect(app.page.getByRole('group', { name: 'Bin' })).toContainText('a sample every 64.56 ms');
  await app.button('Build dataset').click();
  await expect(app.fact('Bin')).toHaveText('64.5578 ms');
  await expect(app.fact('Channels').first()).toHaveText('12');

  writeNpz(arrays, { y: noise(400, 4), bin_seconds: vector(Float64Array.of(0.01)) });
  await app.drop(arrays);
  await expect(app.page.getByRole('status')).toContainText('4 channels, 1 trial');
  await app.field('Bin').fill('40');
  await app.button('Build dataset').click();
  await expect(app.fact('Bins')).toHaveText('100');
  expect(app.errors).toEqual([]);
});
