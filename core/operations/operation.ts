// What an operation is. Its file imports the readers, the engine and the reports only as it runs, so that the
// table is light, and each process loads only what its own work needs.
import { z } from 'zod';
import { requireFinite } from '../numerics/finite.ts';
import type { FitProgress } from '../ssm/result.ts';
import type { Project } from '../store/project.ts';
import { explained } from './vetted.ts';

/** Outside a fit, `secondsLeft` is null and `objective` is empty. */
export interface JobProgress extends FitProgress {
  /** Why a finished result cannot be saved yet. */
  obstacle?: string;
  /** `cell` is the place of the fit under way in the sweep's list. Each failure is a sentence. */
  sweep?: { cell: number; stored: number; total: number; failures: string[] };
  /** The ids of the project's items that the job adds to, beside its parent. */
  fills?: number[];
}

export type OnProgress = (progress: JobProgress) => void;

/** Reports work that knows only its stages. */
export const stagesTo =
  (onProgress: OnProgress) =>
  (stage: string, fraction = 0): void =>
    onProgress({ stage, fraction, secondsLeft: null, objective: [] });

/** A field that is no setting, but the result of an earlier step. */
export const given = <Value>(): z.ZodCustom<Value, Value> => z.custom<Value>((value) => value !== undefined);

/** Of a project's item. */
export const id = z.int().positive();

/** Stores a job's results, and gives the id of the last. */
export type Save = (project: Project) => number;

/** An operation as the app queues it. Its task names items by id, and is kept in the project until it is done. */
export interface Job<Schema extends z.ZodObject> {
  schema: Schema;
  /** As the project lists it. */
  name(task: z.output<Schema>): string;
  /** The heading over the cause of its failure. */
  failure: string;
  /** Such jobs run one at a time. */
  takesAllCores?: boolean;
  run(task: z.output<Schema>, project: Project, onProgress: OnProgress): Promise<Save>;
}

export const job = <Schema extends z.ZodObject>(definition: Job<Schema>): Job<Schema> => definition;

interface Definition<Schema extends z.ZodObject, Result, OwnJob> {
  schema: Schema;
  /** What to call a result whose numbers must be finite, and the paths in it at which NaN is a missing value. */
  computes?: [name: string, missing?: RegExp];
  run(request: z.output<Schema>, onProgress: OnProgress): Result | Promise<Result>;
  job?: OwnJob;
}

export interface Operation<Schema extends z.ZodObject, Result, OwnJob> {
  schema: Schema;
  /** Rejects with a `UserError` where the input is at fault, memory runs out, or the result is not finite. */
  run(request: z.input<Schema>, onProgress?: OnProgress): Promise<Result>;
  job: OwnJob;
}

/** The gate between the engine and every interface: a request is parsed on its way in, and a result vetted on its way out. */
export function operation<Schema extends z.ZodObject, Result, OwnJob = undefined>({
  schema,
  computes,
  run,
  job,
}: Definition<Schema, Result, OwnJob>): Operation<Schema, Result, OwnJob> {
  return {
    schema,
    job: job as OwnJob,
    async run(request, onProgress = () => {}) {
      try {
        const result = await run(schema.parse(request), onProgress);
        return computes ? requireFinite(result, ...computes) : result;
      } catch (error) {
        throw explained(error);
      }
    },
  };
}
