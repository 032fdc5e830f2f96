// The states and latents that a simulation or a sample was drawn with.
import { plainTimeline, type Timeline } from '../../data/dataset.ts';
import type { ArraySummary, Truth } from '../../data/source/summary.ts';
import { trialLatents } from '../dynamics/latents.ts';
import type { Entry } from '../entry.ts';
import { stateRaster } from '../states/state-raster.ts';
import { counted } from '../wording.ts';

export type TruthScene = ArraySummary & { truth: Truth };

const timelineOf = ({ truth, binSeconds }: TruthScene): Timeline => plainTimeline(truth.offsets, binSeconds);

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
