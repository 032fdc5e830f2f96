// A cursor that reaches for one random target after another, and motor units that are cosine-tuned to it.
import { randomPoisson } from 'd3-random';
import { SIMULATED_ARRAY } from '../io/layouts/arrays.ts';
import { scalar, type WritableArray } from '../io/containers/npy.ts';
import { type Random, seededRandom } from '../numerics/random.ts';

const BIN_SECONDS = 0.05;
/** Targets lie this many cm from the centre, at most, along each axis. */
const REACH = 10;
/** Spikes lead the velocity by this many bins. */
const LEAD = 2;
/** In cm/s: at this speed, a unit is modulated by its full depth. */
const FAST = 25;

/** [bins, 4] x and y in cm, and their velocities in cm/s, along minimum-jerk reaches with short holds. */
function cursorPath(bins: number, { uniform }: Random): Float64Array {
  const path = new Float64Array(bins * 4);
  let from = [0, 0];
  for (let t = 0; t < bins;) {
    const to = from.map(() => REACH * (2 * uniform() - 1));
    const moving = 12 + Math.floor(10 * uniform());
    const holding = Math.floor(5 * uniform());
    for (let step = 1; step <= moving + holding && t < bins; step++, t++) {
      const s = Math.min(1, step / moving);
      for (const axis of [0, 1]) {
        const distance = to[axis] - from[axis];
        path[4 * t + axis] = from[axis] + distance * s ** 3 * (10 - 15 * s + 6 * s * s);
        path[4 * t + 2 + axis] = (distance * 30 * (s * (1 - s)) ** 2) / (moving * BIN_SECONDS);
      }
    }
    from = to;
  }
  return path;
}

/** The arrays of an .npz source, marked as simulated. `preferred_degrees` is the truth, which no decoder reads. */
export function simulateReaching(seed: number, bins = 6000, units = 223): Record<string, WritableArray> {
  const random = seededRandom(seed);
  const { uniform, normal } = random;
  const poisson = randomPoisson.source(uniform);
  const path = cursorPath(bins + LEAD, random);
  const spikes = new Int32Array(bins * units);
  const preferred = Float64Array.from({ length: units }, () => 360 * uniform());
  preferred.forEach((degrees, unit) => {
    const [cos, sin] = [Math.cos, Math.sin].map((f) => f((degrees * Math.PI) / 180));
    const baseline = 4 + 16 * uniform(); // spikes a second
    const depth = 0.2 + 0.5 * uniform();
    const [byX, byY] = [normal(), normal()].map((slope) => (0.12 * slope) / REACH);
    for (let t = 0; t < bins; t++) {
      const ahead = 4 * (t + LEAD);
      const along = (cos * path[ahead + 2] + sin * path[ahead + 3]) / FAST;
      const gain = 1 + depth * along + byX * path[4 * t] + byY * path[4 * t + 1];
      spikes[t * units + unit] = poisson(Math.max(0, baseline * gain) * BIN_SECONDS)();
    }
  });
  return {
    spikes: { data: spikes, shape: [bins, units] },
    cursor: { data: path.slice(0, 4 * bins), shape: [bins, 4] },
    bin_seconds: scalar(BIN_SECONDS),
    preferred_degrees: { data: preferred, shape: [units] },
    [SIMULATED_ARRAY]: scalar(1),
  };
}
