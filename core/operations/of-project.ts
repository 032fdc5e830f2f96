// What the app asks of a project as a whole. `items` are those that the user sees: the file also holds the deleted ones.
import { z } from 'zod';
import type { Project } from '../store/project.ts';
import type { Item } from '../store/records.ts';
import { given, id, operation } from './operation.ts';
import { checkSource, type Move, relinkSource } from './relink.ts';
import { sweepSpec } from './sweep-spec.ts';

const project = given<Project>();
const items = given<Item[]>();

export const check = operation({
  schema: z.object({ project, sourceId: id }),
  run: ({ project, sourceId }, onProgress) => checkSource(project, sourceId, onProgress),
});

export const relink = operation({
  schema: z.object({ project, sourceId: id, move: given<Move>() }),
  run: ({ project, sourceId, move }, onProgress) => relinkSource(project, sourceId, move, onProgress),
});

export const estimate = operation({
  schema: z.object({ project, datasetId: id, sweep: sweepSpec }),
  run: async ({ project, datasetId, sweep }) =>
    (await import('./project-folds.ts')).estimateInProject(project, datasetId, sweep),
});

export const compare = operation({
  schema: z.object({ project, datasetId: id, items }),
  run: async ({ project, datasetId, items }) =>
    (await import('./compare.ts')).compareInProject(project, datasetId, items),
});

export const sessions = operation({
  schema: z.object({ project, items }),
  run: async ({ project, items }) =>
    (await import('./project-sessions.ts')).sessionsInProject(project, items),
});
