import type { StateCounts } from '../analysis/results.ts';
import type { Figure } from './figure.ts';

export function statesPerTrial(counts: StateCounts): Figure {
  throw new Error('Not built yet', { cause: counts });
}
