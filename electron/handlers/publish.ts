import { writeFile } from 'node:fs/promises';
import type { BrowserWindow } from 'electron';
import { UserError } from '../../core/errors.ts';
import { EXPORTS } from '../../core/jobs/export-kinds.ts';
import type { Handlers } from '../contract.ts';
import type { publishRequests } from '../contract/publish.ts';
import { askSavePath, NPZ } from '../dialogs.ts';
import { runInProcess } from '../job-process.ts';
import type { Projects } from '../projects.ts';

export function publishHandlers(window: BrowserWindow, projects: Projects): Handlers<typeof publishRequests> {
  return {
    async exportFit({ id, name, format }) {
      const projectPath = projects.current.project.path;
      const { label, suffix, extension } = EXPORTS[format];
      const filter = { name: label, extensions: [extension] };
      const path = await askSavePath(window, 'Export the results', name + suffix, filter);
      if (path !== null) await runInProcess({ projectPath, task: { kind: 'exportFit', id, format, path } });
      return path;
    },
    async exportDecoding({ id, name }) {
      const projectPath = projects.current.project.path;
      const path = await askSavePath(window, 'Export the results', name, NPZ);
      if (path !== null) await runInProcess({ projectPath, task: { kind: 'exportDecoding', id, path } });
      return path;
    },
    async saveFigure({ name, format, bytes }) {
      const filter = { name: `${format.toUpperCase()} image`, extensions: [format] };
      const path = await askSavePath(window, 'Export the figure', name, filter);
      if (path === null) return null;
      await writeFile(path, bytes).catch(({ code }: NodeJS.ErrnoException) => {
        throw new UserError(
          `${path} could not be written (${code}). Choose a folder of your own on a disk with room.`,
        );
      });
      return path;
    },
  };
}
