// The sums over training bins that every fit needs. They are kept for each fold, and for each way of forming the state
// and the features, so that a fit to other folds, settings or units seldom passes over the bins again.
import { type Channels, describeChannels } from '../inference/channels.ts';
import type { Span } from '../inference/series.ts';
import { addScaled } from '../numerics/dense.ts';
import { flatten, matrixAt, range, whitener } from '../numerics/matrices.ts';
import { addProduct, columnsOf, rowsOf } from '../numerics/product.ts';
import { type Features, featuresOf } from './features.ts';
import { type Block, knownRows, stretchesOf } from './movement.ts';
import type { Settings } from './result.ts';

export const FOLDS = 4;
/** The state holds at most this many later bins, evenly spaced up to `ahead`. */
const MOST_AHEAD = 4;

/** Sums over the bins, of the stacked state s [S] and the features z [N]. */
export interface Moments {
  S: number;
  bins: number;
  ss: Float64Array; // [S, S]
  zs: Float64Array; // [N, S]
  zz: Float64Array; // [N, N]
  /** Over neighbouring bins of one stretch, s before and s' after. */
  pairs: number;
  before: Float64Array; // [S, S] s sᵀ
  across: Float64Array; // [S, S] s' sᵀ
  after: Float64Array; // [S, S] s' s'ᵀ
  /** Over the stretches' first bins. */
  starts: number;
  startSum: Float64Array; // [S]
  startSquare: Float64Array; // [S, S]
}

/** Cuts the rows into folds with equally many known bins, at the edges of stretches where those are short. */
function foldsOf({ offsets }: Block, known: Uint8Array): Span[] {
  const rows = range(known.length).filter((row) => known[row]);
  const edges = range(FOLDS).map((fold) => {
    const row = fold === 0 ? 0 : rows[Math.floor((fold * rows.length) / FOLDS)];
    const edge = offsets.findLast((offset) => offset <= row) ?? 0;
    return row - edge < rows.length / FOLDS / 4 ? edge : row;
  });
  return edges.map((from, fold) => ({ from, to: edges[fold + 1] ?? known.length }));
}

/** Its block has no gaps. */
export class Training {
  readonly block: Block;
  /** [bins] 1 where the kinematics are known. Only those bins are learned from. */
  readonly known: Uint8Array;
  readonly folds: Span[];
  readonly units: Channels;
  /** [D] Of the kinematics. The scale is one over the standard deviation, and 0 for a constant column. */
  readonly mean: Float64Array;
  readonly scale: Float64Array;

  private readonly kept = new Map<string, unknown>();

  constructor(block: Block) {
    this.block = block;
    this.known = knownRows(block);
    this.folds = foldsOf(block, this.known);
    this.units = this.describe(block.counts);
    const { mean, variance } = this.describe(block.kinematics);
    this.mean = mean;
    this.scale = variance.map((entry) => (entry > 0 ? entry ** -0.5 : 0));
  }

  /** Computes a value once for its key. */
  once<Value>(key: unknown[], compute: () => Value): Value {
    const name = String(key);
    if (!this.kept.has(name)) this.kept.set(name, compute());
    return this.kept.get(name) as Value;
  }

  /** What tells one way of forming the features from another. */
  featureKey({ transform, history, behind }: Settings): string {
    return `${transform} ${history ? behind : 0}`;
  }

  features(settings: Settings): Features {
    const { transform, history, behind } = settings;
    return this.once(['features', this.featureKey(settings)], () => {
      if (history && behind > 0) return this.withHistory(settings);
      const roots = transform === 'roots';
      const { mean } = roots ? this.describe(this.block.counts.map(Math.sqrt)) : this.units;
      return { roots, mean, history: mean.map(() => 0), rate: 0 };
    });
  }

  /** @param without the fold to leave out, if any */
  moments(settings: Settings, without: number | null): Moments {
    const { ahead, behind } = settings;
    const key = this.featureKey(settings);
    const z = this.observations(settings);
    const states = this.once(['states', ahead, behind], () => this.stack(ahead, behind));
    const S = states.length / this.known.length;
    const summed = (name: unknown[], a: Float64Array, b: Float64Array): Float64Array => {
      const parts = this.once(name, () => this.folds.map((fold) => this.product(a, b, fold)));
      const total = new Float64Array(parts[0].length);
      parts.forEach((part, fold) => fold === without || addScaled(total, 0, 1, part, 0, part.length));
      return total;
    };
    const { paired, first } = this.once(['neighbours'], () => this.neighbours());
    const [ones, before, after, start] = this.once(['masked', ahead, behind], () => [
      Float64Array.from(this.known),
      this.masked(states, paired),
      this.masked(states.slice().copyWithin(0, S), paired),
      this.masked(states, first),
    ]);
    const count = (name: string, rows: Uint8Array): number =>
      summed([name], Float64Array.from(rows), ones)[0];
    return {
      S,
      bins: count('bins', this.known),
      ss: summed(['ss', ahead, behind], states, states),
      zs: summed(['zs', key, ahead, behind], z, states),
      zz: this.once(['zz', key, without], () => summed(['zz', key], z, z)),
      pairs: count('pairs', paired),
      before: summed(['before', ahead, behind], before, before),
      across: summed(['across', ahead, behind], after, before),
      after: summed(['after', ahead, behind], after, after),
      starts: count('starts', first),
      startSum: summed(['startSum', ahead, behind], start, ones),
      startSquare: summed(['startSquare', ahead, behind], start, start),
    };
  }

