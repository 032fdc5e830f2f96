import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { ROOT, test } from './app.ts';

test('every page and tab of a project of format 1 is shown, without its source', async ({ app }) => {
  const path = join(app.folder, 'old.switchyard');
  copyFileSync(join(ROOT, 'tests/fixtures/format-1.switchyard'), path);
  await app.willChoose(path);
  await app.menu('Open Project…');
  await expect(app.rows).toHaveText([/simulated$/, /dataset$/, /fit$/, /decoding$/]);
  for (const row of await app.rows.all()) {
    await row.click();
    await expect(app.page.getByRole('heading', { level: 1 })).toHaveText(
      await row.locator('.name').innerText(),
    );
    for (const tab of await app.page.getByRole('tab').all()) {
      await tab.click();
      await expect(tab).toHaveAttribute('aria-selected', 'true');
      await expect(app.page.getByText(/^(Loading|Forecasting)…$/)).toHaveCount(0);
      await expect(app.page.getByRole('alert')).toHaveCount(0);
    }
  }
});
