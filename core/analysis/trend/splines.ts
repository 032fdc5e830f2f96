import { addScaled, dot } from '../../numerics/dense.ts';
import { ibeta } from '../../numerics/distributions.ts';

const DEGREES = [1, 2, 3];
const INTERIOR_KNOTS = [0, 1, 2, 4];
/** Past a plain cubic, a spline needs this many points to a parameter, or it would fit the autocorrelation. */
const POINTS_PER_PARAMETER = 35;

/** Orthonormal vectors, each of [points]. */
export type Basis = Float64Array[];

export const inner = (a: Float64Array, b: Float64Array): number => dot(a, 0, b, 0, a.length);

/** Leaves in `values` what the basis does not explain, and returns it. */
export function projectOut(basis: Basis, values: Float64Array): Float64Array {
  for (const vector of basis) addScaled(values, 0, -inner(vector, values), vector, 0, values.length);
  return values;
}

/** A basis for what the columns add to `given`. A column that adds nothing is dropped. */
export function orthonormalise(columns: Float64Array[], given: Basis = []): Basis {
  const basis = [...given];
  for (const column of columns) {
    // Twice, as one pass leaves rounding error along the earlier vectors.
    const rest = projectOut(basis, projectOut(basis, column.slice()));
    const norm = Math.sqrt(inner(rest, rest));
    if (norm > 1e-7 * Math.sqrt(inner(column, column))) basis.push(rest.map((value) => value / norm));
  }
  return basis.slice(given.length);
}

/** The powers 1 to `degree` of x, which is first mapped onto [−1, 1], then one truncated power for each knot. */
export function splineColumns(x: Float64Array, degree: number, interiorKnots: number): Float64Array[] {
  const sorted = x.toSorted();
  const span = sorted[x.length - 1] - sorted[0];
  if (span === 0) return [];
  const unit = (value: number): number => (2 * (value - sorted[0])) / span - 1;
  const powers = Array.from({ length: degree }, (_, p) => x.map((value) => unit(value) ** (p + 1)));
  const pieces = Array.from({ length: interiorKnots }, (_, k) => {
    const knot = unit(sorted[Math.round(((k + 1) * (x.length - 1)) / (interiorKnots + 1))]);
    return x.map((value) => Math.max(unit(value) - knot, 0) ** degree);
  });
  return [...powers, ...pieces];
}

export interface Spline {
  degree: number;
  interiorKnots: number;
  /** What the spline adds to the covariates. */
  basis: Basis;
}

/** The regression splines over x that are searched, with knots at its quantiles. */
export function candidateSplines(x: Float64Array, covariates: Basis): Spline[] {
  return DEGREES.flatMap((degree) => INTERIOR_KNOTS.map((interiorKnots) => ({ degree, interiorKnots })))
    .filter(
      ({ degree, interiorKnots }) => degree + interiorKnots <= Math.max(3, x.length / POINTS_PER_PARAMETER),
    )
    .map((shape) => ({
      ...shape,
      basis: orthonormalise(splineColumns(x, shape.degree, shape.interiorKnots), covariates),
    }));
}

/**
 * The spline with the smallest p in an F-test against the covariates alone.
 * @param residuals [points] what the covariates leave of the data
 * @param freedom   the points, less the covariates
 */
export function bestSpline(
  splines: Spline[],
  residuals: Float64Array,
  freedom: number,
): { spline: Spline; r2: number; p: number } {
  const total = inner(residuals, residuals);
  let best = { spline: splines[0], r2: 0, p: 1 };
  for (const spline of splines) {
    if (spline.basis.length === 0) continue;
    let explained = 0;
    for (const vector of spline.basis) explained += inner(vector, residuals) ** 2;
    const r2 = total > 0 ? Math.min(explained / total, 1) : 0;
    // The F distribution's upper tail, in terms of R². Where it underflows to 0, R² decides.
    const p = ibeta(1 - r2, (freedom - spline.basis.length) / 2, spline.basis.length / 2);
    if (p < best.p || (p === 0 && r2 > best.r2)) best = { spline, r2, p };
  }
  return best;
}
