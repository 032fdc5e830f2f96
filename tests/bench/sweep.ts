// Runs a sweep in real Electron while its tabs are in use: how good its estimate was, and the longest stalls.
//   npm run bench -- sweep [many|large]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App } from '../e2e/app.ts';
import { table, time } from './report.ts';
import { GAUSS, writeRing } from './workloads.ts';

const CASES = {
  many: { trials: 20, bins: 20, models: ['lds'], latents: [...Array(20).keys()].map((D) => D + 1), folds: 5 },
  large: { trials: 1000, bins: 200, models: ['lds', 'rslds'], latents: [4], folds: 2 },
};

/** In either process: keeps the longest gap between the ticks of a quick timer. */
function watchStalls() {
  let last = performance.now();
  globalThis.longestStall = 0;
  setInterval(() => {
    globalThis.longestStall = Math.max(globalThis.longestStall, performance.now() - last);
    last = performance.now();
  }, 5);
}
const longestStall = () => globalThis.longestStall / 1000;

const row = table(
  'Sweeps',
  'Case',
  'Fits',
  'Estimating',
  'Estimate',
  'Took',
  'Main stalls',
  'Window stalls',
  'Comparing',
);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES)) {
  const { trials, bins, ...lists } = CASES[name];
  const app = new App(mkdtempSync(join(tmpdir(), 'switchyard-')));
  const { path } = writeRing(join(app.folder, 'ring.npz'), { ...GAUSS, trials, bins }, 0);
  await app.launch();
  try {
    const { page, electron } = app;
    await app.drop(path);
    await app.button('Build dataset').click();
    await app.button('Sweep…').waitFor();
    const timed = async (work) => {
      const began = performance.now();
      return [await work(), (performance.now() - began) / 1000];
    };
    const ask = (channel, request) =>
      page.evaluate(
        async ([channel, request]) => (await window.switchyard[channel](request)).value,
        [channel, request],
      );
    const datasetId = (await ask('getState')).view.page.id;
    const request = {
      datasetId,
      sweep: { ...lists, states: [4], shared: { starts: 1, iterations: 3, skipVerdict: true } },
    };
    const [estimate, estimating] = await timed(() => ask('estimateSweep', request));

    await Promise.all([electron.evaluate(watchStalls), page.evaluate(watchStalls)]);
    const [, took] = await timed(async () => {
      await ask('start', { kind: 'sweep', ...request });
      // Each change of page reads the project and writes to it, as the sweep does.
      for (let turn = 0; (await ask('getState')).jobs.some(({ status }) => status === 'running'); turn++) {
        await ask('setView', {
          page: { kind: 'item', id: datasetId },
          datasetTab: turn % 8 < 4 ? 'fits' : 'scores',
        });
        await page.waitForTimeout(250);
      }
    });
    const stalls = await Promise.all([electron.evaluate(longestStall), page.evaluate(longestStall)]);
    await ask('renameItem', { id: datasetId, name: 'So that no comparison is kept' });
    const [, comparing] = await timed(() => ask('getComparison', { id: datasetId }));
    row(name, estimate.missing, ...[estimating, estimate.seconds, took, ...stalls, comparing].map(time));
  } finally {
    await app.electron.close();
    rmSync(app.folder, { recursive: true, maxRetries: 10 });
  }
}
