// @ts-expect-error -- jstat ships no types.
import jStat from 'jstat';

const SMALL = new Float64Array(256);
for (let n = 2; n < SMALL.length; n++) SMALL[n] = SMALL[n - 1] + Math.log(n);

/** log n!, for a whole number. */
export function logFactorial(n: number): number {
  return n < SMALL.length ? SMALL[n] : jStat.gammaln(n + 1);
}

/** The regularised incomplete beta function, I_x(a, b). */
export const ibeta: (x: number, a: number, b: number) => number = jStat.ibeta;

/** The quantile of Student's t. */
export const studentQuantile: (p: number, freedom: number) => number = jStat.studentt.inv;
