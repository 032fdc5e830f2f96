// @ts-expect-error -- jstat ships no types.
import jStat from 'jstat';

export const studentQuantile: (p: number, freedom: number) => number = jStat.studentt.inv;
