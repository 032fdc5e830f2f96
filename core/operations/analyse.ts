// Tests for switches around each event, and for a trend in the number of states per trial.
import { z } from 'zod';
import type { analyseStates } from '../analysis/analyse.ts';
import { given, operation } from './operation.ts';

type Inputs = Parameters<typeof analyseStates>;

export const analyse = operation({
  schema: z.object({ timeline: given<Inputs[0]>(), states: given<Inputs[1]>(), seed: z.number().optional() }),
  computes: ['analysis'],
  run: async ({ timeline, states, seed }) =>
    (await import('../analysis/analyse.ts')).analyseStates(timeline, states, seed),
});
