import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { ROOT, test } from './app.ts';

test('forms refuse what they cannot read, and messages keep to their page', async ({ app }) => {
  const alert = app.page.getByRole('alert');
  const opened = await app.electron.evaluateHandle(
    ({ dialog }, path) => {
      const starts = [];
      dialog.showOpenDialog = async (_window, { defaultPath }) => (
        starts.push(defaultPath),
        { filePaths: [path] }
      );
      return starts;
    },
    join(ROOT, 'tests/fixtures/csv'),
  );
  await app.button('Open a session folder…').click();

  await test.step('a number with a comma is refused', async () => {
    await app.field('Window stop').fill('');
    await app.field('Window stop').pressSequentially('1,5');
    await expect(alert).toHaveText('Window: enter a number.');
    await expect(app.button('Build dataset')).toBeDisabled();
    expect(await opened.jsonValue()).toEqual([expect.any(String)]);
  });

  await test.step('a field that is hidden again does not block Decode', async () => {
    await app.tab('Decode movement').click();
    await app.page.getByText('Bins, windows and units').click();
    await app.select('Align to', 'goCue_times');
    await app.field('Window stop').fill('');
    await expect(app.button('Decode')).toBeDisabled();
    const align = app.page.getByRole('group', { name: 'Align to' });
    // The cross is there only while the pointer is over the field.
    await align.locator('.n-base-selection').dispatchEvent('mouseenter');
    await align.locator('.n-base-clear__clear').dispatchEvent('click');
    await expect(app.button('Decode')).toBeEnabled();
  });

  await test.step('a source that was read again shows its own answers', async () => {
    await app.ask('start', { kind: 'dataset', sourceId: 1, recipe: {} });
    await expect(app.button('Fit irSLDS')).toBeVisible();
    await app.ask('setView', { page: { kind: 'item', id: 1 } });
    await app.button('Review guesses').click();
    const question = 'What unit are the spike times in?';
    await app.select(question, 'ms');
    await app.button('Read again').click();
    await expect(app.rows.first()).toContainText('earlier reading');
    await app.ask('setView', { page: { kind: 'item', id: 1 } });
    await expect(app.page.getByText('This is an earlier reading')).toBeVisible();
    await app.button('Review guesses').click();
    await expect(app.page.getByRole('group', { name: question }).locator('.n-select')).toHaveText('s');
  });

  await test.step('Save a Copy says that it worked', async () => {
    const path = join(app.folder, 'copy.switchyard');
    await app.willChoose(path);
    await app.menu('Save a Copy…');
    await expect(app.page.getByText(`Saved ${path}`)).toBeVisible();
    expect(existsSync(path)).toBe(true);
  });

  await test.step('an error lies above its page, and goes with it', async () => {
    await app.menu('Add Data');
    writeFileSync(join(app.folder, 'notes.txt'), 'These are notes, and no project.');
    await app.willChoose(join(app.folder, 'notes.txt'));
    await app.button('Open a project…').click();
    const [error, page] = [await alert.boundingBox(), await app.page.getByRole('main').boundingBox()];
    expect(error.y + error.height).toBeLessThanOrEqual(page.y);
    await app.ask('setView', { page: { kind: 'item', id: 2 } });
    await expect(alert).toHaveCount(0);
  });
});
