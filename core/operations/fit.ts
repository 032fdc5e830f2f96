// Fits a model to a dataset's training trials, labels every trial, and scores the held-out ones.
import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import { fitName } from '../analysis/compare/candidate.ts';
import type { Dataset } from '../data/dataset.ts';
import { fitSpec } from '../ssm/spec.ts';
import type { FitResults } from '../store/records.ts';
import { analyse } from './analyse.ts';
import { given, id, job, operation, type Save } from './operation.ts';
import { threading } from './specs.ts';

const schema = threading.extend({ dataset: given<Dataset>(), spec: fitSpec.prefault({}) });

/** The fit alone. */
export const train = operation({
  schema,
  computes: ['fit'],
  run: async ({ dataset, spec, threads }, onProgress) =>
    (await import('../ssm/fit/fit.ts')).fitModel(dataset, spec, { threads, onProgress }),
});

/** With its analyses, as it is stored. */
export const fit = operation({
  schema,
  async run(request, onProgress): Promise<Omit<FitResults, 'dataset'>> {
    const fit = await train.run(request, onProgress);
    onProgress({ stage: 'Analysing the states', fraction: 1, secondsLeft: null, objective: fit.objective });
    const analyses = await analyse.run({
      timeline: request.dataset,
      states: fit.posterior,
      seed: fit.spec.seed,
    });
    return { fit, analyses, version: manifest.version };
  },
  job: job({
    schema: z.object({ datasetId: id, spec: fitSpec }),
    name: ({ spec }) => fitName(spec),
    failure: 'The fit did not finish',
    takesAllCores: true,
    async run({ datasetId, spec }, project, onProgress): Promise<Save> {
      const result = await fit.run({ dataset: project.read('dataset', datasetId), spec }, onProgress);
      return (into) => into.addFit(datasetId, result);
    },
  }),
});
