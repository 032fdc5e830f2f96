// A linear filter cannot follow an angle across its wrap, so it decodes the angle's cosine and sine.
import { type Circle, ontoCircle, shortWay } from '../data/binning/angles.ts';
import { range } from '../numerics/matrices.ts';
import type { Block } from './movement.ts';
import type { Scores } from './result.ts';
import { score } from './scores.ts';

/**
 * Takes kinematics [bins, D] to the decoders' own [bins, D + angles], and back. An angle's column holds its cosine
 * there, and the sines come last. With no angles, nothing is copied.
 */
export class Circles {
  readonly #D: number;
  readonly #angles: { column: number; sine: number; circle: Circle; radian: number }[];

  /** @param circles [D] null for a column that is no angle */
  constructor(circles: (Circle | null)[]) {
    this.#D = circles.length;
    this.#angles = circles
      .flatMap((circle, column) => (circle ? { column, circle, radian: circle.turn / (2 * Math.PI) } : []))
      .map((angle, k) => ({ ...angle, sine: circles.length + k }));
  }

  has(column: number): boolean {
    return this.#angles.some((angle) => angle.column === column);
  }

  /** Copies the first D columns into rows of another width, and has `fill` write each angle's. */
  #copy(
    values: Float64Array,
    [from, to]: number[],
    fill: (row: Float64Array, at: number) => void,
  ): Float64Array {
    if (this.#angles.length === 0) return values;
    const copy = new Float64Array((values.length / from) * to);
    for (let at = 0, out = 0; at < values.length; at += from, out += to) {
      copy.set(values.subarray(at, at + this.#D), out);
      fill(copy.subarray(out, out + to), at);
    }
    return copy;
  }

  get #width(): number {
    return this.#D + this.#angles.length;
  }

  lift(block: Block): Block {
    const kinematics = this.#copy(block.kinematics, [this.#D, this.#width], (row) => {
      for (const { column, sine, radian } of this.#angles)
        [row[column], row[sine]] = [Math.cos(row[column] / radian), Math.sin(row[column] / radian)];
    });
    return { ...block, D: this.#width, kinematics };
  }

  lower(estimate: Float64Array): Float64Array {
    return this.#copy(estimate, [this.#width, this.#D], (row, at) => {
      for (const { column, sine, circle, radian } of this.#angles)
        row[column] = ontoCircle(radian * Math.atan2(estimate[at + sine], row[column]), circle);
    });
  }

  /** An angle's deviation is that across its direction, over the estimate's length; at most that of an even spread. */
  lowerDeviation(deviation: Float64Array, estimate: Float64Array): Float64Array {
    return this.#copy(deviation, [this.#width, this.#D], (row, at) => {
      for (const { column, sine, circle, radian } of this.#angles) {
        const [x, y] = [estimate[at + column], estimate[at + sine]];
        const across = Math.hypot(y * row[column], x * deviation[at + sine]) / (x * x + y * y);
        row[column] = Math.min(radian * across || Infinity, circle.turn / Math.sqrt(12));
      }
    });
  }

  /** The truth within half a turn of its mean direction, and the estimate within half a turn of that. Both are [bins, D]. */
  unwrapped(estimate: Float64Array, truth: Float64Array): [estimate: Float64Array, truth: Float64Array] {
    const D = this.#D;
    const means = this.#angles.map(({ column, radian }) => {
      const known = range(truth.length / D).map((row) => truth[row * D + column] / radian);
      const [x, y] = [Math.cos, Math.sin].map((part) =>
        known.reduce((sum, angle) => sum + (part(angle) || 0), 0),
      );
      return radian * Math.atan2(y, x);
    });
    const near = (values: Float64Array, centre: (at: number, k: number) => number): Float64Array =>
      this.#copy(values, [D, D], (row, at) =>
        this.#angles.forEach(({ column, circle }, k) => {
          row[column] = centre(at + column, k) + shortWay(row[column] - centre(at + column, k), circle);
        }),
      );
    const centred = near(truth, (_, k) => means[k]);
    return [near(estimate, (at) => centred[at]), centred];
  }

  /**
   * An angle's errors, and its spread about its mean direction, go the short way round. Its correlation is that of
   * its cosine and sine, as unwrapping by the truth would lend the estimate the truth's own spread.
   * @param estimate as the decoders give it
   * @param truth [bins, D], and `lifted` the same as the decoders have it
   */
  score(estimate: Float64Array, truth: Float64Array, lifted: Float64Array): Scores {
    const scores = score(...this.unwrapped(this.lower(estimate), truth), this.#D);
    for (const { column, sine } of this.#angles) {
      const { correlation } = score(estimate, lifted, this.#width);
      scores.correlation[column] = (correlation[column] + correlation[sine]) / 2;
    }
    return scores;
  }
}
