import type { Timeline } from '../data/dataset.ts';
import type { Figure } from './figure.ts';

export function stateRaster(timeline: Timeline, z: Int32Array): Figure {
  throw new Error('Not built yet', { cause: [timeline, z] });
}
