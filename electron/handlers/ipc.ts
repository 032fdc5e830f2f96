import { type BrowserWindow, ipcMain } from 'electron';
import { z } from 'zod';
import { UserError } from '../../core/errors.ts';
import { type Channel, type Handlers, requests } from '../contract.ts';
import { outcomeOf } from '../failure.ts';
import { ORIGIN } from '../shell/window.ts';

/** The one way in from the window: each sender is checked, and each request parsed. */
export function serve(window: BrowserWindow, handlers: Handlers): void {
  for (const channel of Object.keys(requests) as Channel[]) {
    const handle = handlers[channel] as (request: unknown) => unknown;
    ipcMain.handle(channel, ({ senderFrame }, request: unknown) =>
      outcomeOf(() => {
        if (senderFrame !== window.webContents.mainFrame || senderFrame.origin !== ORIGIN)
          throw new UserError('Only the app’s own page may ask this.');
        const parsed = requests[channel].safeParse(request);
        if (!parsed.success) throw new UserError(z.prettifyError(parsed.error));
        return handle(parsed.data);
      }),
    );
  }
}
