// AssemblyScript.

/** sum · x + coefficient */
function horner(sum: v128, x: v128, coefficient: f64): v128 {
  return f64x2.add(f64x2.mul(sum, x), f64x2.splat(coefficient));
}

/**
 * exp of `count` numbers in place, two at a time, each first held between `low` and `high` (at most ±700).
 * With x = n log 2 + r and |r| ≤ ½ log 2, it is 2ⁿ times a Taylor series in r, good to an ulp or two.
 */
export function exp(values: i32, count: i32, low: f64, high: f64): void {
  // Adding this rounds to a whole number, and leaves that number plus the exponent's bias in the lowest bits.
  const rounder = f64x2.splat(6755399441055744 + 1023);
  for (const end = values + count * 8; values < end; values += 16) {
    const x = f64x2.pmin(f64x2.pmax(v128.load(values), f64x2.splat(low)), f64x2.splat(high));
    const biased = f64x2.add(f64x2.mul(x, f64x2.splat(Math.LOG2E)), rounder);
    const n = f64x2.sub(biased, rounder);
    // log 2 in two parts, the first of which n multiplies exactly.
    const r = f64x2.sub(
      f64x2.sub(x, f64x2.mul(n, f64x2.splat(0.693145751953125))),
      f64x2.mul(n, f64x2.splat(1.4286068203094173e-6)),
    );
    const r2 = f64x2.mul(r, r);
    let even = horner(f64x2.splat(1.0 / 479001600), r2, 1.0 / 3628800);
    let odd = horner(f64x2.splat(1.0 / 6227020800), r2, 1.0 / 39916800);
    even = horner(horner(horner(even, r2, 1.0 / 40320), r2, 1.0 / 720), r2, 1.0 / 24);
    odd = horner(horner(horner(odd, r2, 1.0 / 362880), r2, 1.0 / 5040), r2, 1.0 / 120);
    even = horner(horner(even, r2, 0.5), r2, 1);
    odd = horner(horner(odd, r2, 1.0 / 6), r2, 1);
    v128.store(values, f64x2.mul(f64x2.add(even, f64x2.mul(odd, r)), i64x2.shl(biased, 52)));
  }
}
