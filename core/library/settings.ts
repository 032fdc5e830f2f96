// A call's settings: the fields of some schemas, side by side in one object.
import { z } from 'zod';
import { UserError } from '../errors.ts';
import type { OnProgress } from '../operations/operation.ts';

const reporting = z.object({
  onProgress: z.custom<OnProgress>((value) => typeof value === 'function', 'Expected a function').optional(),
});

/** The settings of these schemas, given as their intersection. */
export type Settings<Schema extends z.ZodType> = z.input<Schema> & { onProgress?: OnProgress };

/** Gives `onProgress`, and each schema's own settings. One that no schema has is refused. */
export function parseSettings<const Schemas extends z.ZodObject[]>(
  given: unknown,
  ...schemas: Schemas
): [OnProgress | undefined, ...{ [Index in keyof Schemas]: z.output<Schemas[Index]> }] {
  const whole = z.strictObject(Object.assign({}, ...[...schemas, reporting].map(({ shape }) => shape)));
  const { data, error } = whole.safeParse(given);
  if (!error)
    return [reporting.parse(data).onProgress, ...schemas.map((own) => own.strip().parse(data))] as never;
  const [issue] = error.issues;
  if (issue.path.length > 0) throw new UserError(`The setting ${issue.path.join('.')}: ${issue.message}.`);
  const problem =
    issue.code === 'unrecognized_keys' ? `There is no setting "${issue.keys[0]}"` : 'Give settings by name';
  throw new UserError(`${problem}. Choose from: ${Object.keys(whole.shape).join(', ')}.`);
}