  /** [bins, N] The features, with 0 in the bins that are not learned from. */
  private observations(settings: Settings): Float64Array {
    return this.once(['observations', this.featureKey(settings)], () =>
      this.masked(featuresOf(this.features(settings), this.block), this.known),
    );
  }

  /** A copy of [bins, width] with `fill` in the rows that are not flagged. */
  private masked(values: Float64Array, flags: Uint8Array, fill = 0): Float64Array {
    const [copy, width] = [values.slice(), values.length / flags.length];
    flags.forEach((flag, row) => flag || copy.fill(fill, row * width, (row + 1) * width));
    return copy;
  }

  private describe(values: Float64Array): Channels {
    const { known, block } = this;
    const channels = values.length / known.length;
    return describeChannels({ y: this.masked(values, known, NaN), channels, offsets: block.offsets });
  }

  /** aᵀ b over some rows of two arrays of [bins, their own width]. */
  private product(a: Float64Array, b: Float64Array, { from, to }: Span): Float64Array {
    const [rows, columns] = [a, b].map(({ length }) => length / this.known.length);
    const out = new Float64Array(rows * columns);
    addProduct(
      rowsOf(out, columns),
      columnsOf(a, rows, from * rows),
      rowsOf(b, columns, from * columns),
      rows,
      columns,
      to - from,
    );
    return out;
  }

  /** [bins] Which known bins have a known one next in their stretch, and which begin a stretch. */
  private neighbours(): { paired: Uint8Array; first: Uint8Array } {
    const { known } = this;
    const paired = known.map((flag, row) => flag & known[row + 1]);
    const first = new Uint8Array(known.length);
    for (const { from, to } of stretchesOf(this.block)) [paired[to - 1], first[from]] = [0, known[from]];
    return { paired, first };
  }

  /**
   * [bins, S] The standardised kinematics, then those of later bins, then the running mean of earlier ones. A later bin
   * that is missing, or past the stretch's end, gives way to the nearest before it. Unknown bins are 0.
   */
  private stack(ahead: number, behind: number): Float64Array {
    const { known, mean, scale } = this;
    const { kinematics, D } = this.block;
    const later = Math.min(ahead, MOST_AHEAD);
    const leads = range(later + 1).map((i) => Math.round((i * ahead) / Math.max(1, later)));
    const S = D * (leads.length + Math.sign(behind));
    const states = new Float64Array(known.length * S);
    const running = new Float64Array(D);
    for (const { from, to } of stretchesOf(this.block)) {
      running.fill(0);
      for (let row = from; row < to; row++) {
        if (!known[row]) continue;
        let at = row * S;
        for (const lead of leads) {
          let source = Math.min(row + lead, to - 1);
          while (!known[source]) source--;
          for (let i = 0; i < D; i++) states[at++] = (kinematics[source * D + i] - mean[i]) * scale[i];
        }
        for (let i = 0; i < D && behind > 0; i++) {
          states[at++] = running[i];
          running[i] += (states[row * S + i] - running[i]) / behind;
        }
      }
    }
    return states;
  }

  /** Regresses each unit on its own running mean, with the state allowed for. */
  private withHistory(settings: Settings): Features {
    const { N } = this.block;
    const plain = { ...settings, history: false };
    const features = { ...this.features(plain), rate: 1 / settings.behind };
    const z = this.observations(plain);
    const past = this.masked(
      featuresOf({ ...features, history: features.mean.map(() => 1) }, this.block),
      this.known,
    );
    const [shared, own] = [new Float64Array(N), new Float64Array(N)];
    for (let at = 0; at < z.length; at += N) {
      for (let n = 0; n < N; n++) {
        const value = (past[at + n] = z[at + n] - past[at + n]);
        shared[n] += value * z[at + n];
        own[n] += value * value;
      }
    }
    const { S, ss, zs } = this.moments(plain, null);
    const white = whitener(matrixAt(ss, S, S)).transpose();
    const pastState = this.product(past, this.stack(settings.ahead, settings.behind), {
      from: 0,
      to: this.known.length,
    });
    const [a, b] = [zs, pastState].map((sums) => flatten(matrixAt(sums, N, S).mmul(white)));
    a.forEach((entry, at) => {
      shared[Math.floor(at / white.columns)] -= entry * b[at];
      own[Math.floor(at / white.columns)] -= b[at] ** 2;
    });
    return { ...features, history: shared.map((entry, n) => Math.min(1, Math.max(0, entry / own[n] || 0))) };
  }
}
