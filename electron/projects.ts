// Which project is open, and the dialogs that change it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { app, type BrowserWindow, dialog } from 'electron';
import { UserError } from '../core/errors.ts';
import { PROJECT_EXTENSION } from '../core/project/file.ts';
import { openProject } from '../core/project/project.ts';
import { askSavePath, showFailure } from './dialogs.ts';
import { type Notify, Workspace } from './workspace.ts';

const FILTERS = [{ name: 'Switchyard project', extensions: [PROJECT_EXTENSION] }];
const inUserData = (name: string): string => join(app.getPath('userData'), name);
const defaultPath = (): string => inUserData(`Default project.${PROJECT_EXTENSION}`);
const lastPathFile = (): string => inUserData('last-project.txt');

export class Projects {
  readonly #window: BrowserWindow;
  #current: Workspace | null = null;

  constructor(window: BrowserWindow) {
    this.#window = window;
  }

  get current(): Workspace {
    if (!this.#current) throw new UserError('No project is open. Choose File → New Project or Open Project.');
    return this.#current;
  }

  /** Opens the project of last time or, failing that, the default one. */
  async reopen(): Promise<void> {
    const last = existsSync(lastPathFile()) ? readFileSync(lastPathFile(), 'utf8') : '';
    if (last && last !== defaultPath()) {
      try {
        if (existsSync(last)) return await this.#open(last);
        throw new UserError(
          `The project ${last} is no longer there. If it has moved, choose File → Open Project.`,
        );
      } catch (error) {
        showFailure(this.#window, error);
      }
    }
    await this.openDefault();
  }

  openDefault(): Promise<void> {
    return this.#open(defaultPath());
  }

  async choose(): Promise<void> {
    const { filePaths } = await dialog.showOpenDialog(this.#window, {
      title: 'Open a project',
      filters: [...FILTERS, { name: 'All files', extensions: ['*'] }],
      properties: ['openFile'],
    });
    if (filePaths.length > 0) await this.#open(filePaths[0]);
  }

  async create(): Promise<void> {
    const path = await askSavePath(this.#window, 'New project', 'Untitled', FILTERS[0]);
    if (path === null) return;
    if (existsSync(path)) {
      throw new UserError(
        `${path} already exists, and a new project never replaces a file. Choose another name.`,
      );
    }
    await this.#open(path);
  }

  async saveCopy(): Promise<void> {
    const { project } = this.current;
    const path = await askSavePath(
      this.#window,
      'Save a copy',
      `${parse(project.path).name} copy`,
      FILTERS[0],
    );
    if (path !== null) project.saveCopy(path);
  }

  /** Shows what another process, such as the command line, has added. */
  refresh(): void {
    this.#current?.publish();
  }

  /** Makes a change, then tells the window, also of the part that was done before a failure. */
  readonly change = (make: (workspace: Workspace) => void): void => {
    try {
      make(this.current);
    } finally {
      this.refresh();
    }
  };

  close(): void {
    this.#current?.close();
    this.#current = null;
  }

  async #open(path: string): Promise<void> {
    if (path === this.#current?.project.path) return;
    if (this.#current?.queue.busy && !(await this.#mayInterrupt())) return;
    const next = new Workspace(await openProject(path), this.#notify);
    this.close();
    this.#current = next;
    this.#window.setTitle(`${parse(path).name} – ${app.name}`);
    next.publish();
    writeFileSync(lastPathFile(), path);
  }

  async #mayInterrupt(): Promise<boolean> {
    const { response } = await dialog.showMessageBox(this.#window, {
      type: 'question',
      message: 'Stop the work under way?',
      detail: 'It stays in this project as interrupted, and you can run it again.',
      buttons: ['Stop and Switch Project', 'Keep Working'],
      defaultId: 1,
      cancelId: 1,
    });
    return response === 0;
  }

  readonly #notify: Notify = (name, notice) => {
    if (!this.#window.isDestroyed()) this.#window.webContents.send(name, notice);
  };
}
