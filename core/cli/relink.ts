import { existsSync } from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Command } from 'commander';
import { UserError } from '../errors.ts';

const SOME_FAILED = 1;

/** Where a path is once `from` has become `to`. undefined for one outside `from`. */
function moved(path: string | undefined, from: string, to: string): string | undefined {
  if (path === undefined) return undefined;
  const inside = relative(from, path);
  return inside.split(sep)[0] === '..' || isAbsolute(inside) ? undefined : join(resolve(to), inside);
}

async function relink(path: string, from?: string, to?: string): Promise<void> {
  if (from !== undefined && to === undefined) throw new UserError(`Also give where ${from} is now.`);
  if (!existsSync(path)) throw new UserError(`The project ${path} is not there. Check the path.`);
  const [{ openProject }, { runJob }, { checkSource, filesOf, followMove, relinkSource }] = await Promise.all(
    [import('../project/project.ts'), import('../jobs/jobs.ts'), import('../jobs/relink.ts')],
  );
  const project = await openProject(path);

  /** A line on the source, or undefined if none of its files is in `from`. */
  async function attend(id: number): Promise<string | undefined> {
    const source = project.read('source', id);
    if (from === undefined || to === undefined) {
      const fault = await checkSource(project, id, runJob);
      if (fault) throw new UserError(fault.message);
      return `${source.path} is as it was`;
    }
    const old = filesOf(source);
    const [place, trials, testPath] = [old.path, old.trials, old.testPath].map((file) =>
      moved(file, from, to),
    );
    if (!place && !trials && !testPath) return undefined;
    const move = {
      ...followMove(source, place ?? old.path),
      ...(trials && { trials }),
      ...(testPath && { testPath }),
    };
    if (!(await relinkSource(project, id, move, runJob)))
      throw new UserError(`Its file of trials, ${move.trials}, is not there. Put it beside the source.`);
    return `relinked to ${place ?? trials ?? testPath}`;
  }

  try {
    let told = 0;
    for (const { id, name } of project.items().filter(({ kind }) => kind === 'source')) {
      const line = await attend(id).catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
        process.exitCode = SOME_FAILED;
        return error.message;
      });
      if (line === undefined) continue;
      console.log(`${name}: ${line}`);
      told++;
    }
    if (told === 0 && from !== undefined)
      throw new UserError(`No source of the project was in ${from}. Give the project alone to list them.`);
  } finally {
    project.close();
  }
}

export function addRelinkCommand(program: Command): void {
  program
    .command('relink')
    .description("check a project's sources, or follow those that have moved (needs Node 22 or later)")
    .argument('<project>', 'a .switchyard file')
    .argument('[from]', 'where a source was, or a folder that held several')
    .argument('[to]', 'where that is now')
    .action(relink);
}
