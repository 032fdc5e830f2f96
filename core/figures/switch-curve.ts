import type { SwitchEvent } from '../analysis/results.ts';
import type { Figure } from './figure.ts';

export function switchCurve(analysis: SwitchEvent): Figure {
  throw new Error('Not built yet', { cause: analysis });
}
