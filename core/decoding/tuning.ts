// Each unit's counts against the movement, on the training bins.
import { Matrix, solve } from 'ml-matrix';
import { median } from '../data/values.ts';
import { range } from '../numerics/matrices.ts';
import type { Block } from './movement.ts';
import type { Dimension, Tuning } from './result.ts';
import type { Training } from './training.ts';
import { velocityColumns } from './velocity.ts';

const POINTS = 12;

/** The training bins that count, where each lies on the curves' axis, and the regressors for a place on it. */
interface Layout {
  rows: number[];
  places: number[];
  points: number[];
  at: number[];
  basis: (place: number) => number[];
}

/** A slow bin's direction is mostly noise, so the faster half counts. */
function byDirection(rows: number[], velocity: (row: number) => number[]): Layout {
  const least = median(rows.map((row) => Math.hypot(...velocity(row))));
  const fast = rows.filter((row) => Math.hypot(...velocity(row)) >= Math.max(least, Number.MIN_VALUE));
  const places = fast.map((row) => degreesOf(velocity(row)));
  return {
    rows: fast,
    places,
    points: places.map((place) => Math.floor((place / 360) * POINTS)),
    at: range(POINTS).map((point) => ((point + 0.5) * 360) / POINTS),
    basis: (place) => [1, Math.cos((place * Math.PI) / 180), Math.sin((place * Math.PI) / 180)],
  };
}

/** Equal steps between the 1st and the 99th percentile. */
function byValue(rows: number[], value: (row: number) => number): Layout {
  const sorted = Float64Array.from(rows, value).sort();
  const [low, high] = [0.01, 0.99].map((share) => sorted[Math.floor(share * rows.length)]);
  const inside = rows.filter((row) => value(row) >= low && value(row) <= high);
  const share = (place: number): number => (place - low) / (high - low || 1);
  const places = inside.map(value);
  return {
    rows: inside,
    places,
    points: places.map((place) => Math.min(POINTS - 1, Math.floor(share(place) * POINTS))),
    at: range(POINTS).map((point) => low + ((point + 0.5) * (high - low)) / POINTS),
    basis: (place) => [1, 2 * share(place) - 1, 0],
  };
}

const degreesOf = ([x, y]: number[]): number => ((Math.atan2(y, x) * 180) / Math.PI + 360) % 360;

/** @param measured the training bins, with angles as they were measured */
export function tuningOf({ known, units }: Training, dimensions: Dimension[], measured: Block): Tuning {
  const { N, D, counts, kinematics } = measured;
  const velocities = velocityColumns(dimensions).slice(0, 2);
  const columns = velocities.length > 0 ? velocities : [0];
  const all = range(known.length).filter((row) => known[row]);
  const { rows, places, points, at, basis } =
    columns.length === 2
      ? byDirection(all, (row) => columns.map((column) => kinematics[row * D + column]))
      : byValue(all, (row) => kinematics[row * D + columns[0]]);

  const [seen, sums, squares] = [0, 1, 2].map(() => new Float64Array(N * POINTS));
  const [gram, moments] = [Matrix.zeros(3, 3), new Float64Array(3 * N)];
  rows.forEach((row, i) => {
    const terms = basis(places[i]);
    terms.forEach((a, j) => terms.forEach((b, k) => gram.set(j, k, gram.get(j, k) + a * b)));
    for (let n = 0; n < N; n++) {
      const deviation = counts[row * N + n] - units.mean[n];
      if (Number.isNaN(deviation)) continue;
      const cell = n * POINTS + points[i];
      seen[cell]++;
      sums[cell] += deviation;
      squares[cell] += deviation * deviation;
      for (let j = 0; j < 3; j++) moments[j * N + n] += deviation * terms[j];
    }
  });
  // The ridge only settles a regressor that never varies.
  const fits = solve(gram.add(Matrix.eye(3, 3, 1e-9)), Matrix.from1DArray(3, N, moments))
    .transpose()
    .to2DArray();
  const unitOf = (cell: number): number => Math.floor(cell / POINTS);
  return {
    columns,
    at: Float64Array.from(at),
    mean: sums.map((total, cell) => units.mean[unitOf(cell)] + total / seen[cell]),
    error: squares.map((total, cell) =>
      Math.sqrt(Math.max(0, total - sums[cell] ** 2 / seen[cell]) / (seen[cell] - 1) / seen[cell]),
    ),
    fitted: sums.map((_, cell) =>
      basis(at[cell % POINTS]).reduce(
        (total, term, j) => total + term * fits[unitOf(cell)][j],
        units.mean[unitOf(cell)],
      ),
    ),
    preferred: Float64Array.from(fits, (fit) => degreesOf(fit.slice(1))),
    depth: Float64Array.from(fits, (fit) => Math.hypot(fit[1], fit[2])),
  };
}
