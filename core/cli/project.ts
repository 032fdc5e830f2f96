import { refuseWritingInto } from '../jobs/export.ts';
import { runJob } from '../jobs/jobs.ts';
import { openSource } from '../jobs/open-source.ts';
import type { Project } from '../project/project.ts';
import { type Flags, parseChoices } from './flags.ts';

/** Does the work and, with `--project`, stores its results under the source. A bad project fails first. */
export async function withProject(
  path: string,
  flags: Flags,
  work: () => Promise<(project: Project, sourceId: number) => void>,
): Promise<void> {
  if (flags.project === undefined) return void (await work());
  const choices = parseChoices(flags);
  refuseWritingInto([path, choices.trials], [String(flags.project)]);
  const project = await (await import('../project/project.ts')).openProject(String(flags.project));
  try {
    const store = await work();
    const source = await openSource(path, choices, runJob);
    project.transaction(() => store(project, project.addSource(source)));
  } finally {
    project.close();
  }
}
