import { type BrowserWindow, Menu, type MenuItemConstructorOptions as MenuItem } from 'electron';
import { type Command, FILE_COMMANDS, WINDOW_COMMANDS, type WindowCommand } from '../../core/commands.ts';
import type { Handlers } from '../contract.ts';
import type { Projects } from '../project/projects.ts';
import { showFailure } from './dialogs.ts';
import { onPreferences, prefer, type Preferences, preferences } from './preferences.ts';

const IS_MAC = process.platform === 'darwin';
const LINE: MenuItem = { type: 'separator' };
const THEMES: Record<Preferences['theme'], string> = {
  system: 'System Theme',
  light: 'Light Theme',
  dark: 'Dark Theme',
};

function template(window: BrowserWindow, projects: Projects, handlers: Handlers): MenuItem[] {
  const item = ({ label, keys = [], outsideFields }: Partial<Command>, action: () => unknown): MenuItem => ({
    // A lone & would mark the next letter as the item's key.
    label: label?.replaceAll('&', '&&'),
    // The window listens for these keys itself. On macOS a menu cannot show a key without taking it.
    accelerator: outsideFields && IS_MAC ? undefined : keys[0],
    registerAccelerator: !outsideFields,
    click: () =>
      void Promise.resolve()
        .then(action)
        .catch((error: unknown) => showFailure(window, error)),
  });
  const inWindow = (...names: WindowCommand[]): MenuItem[] =>
    names.map((name) => item(WINDOW_COMMANDS[name], () => projects.notify('command', name)));
  const roles = (...names: MenuItem['role'][]): MenuItem[] => names.map((role) => ({ role }));
  const { theme: chosenTheme, recent } = preferences();

  const menus: Record<string, MenuItem[]> = {
    '&File': [
      item(FILE_COMMANDS.openFile, () => handlers.chooseSource({ kind: 'file' })),
      item(FILE_COMMANDS.openFolder, () => handlers.chooseSource({ kind: 'folder' })),
      LINE,
      item(FILE_COMMANDS.newProject, () => projects.create()),
      item(FILE_COMMANDS.openProject, () => projects.choose()),
      {
        label: 'Open Recent',
        submenu: [
          ...recent.map((path) => item({ label: path }, () => projects.open(path))),
          LINE,
          item({ label: 'Clear Recent' }, () => projects.clearRecent()),
        ],
      },
      item({ label: 'Open Default Project' }, () => projects.openDefault()),
      item(FILE_COMMANDS.saveCopy, () => projects.saveCopy()),
      LINE,
      ...roles(IS_MAC ? 'close' : 'quit'),
    ],
    '&Edit': [
      ...inWindow('undo'),
      ...roles('redo'),
      LINE,
      ...roles('cut', 'copy', 'paste', 'selectAll'),
      LINE,
      ...inWindow('rename', 'remove'),
    ],
    '&View': [
      ...(Object.keys(THEMES) as Preferences['theme'][]).map((theme): MenuItem => ({
        ...item({ label: THEMES[theme] }, () => prefer({ theme })),
        type: 'radio',
        checked: theme === chosenTheme,
      })),
      LINE,
      ...roles('resetZoom', 'zoomIn', 'zoomOut'),
      LINE,
      ...roles('togglefullscreen'),
    ],
    '&Go': [
      ...inWindow('addData', 'nextItem', 'previousItem', 'parentItem'),
      LINE,
      ...inWindow('nextTab', 'previousTab'),
      LINE,
      ...inWindow('nextPane', 'previousPane'),
    ],
  };
  const macMenu: MenuItem = {
    role: 'appMenu',
    submenu: [
      ...inWindow('about'),
      LINE,
      ...roles('services'),
      LINE,
      ...roles('hide', 'hideOthers', 'unhide'),
      LINE,
      ...roles('quit'),
    ],
  };
  return [
    ...(IS_MAC ? [macMenu] : []),
    ...Object.entries(menus).map(([label, submenu]) => ({ label, submenu })),
    ...roles('windowMenu'),
    {
      role: 'help',
      label: '&Help',
      submenu: IS_MAC ? inWindow('shortcuts') : inWindow('shortcuts', 'about'),
    },
  ];
}

export function installMenu(window: BrowserWindow, projects: Projects, handlers: Handlers): void {
  const install = (): void =>
    Menu.setApplicationMenu(Menu.buildFromTemplate(template(window, projects, handlers)));
  install();
  onPreferences(install);
}
