// The states and latents that a simulation or a sample was drawn with.
import type { Timeline } from '../../data/dataset.ts';
import type { ArraySummary, Truth } from '../../data/source/summary.ts';
import { trialLatents } from '../dynamics/latents.ts';
import type { Figure } from '../plot/figure.ts';
import { stateRaster } from '../states/state-raster.ts';
import { counted } from '../wording.ts';

/** A raster of the states, and one trial's latents. */
export function truthFigures({ binSeconds, bins }: ArraySummary, truth: Truth, trial: number): Figure[] {
  const { offsets, z } = truth;
  const trialNumbers = offsets.slice(1).map((_, index) => index);
  const timeline: Timeline = {
    offsets,
    binSeconds,
    trialNumbers,
    alignedTo: null,
    startSeconds: 0,
    events: [],
  };
  const cut = z.length < bins ? `, as far as the source's first ${counted(z.length, 'bin')}` : '';
  return [
    {
      ...stateRaster(timeline, z),
      caption: `The true states of each trial${cut}.`,
    },
    trialLatents(timeline, truth, trial),
  ];
}
