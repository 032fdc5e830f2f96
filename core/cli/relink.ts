import { existsSync } from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { onUserError, UserError } from '../errors.ts';
import { runOperation } from '../operations/index.ts';
import { filesOf, followMove } from '../operations/relink.ts';
import { type Project, withProject } from '../store/project.ts';
import { SOME_FAILED } from './terminal.ts';

/** Where a path is once `from` has become `to`. undefined for one outside `from`. */
function moved(path: string | undefined, from: string, to: string): string | undefined {
  if (path === undefined) return undefined;
  const inside = relative(from, path);
  return inside.split(sep)[0] === '..' || isAbsolute(inside) ? undefined : join(resolve(to), inside);
}

/** A line on the source, or undefined if none of its files is in `from`. */
async function attend(project: Project, id: number, from?: string, to?: string): Promise<string | undefined> {
  const source = project.read('source', id);
  if (from === undefined || to === undefined) {
    const fault = await runOperation({ kind: 'check', project, sourceId: id });
    if (fault) throw new UserError(fault.message);
    return `${source.path} is as it was`;
  }
  const old = filesOf(source);
  const [place, trials, testPath] = [old.path, old.trials, old.testPath].map((file) => moved(file, from, to));
  if (!place && !trials && !testPath) return undefined;
  const move = {
    ...followMove(source, place ?? old.path),
    ...(trials && { trials }),
    ...(testPath && { testPath }),
  };
  if (!(await runOperation({ kind: 'relink', project, sourceId: id, move })))
    throw new UserError(`Its file of trials, ${move.trials}, is not there. Put it beside the source.`);
  return `relinked to ${place ?? trials ?? testPath}`;
}

function failed({ message }: UserError): string {
  process.exitCode = SOME_FAILED;
  return message;
}

export async function relink(path: string, from?: string, to?: string): Promise<void> {
  if (from !== undefined && to === undefined) throw new UserError(`Also give where ${from} is now.`);
  if (!existsSync(path)) throw new UserError(`The project ${path} is not there. Check the path.`);
  await withProject(path, async (project) => {
    let told = 0;
    for (const { id, name } of project.items().filter(({ kind }) => kind === 'source')) {
      const line = await attend(project, id, from, to).catch(onUserError(failed));
      if (line === undefined) continue;
      console.log(`${name}: ${line}`);
      told++;
    }
    if (told === 0 && from !== undefined)
      throw new UserError(`No source of the project was in ${from}. Give the project alone to list them.`);
  });
}
