import { type BrowserWindow, Menu, type MenuItemConstructorOptions } from 'electron';
import type { Handlers } from './contract.ts';
import { showFailure } from './dialogs.ts';
import type { Projects } from './projects.ts';

export function installMenu(window: BrowserWindow, projects: Projects, handlers: Handlers): void {
  const item = (label: string, action: () => unknown, accelerator?: string): MenuItemConstructorOptions => ({
    label,
    accelerator,
    click: () =>
      void Promise.resolve()
        .then(action)
        .catch((error: unknown) => showFailure(window, error)),
  });
  const isMac = process.platform === 'darwin';
  const template: MenuItemConstructorOptions[] = [
    ...(isMac ? [{ role: 'appMenu' as const }] : []),
    {
      label: '&File',
      submenu: [
        item('Open File…', () => handlers.chooseSource({ kind: 'file' }), 'CmdOrCtrl+O'),
        item('Open Session Folder…', () => handlers.chooseSource({ kind: 'folder' })),
        { type: 'separator' },
        item('New Project…', () => projects.create(), 'CmdOrCtrl+Shift+N'),
        item('Open Project…', () => projects.choose(), 'CmdOrCtrl+Shift+O'),
        item('Open Default Project', () => projects.openDefault()),
        item('Save a Copy…', () => projects.saveCopy(), 'CmdOrCtrl+Shift+S'),
        { type: 'separator' },
        { role: isMac ? 'close' : 'quit' },
      ],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [{ role: 'resetZoom' }, { role: 'zoomIn' }, { role: 'zoomOut' }, { role: 'togglefullscreen' }],
    },
    { role: 'windowMenu' },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}
