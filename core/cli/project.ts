import { UserError } from '../errors.ts';
import { refuseWritingInto } from '../store/paths.ts';
import { runOperation } from '../operations/index.ts';
import type { Project } from '../store/project.ts';
import type { Values } from '../store/records.ts';
import { parseChoices } from '../operations/flags.ts';
import type { WritingFlags } from './terminal.ts';

/** Does the work with the project of `--project` open, or with null. A bad project fails first. */
export async function inProject<Result>(
  path: string,
  flags: WritingFlags,
  work: (project: Project | null) => Promise<Result>,
): Promise<Result> {
  if (flags.project === undefined) return work(null);
  refuseWritingInto([path, parseChoices(flags).trials], [flags.project]);
  return (await import('../store/project.ts')).withProject(flags.project, (project) => {
    project.requireWritable();
    return work(project);
  });
}

export const sourceAt = (path: string, flags: WritingFlags): Promise<Values['source']> =>
  runOperation({ kind: 'open', path, choices: parseChoices(flags) });

/** Does the work and, with `--project`, stores its results under the source. */
export function withSource(
  path: string,
  flags: WritingFlags,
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
