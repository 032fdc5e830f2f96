// AssemblyScript. The inner loop of ssm/emissions/negative-binomial.ts, which has the formulas and the names.
import { expOf, logOf } from './elementary';
import { F64, mulAdd, PAIR, read, readDivisor, total, write } from './pair';

/** Past this, softplus is its argument to the last bit. */
const LINEAR: f64 = 40;

function held(logOdds: v128): v128 {
  return f64x2.pmax(f64x2.pmin(logOdds, f64x2.splat(LINEAR)), f64x2.splat(-200));
}

/**
 * From y, m and v / 2, each [rows, N], and r and log r [N]: writes each row's summed bound to `values`, and each entry's
 * `curvature`. It replaces v / 2 by the slope in m plus that curvature, and m by the slope in log r. A NaN in y gives zeros.
 */
// prettier-ignore
export function negativeBinomial(
  counts: i32, means: i32, halfVariances: i32, shapes: i32, logShapes: i32,
  values: i32, curvature: i32, rows: i32, N: i32,
): void {
  const length = N * F64;
  const one = f64x2.splat(1);
  for (let t = 0, at = 0; t < rows; t++, at = t * length) {
    let value = f64x2.splat(0);
    for (let n = 0; n < length; n += PAIR, at += PAIR) {
      const left = length - n;
      const count = left > F64 ? v128.load(counts + at) : f64x2(load<f64>(counts + at), NaN);
      const seen = f64x2.eq(count, count);
      const y = v128.and(count, seen);
      const r = readDivisor(shapes + n, left);
      const psi = f64x2.sub(read(means + at, left), read(logShapes + n, left));
      const half = read(halfVariances + at, left);
      const firstOdds = inline.always(expOf(held(psi)));
      const a = f64x2.div(firstOdds, f64x2.add(one, firstOdds));
      const weight = v128.and(f64x2.add(y, r), seen);
      const tilted = mulAdd(psi, f64x2.sub(one, f64x2.add(a, a)), half);
      const odds = inline.always(expOf(held(tilted)));
      const beyond = f64x2.pmax(f64x2.sub(tilted, f64x2.splat(LINEAR)), f64x2.splat(0));
      const softplus = f64x2.add(inline.always(logOf(f64x2.add(one, odds))), beyond);
      const bound = mulAdd(softplus, f64x2.mul(a, a), half);
      const s = f64x2.div(odds, f64x2.add(one, odds));
      const gap = f64x2.sub(a, s);
      const throughA = f64x2.mul(f64x2.add(half, half), f64x2.mul(a, f64x2.sub(one, a)));
      const slope = f64x2.sub(y, f64x2.mul(weight, mulAdd(s, throughA, gap)));
      const bend = f64x2.mul(weight, mulAdd(f64x2.mul(s, f64x2.sub(one, s)), gap, gap));
      value = f64x2.add(value, f64x2.sub(f64x2.mul(y, psi), f64x2.mul(weight, bound)));
      write(curvature + at, left, bend);
      write(halfVariances + at, left, f64x2.add(slope, bend));
      write(means + at, left, f64x2.neg(f64x2.add(slope, v128.and(f64x2.mul(r, bound), seen))));
    }
    store<f64>(values + t * F64, total(value));
  }
}
