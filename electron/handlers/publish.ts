import { join, parse } from 'node:path';
import { type BrowserWindow, clipboard, type FileFilter } from 'electron';
import { withResolution } from '../../core/formats/export/png.ts';
import { writeFiles, writeFolder } from '../../core/formats/export/whole.ts';
import { APP_EXPORTS, type AppExportKind } from '../../core/jobs/export-kinds.ts';
import type { Project } from '../../core/project/project.ts';
import type { Handlers } from '../contract.ts';
import type { FileContent, publishRequests } from '../contract/publish.ts';
import { askNewFolder, askSavePath, fileNameOf, mayReplace, NPZ } from '../shell/dialogs.ts';
import { runInProcess } from '../processes/job-process.ts';
import { pdfOf } from '../shell/pdf.ts';
import type { Projects } from '../project/projects.ts';
import { parentOf, protectSource } from '../project/stored.ts';

async function bytesOf(content: FileContent): Promise<Uint8Array | string> {
  if ('text' in content) return content.text;
  if (content.format === 'png') return withResolution(content.bytes, content.dpi);
  return content.format === 'pdf' ? pdfOf(content.drawing) : content.drawing.svg;
}

/** A file that lands in any source's folder could change how that source is read. */
async function protectSources(project: Project, paths: string[]): Promise<void> {
  for (const { id } of project.items().filter(({ kind }) => kind === 'source'))
    for (const path of paths) await protectSource(project, id, path);
}

export function publishHandlers(window: BrowserWindow, projects: Projects): Handlers<typeof publishRequests> {
  async function exportResults(
    name: string,
    filter: FileFilter,
    task: { kind: 'exportFit'; id: number; format: AppExportKind } | { kind: 'exportDecoding'; id: number },
  ): Promise<string | null> {
    const { project } = projects.current;
    const path = await askSavePath(window, 'Export the results', name, filter);
    if (path === null) return null;
    await protectSources(project, [path]);
    await runInProcess({ projectPath: project.path, task: { ...task, path } });
    return path;
  }

  return {
    exportFit({ id, name, format }) {
      const { label, suffix, extension } = APP_EXPORTS[format];
      return exportResults(
        name + suffix,
        { name: label, extensions: [extension] },
        { kind: 'exportFit', id, format },
      );
    },
    exportDecoding: ({ id, name }) => exportResults(name, NPZ, { kind: 'exportDecoding', id }),
    async saveFigure({ name, files }) {
      const [{ format }, ...others] = files;
      const filter = { name: `${format.toUpperCase()} file`, extensions: [format] };
      const path = await askSavePath(window, 'Export the figure', name, filter);
      if (path === null) return null;
      const { dir, name: stem } = parse(path);
      const beside = others.map((file) => join(dir, `${stem}.${file.format}`));
      const paths = [path, ...beside];
      await protectSources(projects.current.project, paths);
      if (!(await mayReplace(window, beside))) return null;
      const contents = await Promise.all(files.map(bytesOf));
      writeFiles(paths.map((own, i) => [own, contents[i]]));
      return path;
    },
    async saveFolder({ name, files }) {
      const folder = await askNewFolder(window, 'Name a new folder for the figure and methods', name);
      if (folder === null) return null;
      await protectSources(projects.current.project, [folder]);
      const contents = await Promise.all(files.map(({ content }) => bytesOf(content)));
      writeFolder(
        folder,
        files.map((file, i) => [`${fileNameOf(file.name)}.${file.content.format}`, contents[i]]),
      );
      return folder;
    },
    async getCommand({ id }) {
      const { repeatCommand } = await import('../../core/cli/repeat.ts');
      const { project } = projects.current;
      const datasetId = parentOf(project, id);
      const dataset = project.readLight('dataset', datasetId);
      const { path, choices } = project.read('source', parentOf(project, datasetId));
      return repeatCommand(
        { ...project.readLight('fit', id), dataset },
        { path, choices: dataset.choices ?? choices },
      );
    },
    copyText: ({ text }) => clipboard.writeText(text),
  };
}
