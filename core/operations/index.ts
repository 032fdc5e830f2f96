// The table of operations. The command line, the library and the app run nothing else.
import { z } from 'zod';
import { currentRecipe, currentUnitFilter } from '../data/stored.ts';
import type { Project } from '../store/project.ts';
import { analyse } from './analyse.ts';
import { apply } from './apply.ts';
import { dataset } from './dataset.ts';
import { decode } from './decode.ts';
import { example } from './example.ts';
import { exportDecoding, exportFit } from './export.ts';
import { fit, train } from './fit.ts';
import { folds } from './folds.ts';
import { forecast } from './forecast.ts';
import { importSource, read } from './import.ts';
import { check, compare, estimate, relink, sessions } from './of-project.ts';
import type { Job, OnProgress, Save } from './operation.ts';
import { rank } from './rank.ts';
import { sample } from './sample.ts';
import { simulate } from './simulate.ts';
import { sweep } from './sweep.ts';
import { explained } from './vetted.ts';

/** Projects store the names of those that have a job, so never change one. */
const OPERATIONS = {
  simulate,
  read,
  import: importSource,
  dataset,
  folds,
  train,
  analyse,
  fit,
  sweep,
  rank,
  apply,
  forecast,
  sample,
  decode,
  example,
  exportFit,
  exportDecoding,
  check,
  relink,
  estimate,
  compare,
  sessions,
};

type Operations = typeof OPERATIONS;
export type Kind = keyof Operations;
export type RequestOf<K extends Kind> = z.input<Operations[K]['schema']>;
export type ResultOf<K extends Kind> = Awaited<ReturnType<Operations[K]['run']>>;

export function runOperation<K extends Kind>(
  request: { kind: K } & RequestOf<K>,
  onProgress?: OnProgress,
): Promise<ResultOf<K>> {
  return OPERATIONS[request.kind].run(request as never, onProgress) as Promise<ResultOf<K>>;
}

/** What a job is to do, as a project stores it. */
export type Task = {
  [K in Kind]: Operations[K]['job'] extends Job<infer Schema> ? { kind: K } & z.output<Schema> : never;
}[Kind];

export const jobOf = ({ kind }: Pick<Task, 'kind'>): Job<z.ZodObject> => OPERATIONS[kind].job as never;

/** The id of the item that a task's result will belong to, and of the one whose page has its form. */
export function itemsOf(task: Task): { parent: number | null; form: number | null } {
  const { sourceId, datasetId, fitId, revises } = task as Partial<Record<string, unknown>> as Record<
    string,
    number
  >;
  const parent = sourceId ?? datasetId ?? fitId ?? revises ?? null;
  return { parent, form: fitId ?? parent };
}

/** The tasks that a window may ask for. It names no file to read, and is told where to write: `out` is dropped. */
export type AskedTask = Task extends infer Own
  ? Own extends { path: string }
    ? never
    : Omit<Own, 'out'>
  : never;

export const askedTask = z.discriminatedUnion(
  'kind',
  Object.entries(OPERATIONS).flatMap(([kind, { job }]) => {
    const fields = Object.entries<z.ZodType>(job?.schema.shape ?? {}).filter(([name]) => name !== 'out');
    const isOffered = job && !('path' in job.schema.shape);
    return isOffered ? z.strictObject({ kind: z.literal(kind), ...Object.fromEntries(fields) }) : [];
  }) as [never],
) as z.ZodType<AskedTask>;

/** Does a stored task, with the meaning that it had when it was queued. */
export async function runTask(stored: Task, project: Project, onProgress: OnProgress): Promise<Save> {
  const task = {
    ...stored,
    ...(stored.kind === 'dataset' && { recipe: currentRecipe(stored.recipe) }),
    ...(stored.kind === 'decode' && { spec: currentUnitFilter(stored.spec) }),
  };
  const { schema, run } = jobOf(stored);
  return run(schema.parse(task), project, onProgress).catch((error: unknown) => {
    throw explained(error);
  });
}
