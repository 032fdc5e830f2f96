// What an operation is.
import { z } from 'zod';
import { isOutOfMemory, UserError } from '../errors.ts';
import { outOfMemoryMessage } from '../numerics/address-space.ts';
import { requireFinite } from '../numerics/finite.ts';
import type { FitProgress } from '../ssm/result.ts';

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

/** The same error, or a `UserError` for one that only says that memory ran out. */
export const explained = (error: unknown): unknown =>
  isOutOfMemory(error) ? new UserError(outOfMemoryMessage()) : error;

interface Definition<Schema extends z.ZodObject, Result> {
  schema: Schema;
  /** What to call a result whose numbers must be finite, and the paths in it at which NaN is a missing value. */
  computes?: [name: string, missing?: RegExp];
  run(request: z.output<Schema>, onProgress: OnProgress): Result | Promise<Result>;
}

/**
 * The gate between the engine and every interface: a request is parsed on its way in, and a result vetted on its way out.
 * What it gives rejects with a `UserError` where the input is at fault, memory runs out, or the result is not finite.
 */
export const operation =
  <Schema extends z.ZodObject, Result>({ schema, computes, run }: Definition<Schema, Result>) =>
  async (request: z.input<Schema>, onProgress: OnProgress = () => {}): Promise<Result> => {
    try {
      const result = await run(schema.parse(request), onProgress);
      return computes ? requireFinite(result, ...computes) : result;
    } catch (error) {
      throw explained(error);
    }
  };
