// Reads a source: whole, or as the summary that `inspect` and the app show.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { z } from 'zod';
import { importChoices } from '../data/source/guesses.ts';
import { openSource } from './open-source.ts';
import { id, job, operation } from './operation.ts';

const schema = z.object({ path: z.string(), choices: importChoices.default({}) });

export const read = operation({
  schema,
  run: async ({ path, choices }, onProgress) =>
    (await import('./sources.ts')).readStage(path, choices, onProgress, 1),
});

export const importSource = operation({
  schema,
  run: async ({ path, choices }, onProgress) =>
    (await import('./sources.ts')).summariseSource(path, choices, onProgress),
  job: job({
    /** `revises` is the source that this reads again, with other choices, and whose test file it keeps. */
    schema: schema.extend({ revises: id.optional(), testPath: z.string().optional() }),
    name: ({ path }) => basename(path),
    failure: 'This could not be opened',
    async run({ path, choices, revises, testPath }, _, onProgress) {
      const test = testPath && existsSync(testPath) ? testPath : undefined;
      const source = await openSource(path, choices, onProgress, test);
      return (project) => project.addSource(source, { revises });
    },
  }),
});
