import { resolve } from 'node:path';
import { app, Menu } from 'electron';
import { createHandlers } from './handlers/index.ts';
import { serve } from './handlers/ipc.ts';
import { isProjectPath, Projects } from './project/projects.ts';
import { fitToScreen, followTheme } from './shell/appearance.ts';
import { showFailure } from './shell/dialogs.ts';
import { prepareLockDown } from './shell/lock-down.ts';
import { installMenu } from './shell/menu.ts';
import { createWindow, showApp } from './shell/window.ts';

const argument = process.argv.slice(1).findLast((word) => !word.startsWith('-') && isProjectPath(word));

/** The project to start in. */
let asked = argument && resolve(argument);

/** Takes the project, if any, that the system or a second launch hands over. They may come before the window. */
let handOver = (path: string | undefined): void => {
  asked = path ?? asked;
};

async function start(): Promise<void> {
  const window = createWindow();
  followTheme(window);
  fitToScreen(window);
  const projects = new Projects(window);
  const handlers = createHandlers(window, projects);
  const report = (error: unknown): void => showFailure(window, error);
  serve(window, handlers);
  installMenu(window, projects, handlers);

  window.on('focus', () => projects.refresh());
  window.on('closed', () => {
    projects.close();
    app.quit();
  });

  const opened = projects.reopen(asked).catch(report);
  handOver = (path) => {
    if (window.isMinimized()) window.restore();
    window.focus();
    if (path) opened.then(() => projects.open(path)).catch(report);
  };
  await opened;
  await showApp(window);
}

// The lock belongs to the user-data folder, as does the default project.
if (app.requestSingleInstanceLock({ asked })) {
  app.on('second-instance', (_event, _argv, _folder, data) => handOver((data as { asked?: string }).asked));
  app.on('open-file', (event, path) => {
    event.preventDefault();
    handOver(path);
  });
  Menu.setApplicationMenu(null);
  prepareLockDown();
  void app.whenReady().then(start);
} else {
  app.quit();
}
