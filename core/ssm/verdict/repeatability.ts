// What the refits and the session say of each of a fit's own states.
import { sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { sharedByState } from './choose-states.ts';
import type { Evidence, StateEvidence } from './evidence.ts';
import type { Search } from './search.ts';

/** A state marks a part of the session if one stretch, of at most `session` of it, holds `bins` of the state's bins. */
const CONFINED = { bins: 0.95, session: 0.55 };

function stretchOf(z: Int32Array, state: number): StateEvidence['stretch'] {
  const rows = z.map((own, t) => (own === state ? t : -1)).filter((t) => t >= 0);
  const reach = Math.ceil(CONFINED.bins * rows.length) - 1;
  let shortest: [number, number] = [0, z.length];
  for (let i = 0; reach >= 0 && i + reach < rows.length; i++)
    if (rows[i + reach] - rows[i] < shortest[1] - shortest[0]) shortest = [rows[i], rows[i + reach]];
  return shortest[1] - shortest[0] < CONFINED.session * z.length ? shortest : null;
}

/** @param z [bins of the dataset] the fit's states, of K */
export function evidenceFor({ verdict, test, blocks, refits }: Search, z: Int32Array, K: number): Evidence {
  const sampled = blocks.flatMap(({ row, from, to }) => [...z.subarray(row, row + to - from)]);
  const used = new Set(sampled);
  const isRefitted = refits.length > 0 && used.size > 1 && used.size <= refits[0].length;
  const shares = isRefitted
    ? refits.map((path) => sharedByState(sampled, path[used.size - 1].labels, K))
    : null;
  const states = range(K).map((state) => ({
    repeatability: shares && used.has(state) ? sum(shares.map((own) => own[state])) / shares.length : null,
    stretch: stretchOf(z, state),
  }));
  return { verdict, test, states };
}
