import type { z } from 'zod';
import { wordingsOf } from '../../core/settings/setting.ts';

/** The first thing that the schema finds wrong, in the form's own words and units; null if nothing is. */
export function findProblem(schema: z.ZodObject, settings: unknown): string | null {
  const issue = schema.safeParse(settings, { jitless: true }).error?.issues[0];
  if (!issue) return null;
  const { label, unit, scale = 1 } = wordingsOf(schema)[String(issue.path[0])];
  const limit = (value: number | bigint): string => `${Number(value) * scale}${unit ? ` ${unit}` : ''}`;
  if (issue.code === 'too_big') return `${label}: enter ${limit(issue.maximum)} or less.`;
  if (issue.code === 'too_small') {
    return `${label}: enter ${issue.inclusive ? 'at least' : 'more than'} ${limit(issue.minimum)}.`;
  }
  const wantsInteger = issue.code === 'invalid_type' && issue.expected === 'int';
  return `${label}: enter a ${wantsInteger ? 'whole ' : ''}number.`;
}
