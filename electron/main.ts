import { app, Menu } from 'electron';
import { showFailure } from './dialogs.ts';
import { createHandlers } from './handlers.ts';
import { serve } from './ipc.ts';
import { installMenu } from './menu.ts';
import { Projects } from './projects.ts';
import { createWindow, prepareLockDown, showApp } from './window.ts';

async function start(): Promise<void> {
  const window = createWindow();
  const projects = new Projects(window);
  const handlers = createHandlers(window, projects);
  const report = (error: unknown): void => showFailure(window, error);
  serve(window, handlers);
  installMenu(window, projects, handlers);

  app.on('second-instance', () => {
    if (window.isMinimized()) window.restore();
    window.focus();
  });
  window.on('focus', () => projects.refresh());
  window.on('closed', () => {
    projects.close();
    app.quit();
  });

  await projects.reopen().catch(report);
  await showApp(window);
}

// The lock belongs to the user-data folder, as does the default project.
if (app.requestSingleInstanceLock()) {
  Menu.setApplicationMenu(null);
  prepareLockDown();
  void app.whenReady().then(start);
} else {
  app.quit();
}
