// Samples state sequences from an irSLDS's path prior.
import { priorSpec } from '../analysis/dynamics/prior-spec.ts';
import { samplePrior } from '../analysis/dynamics/prior.ts';
import { operation } from './operation.ts';

export const prior = operation({ schema: priorSpec.strip(), run: samplePrior });
