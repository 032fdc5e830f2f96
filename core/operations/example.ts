// The welcome page's examples: a simulation, with its fit or its decoding.
import { z } from 'zod';
import { dataset } from './dataset.ts';
import { decode } from './decode.ts';
import { fit } from './fit.ts';
import { openSource } from './open-source.ts';
import { job, operation, type Save } from './operation.ts';
import { simulate } from './simulate.ts';

export const EXAMPLES = { session: 'Simulated example', reaching: 'Simulated reaching' };

const schema = z.object({ task: z.enum(['session', 'reaching']), out: z.string() });

export const example = operation({
  schema,
  async run({ task, out }, onProgress): Promise<Save> {
    const { path } = await simulate.run({ task, out }, onProgress);
    const source = await openSource(path, {}, onProgress);
    if (task === 'reaching') {
      const decoding = await decode.run({ path }, onProgress);
      return (project) => project.addDecoding(project.addSource(source), decoding);
    }
    const built = await dataset.run({ source: path }, onProgress);
    const result = await fit.run({ dataset: built }, onProgress);
    return (project) => project.addFit(project.addDataset(project.addSource(source), built), result);
  },
  job: job({
    schema,
    name: ({ task }) => EXAMPLES[task],
    failure: 'The example did not finish',
    run: (task, _, onProgress): Promise<Save> => example.run(task, onProgress),
  }),
});
