// The states and latents that a simulation or a sample was drawn with.
import type { Timeline } from '../../data/dataset.ts';
import type { ArraySummary, Truth } from '../../data/source/summary.ts';
import { trialLatents } from '../dynamics/latents.ts';
import type { Entry } from '../entry.ts';
import { stateRaster } from '../states/state-raster.ts';
import { counted } from '../wording.ts';

export type TruthScene = ArraySummary & { truth: Truth };

function timelineOf({ binSeconds, truth: { offsets } }: TruthScene): Timeline {
  const trialNumbers = offsets.slice(1).map((_, index) => index);
  return { offsets, binSeconds, trialNumbers, alignedTo: null, startSeconds: 0, events: [] };
}

export const trueStates: Entry<TruthScene> = {
  id: 'states',
  title: 'States',
  build(scene) {
    const { z } = scene.truth;
    const cut = z.length < scene.bins ? `, as far as the source's first ${counted(z.length, 'bin')}` : '';
    return { ...stateRaster(timelineOf(scene), z), caption: `The true states of each trial${cut}.` };
  },
};

export const trueLatents: Entry<TruthScene> = {
  id: 'latents',
  title: 'Latents',
  build: (scene, { trial }) => trialLatents(timelineOf(scene), scene.truth, trial),
};
