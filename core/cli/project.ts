import { UserError } from '../errors.ts';
import { refuseWritingInto } from '../store/paths.ts';
import { openSource } from '../operations/open-source.ts';
import type { Project } from '../store/project.ts';
import type { Values } from '../store/records.ts';
import { parseChoices } from '../operations/flags.ts';
import type { Flags } from '../settings/flags.ts';

/** Does the work with the project of `--project` open, or with null. A bad project fails first. */
export async function inProject<Result>(
  path: string,
  flags: Flags,
  work: (project: Project | null) => Promise<Result>,
): Promise<Result> {
  if (flags.project === undefined) return work(null);
  refuseWritingInto([path, parseChoices(flags).trials], [String(flags.project)]);
  const project = await (await import('../store/project.ts')).openProject(String(flags.project));
  try {
    project.requireWritable();
    return await work(project);
  } finally {
    project.close();
  }
}

export const sourceAt = (path: string, flags: Flags): Promise<Values['source']> =>
  openSource(path, parseChoices(flags));

/** Does the work and, with `--project`, stores its results under the source. */
export function withProject(
  path: string,
  flags: Flags,
  work: () => Promise<(project: Project, sourceId: number) => void>,
): Promise<void> {
  return inProject(path, flags, async (project) => {
    // Before the work, during which the source may move or change.
    const source = project && (await sourceAt(path, flags));
    const store = await work();
    if (!project || !source) return;
    try {
      project.transaction(() => store(project, project.addSource(source)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(`${error.message} Nothing was added to it, but the results are in ${flags.out}.`);
    }
    console.log(`Saved in ${project.path}`);
  });
}
