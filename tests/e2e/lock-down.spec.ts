import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import { ROOT, test } from './app.ts';

test('the window cannot reach Node, and runs only the app’s own scripts', async ({ app }) => {
  const seen = await app.page.evaluate(() => {
    const script = document.createElement('script');
    script.textContent = 'window.inlineRan = true';
    document.head.append(script);
    return ['require', 'process', 'Buffer', 'module', 'ipcRenderer', 'inlineRan'].filter(
      (name) => name in window,
    );
  });
  expect(seen).toEqual([]);
  expect(
    await app.page.evaluate(() =>
      import('node:fs').then(
        () => 'loaded',
        () => 'refused',
      ),
    ),
  ).toBe('refused');
  expect(await app.page.evaluate(() => Notification.requestPermission())).toBe('denied');
  const preferences = await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    webSecurity: true,
  });
  expect(app.errors.splice(0).join()).toContain('Content Security Policy');
});

test('the window cannot reach a file that the user did not choose', async ({ app, session }) => {
  const path = join(app.folder, 'private.js');
  writeFileSync(path, 'window.privateRan = true');
  const climb = relative(join(ROOT, 'out/renderer'), path).replaceAll('\\', '/');
  for (const url of [pathToFileURL(path).href, `/${climb}`, `/${encodeURIComponent(climb)}`]) {
    expect(
      await app.page.evaluate(
        (url) =>
          import(url).then(
            () => 'loaded',
            () => 'refused',
          ),
        url,
      ),
    ).toBe('refused');
  }
  app.errors.length = 0;

  const replies = await app.page.evaluate(async (path) => {
    const api = window.switchyard;
    return [
      await api.chooseSource({ kind: 'folder', path }),
      await api.dropSource(new File([], path)),
      await api.saveFigure({ name: 'figure', files: [{ format: 'csv', text: '' }], path }),
      await api.getSource({ id: '1 OR 1' }),
    ];
  }, session);
  expect(replies.map(({ ok }) => ok)).toEqual([false, false, false, false]);
  await expect(
    app.page.evaluate((path) => window.switchyard.dropSource({ path }), session),
  ).rejects.toThrow();
  await expect(app.rows).toHaveCount(0);

  await app.drop(session);
  await expect(app.button('Build dataset')).toBeVisible();
  const reply = await app.page.evaluate(
    (trials) => window.switchyard.rereadSource({ id: 1, choices: { trials }, askForTrials: false }),
    path,
  );
  expect(reply).toEqual({ ok: false, message: 'Choose the file of trials in the dialog.' });
  const decoding = await app.page.evaluate(
    (testPath) => window.switchyard.startDecoding({ sourceId: 1, spec: {}, testPath }),
    path,
  );
  expect(decoding).toEqual({ ok: false, message: 'Choose the file to test on in the dialog.' });
});

test('the window makes no request, opens no window and stays on its page', async ({ app }) => {
  const requests = [];
  const server = createServer((request, response) => response.end(void requests.push(request.url)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  try {
    expect(
      await app.page.evaluate(
        (url) =>
          fetch(url, { mode: 'no-cors' }).then(
            () => 'sent',
            () => 'refused',
          ),
        url,
      ),
    ).toBe('refused');
    // The session refuses too, where no content policy applies.
    expect(
      await app.electron.evaluate(
        ({ net }, url) =>
          net.fetch(url).then(
            () => 'sent',
            () => 'refused',
          ),
        url,
      ),
    ).toBe('refused');
    expect(await app.page.evaluate((url) => window.open(url), url)).toBeNull();

    const navigation = await app.electron.evaluateHandle(({ BrowserWindow }) => {
      const { webContents } = BrowserWindow.getAllWindows()[0];
      const seen = {};
      webContents.once('will-frame-navigate', (event) => (seen.refused = event.defaultPrevented));
      return seen;
    });
    await app.page.evaluate((url) => void location.assign(url), url);
    await expect.poll(() => navigation.jsonValue()).toEqual({ refused: true });
    expect(app.electron.windows().map((page) => page.url())).toEqual(['switchyard://app/index.html']);
    expect(requests).toEqual([]);
    app.errors.length = 0;
  } finally {
    server.close();
  }
});

test('the main process answers no other window', async ({ app }) => {
  const reply = await app.electron.evaluate(
    async ({ BrowserWindow }, preload) => {
      const other = new BrowserWindow({
        show: false,
        webPreferences: { preload, additionalArguments: ['--channels=getState'] },
      });
      await other.loadURL('switchyard://app/index.html');
      return other.webContents
        .executeJavaScript('window.switchyard.getState()')
        .finally(() => other.destroy());
    },
    join(ROOT, 'out/preload/preload.cjs'),
  );
  expect(reply).toEqual({ ok: false, message: 'Only the app’s own page may ask this.' });
});
