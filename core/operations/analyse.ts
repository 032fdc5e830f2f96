// Tests for switches around each event, and for a trend in the number of states per trial.
import { z } from 'zod';
import { analyseStates } from '../analysis/analyse.ts';
import type { Dataset } from '../data/dataset.ts';
import type { Fit } from '../ssm/result.ts';
import type { FitResults } from '../store/records.ts';
import { THIS_VERSION } from '../store/store.ts';
import { given, operation } from './operation.ts';

type Inputs = Parameters<typeof analyseStates>;

export const analyse = operation({
  schema: z.object({ timeline: given<Inputs[0]>(), states: given<Inputs[1]>(), seed: z.number().optional() }),
  computes: ['analysis'],
  run: ({ timeline, states, seed }) => analyseStates(timeline, states, seed),
});

/** A fit as it is stored. */
export async function withAnalyses(dataset: Dataset, fit: Fit): Promise<FitResults> {
  const analyses = await analyse({ timeline: dataset, states: fit.posterior, seed: fit.spec.seed });
  return { dataset, fit, analyses, version: THIS_VERSION };
}
