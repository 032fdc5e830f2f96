import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { runJob } from '../../core/jobs/jobs.ts';
import { openSource } from '../../core/jobs/open-source.ts';
import { openProject } from '../../core/project/project.ts';
import { faultsOf, smallDisk } from '../unit/project/disks.ts';
import { App, ROOT, test } from './app.ts';

const FIXTURES = join(ROOT, 'tests/fixtures');

async function newProject(app: App, path = join(app.folder, 'study.switchyard')) {
  await app.willChoose(path);
  await app.menu('New Project…');
  await expect(app.tree.getByRole('heading')).toHaveText('study');
  return path;
}

async function withDataset(app: App, form = 'phy-ks2') {
  const source = join(app.folder, form);
  cpSync(join(FIXTURES, form), source, { recursive: true });
  await app.openFolder(source);
  await app.button('Build dataset').click();
  await expect(app.button('Fit irSLDS')).toBeVisible();
  return source;
}

async function fitLds(app: App) {
  await app.page.getByText('LDS', { exact: true }).click();
  await app.button('Fit LDS').click();
}

test('a moved source is relinked, but not to another recording, and a re-curated one is read again', async ({
  app,
  session,
}) => {
  const alert = app.page.getByRole('main').getByRole('alert');
  const moved = join(app.folder, 'moved');
  renameSync(await withDataset(app), moved);
  await fitLds(app);
  await expect(app.tab('State raster')).toBeVisible();
  await app.rows.first().click();
  await expect(alert).toContainText('The source is missing');

  await app.willChoose(session);
  await app.button('Find its folder…').click();
  await expect(app.page.getByText(/units, not 30.*Nothing was relinked/)).toBeVisible();
  await app.page.keyboard.press('Escape');
  await app.willChoose(moved);
  await app.button('Find its folder…').click();
  await expect(app.page.getByTitle(moved, { exact: true })).toBeVisible();
  await expect(alert).toHaveCount(0);
  await app.button('Build dataset').click();
  await expect(app.button('Fit LDS')).toBeVisible();
  await expect(app.rows).toHaveText([/source$/, /dataset$/, /fit$/]);

  const labels = join(moved, 'cluster_group.tsv');
  writeFileSync(labels, readFileSync(labels, 'utf8').replace('good', 'noise'));
  await app.rows.first().click();
  await expect(alert).toContainText(/The source has changed.*quality labels/);
  await app.button('Build dataset').click();
  await expect(alert).toContainText(/could not be built.*has changed/);
  await app.button('Back to the settings').click();
  await app.button('Read it again').click();
  await expect(app.rows).toHaveText([/source$/, /dataset$/, /fit$/, /^moved\s*source$/]);
});

test('reading again replaces a source whose datasets are deleted, and Undo still brings them back', async ({
  app,
}) => {
  const trials = join(await withDataset(app, 'csv'), 'trials.csv');
  await app.button('Delete').click();
  await expect(app.rows).toHaveCount(1);
  writeFileSync(trials, readFileSync(trials, 'utf8').replace(/[^\n]+\n$/, ''));
  await app.page.evaluate(() => dispatchEvent(new Event('focus')));
  await app.button('Read it again').click();
  await expect(app.fact('Trials')).toHaveText('39');
  await expect(app.rows).toHaveCount(1);
  for (let time = 0; time < 2; time++) await app.page.evaluate(() => window.switchyard.undoDelete(undefined));
  await expect(app.rows).toHaveText([/source$/, /dataset$/, /source$/]);
});

test('what another process adds again after it was deleted here is kept', async ({ app }) => {
  const path = await newProject(app);
  await app.openFolder(join(FIXTURES, 'csv'));
  await expect(app.button('Build dataset')).toBeVisible();
  await app.button('Delete').click();
  await expect(app.rows).toHaveCount(0);
  const other = await openProject(path);
  const id = other.addSource(await openSource(join(FIXTURES, 'csv'), {}, runJob));
  await app.relaunch();
  expect(other.items()).toMatchObject([{ id }]);
  other.close();
});

test('a second app neither takes a running job for interrupted, nor runs it too', async ({ app }) => {
  const path = await newProject(app);
  await withDataset(app);
  await app.startEndlessFit();
  const spec = { iterations: 100_000, starts: 1 };
  const sweep = await app.page.evaluate(async (spec) => {
    const { items } = (await window.switchyard.getState(undefined)).value;
    return window.switchyard.startSweep({
      datasetId: items[1].id,
      sweep: { models: ['slds'], states: [2], shared: spec },
    });
  }, spec);
  expect(sweep).toMatchObject({ ok: true });

  mkdirSync(join(app.folder, 'second'));
  const second = new App(join(app.folder, 'second'));
  await second.launch();
  await second.willChoose(path);
  await second.menu('Open Project…');
  await expect(second.rows).toHaveText([/source$/, /dataset$/, /running$/, /running$/]);
  await second.rows.nth(2).click();
  await expect(second.page.getByRole('status')).toContainText('Another Switchyard');
  await second.page.evaluate(() => window.switchyard.restartJob({ id: 3 }));
  const names = await second.electron.evaluate(({ app }) => app.getAppMetrics().map(({ name }) => name));
  expect(names.filter((name) => /^Switchyard (fit|sweep)/.test(name))).toEqual([]);

  await app.relaunch();
  await expect(second.page.getByRole('alert')).toContainText('Interrupted');
  await second.button('Run again').click();
  await expect(app.rows.nth(2)).toContainText('running');
  await second.electron.close();
  expect(second.errors).toEqual([]);
});

test('a fit that ends on a full disk waits, and is saved once there is room', async ({ app }) => {
  const disk = smallDisk();
  test.skip(!disk, 'mounting a disk takes root');
  try {
    const path = await newProject(app, join(disk.folder, 'study.switchyard'));
    await withDataset(app);
    // Room for the job's record, but not for its result.
    disk.fill(200_000);
    await fitLds(app);
    await expect(app.page.getByRole('alert')).toContainText(/not saved yet.*the disk is full/);
    expect(faultsOf(path)).toEqual([]);
    disk.free();
    await expect(app.tab('State raster')).toBeVisible();
    await app.menu('Open Default Project');
    await expect(app.rows).toHaveCount(0);
    expect([faultsOf(path), readdirSync(disk.folder)]).toEqual([[], ['study.switchyard']]);
  } finally {
    disk.remove();
  }
});

test('a sample that runs again asks before it replaces what has been saved there since', async ({ app }) => {
  await withDataset(app);
  await fitLds(app);
  await expect(app.tab('State raster')).toBeVisible();
  const path = join(app.folder, 'sample.npz');
  await app.willChoose(path);
  await app.page.evaluate(() =>
    window.switchyard.startSampling({ fitId: 3, name: 'LDS', spec: { trials: 10_000, bins: 10_000 } }),
  );
  await expect(app.button('Run again')).toBeVisible();
  writeFileSync(path, 'mine');
  const asked = await app.electron.evaluateHandle(({ dialog }) => {
    const messages = [];
    dialog.showMessageBox = async (_window, { message }) => (messages.push(message), { response: 1 });
    return messages;
  });
  await app.button('Run again').click();
  await expect.poll(() => asked.jsonValue()).toEqual(['Replace sample.npz?']);
});
