import { randomNormal } from 'd3-random';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

export interface Random {
  /** On [0, 1). Give it to a d3-random `source` for other distributions. */
  uniform: () => number;
  normal: () => number;
}

/** A seeded generator. The streams of one seed (0, 1, 2, …) do not overlap. */
export function seededRandom(seed: number, stream = 0): Random {
  const generator = xoroshiro128plus(seed);
  // Neighbouring seeds start alike, so the first stream jumps too.
  for (let i = 0; i <= stream; i++) generator.jump();
  const uniform = (): number => uniformFloat64(generator);
  return { uniform, normal: randomNormal.source(uniform)() };
}

/** Shuffles in place, and returns the same list. */
export function shuffle<List extends { length: number; [index: number]: number }>(
  list: List,
  random: Random,
): List {
  for (let i = list.length - 1; i > 0; i--) {
    const j = Math.floor(random.uniform() * (i + 1));
    [list[i], list[j]] = [list[j], list[i]];
  }
  return list;
}
