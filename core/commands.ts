// What the app's menus and keys can do. The menus, the keys and the sheet that lists them all read this.

export interface Command {
  label: string;
  /** As Electron writes accelerators. A menu shows the first. */
  keys: string[];
  /** Its keys mean something else in a text field, and are left to the field there. */
  outsideFields?: boolean;
}

/** Done by the main process. */
export const FILE_COMMANDS = {
  openFile: { label: 'Open File…', keys: ['CmdOrCtrl+O'] },
  openFolder: { label: 'Open Session Folder…', keys: ['CmdOrCtrl+Shift+F'] },
  newProject: { label: 'New Project…', keys: ['CmdOrCtrl+Shift+N'] },
  openProject: { label: 'Open Project…', keys: ['CmdOrCtrl+Shift+O'] },
  saveCopy: { label: 'Save a Copy…', keys: ['CmdOrCtrl+Shift+S'] },
} satisfies Record<string, Command>;

// None takes Alt: on Linux and Windows its release would then move the focus to the menu bar.
const windowCommands = {
  undo: { label: 'Undo', keys: ['CmdOrCtrl+Z'] },
  rename: { label: 'Rename…', keys: ['F2'] },
  remove: { label: 'Delete', keys: ['Delete', 'CmdOrCtrl+Backspace'], outsideFields: true },
  addData: { label: 'Add Data', keys: ['CmdOrCtrl+N'] },
  nextItem: { label: 'Next Item', keys: ['CmdOrCtrl+Down'], outsideFields: true },
  previousItem: { label: 'Previous Item', keys: ['CmdOrCtrl+Up'], outsideFields: true },
  parentItem: { label: 'Parent Item', keys: ['CmdOrCtrl+Shift+Up'], outsideFields: true },
  nextTab: { label: 'Next Tab', keys: ['Ctrl+Tab', ']'] },
  previousTab: { label: 'Previous Tab', keys: ['Ctrl+Shift+Tab', '['] },
  nextPane: { label: 'Next Pane', keys: ['F6'] },
  previousPane: { label: 'Previous Pane', keys: ['Shift+F6'] },
  submit: { label: 'Send the Form', keys: ['CmdOrCtrl+Enter'] },
  shortcuts: { label: 'Keyboard Shortcuts', keys: ['H', '?'], outsideFields: true },
  about: { label: 'About Switchyard', keys: [] },
} satisfies Record<string, Command>;
export type WindowCommand = keyof typeof windowCommands;

/** Done by the window, because they depend on where its focus is. */
export const WINDOW_COMMANDS: Record<WindowCommand, Command> = windowCommands;
