import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { buildDataset, readSource } from '../../../core/library/index.ts';
import { FIXTURES } from '../io/files.ts';

export const casePath = (name) => join(FIXTURES, 'cases', name);
export const recording = (name) => join(import.meta.dirname, '../../../../shared/data', name);
export const lacks = (name) => !existsSync(recording(name));

export const datasetAt = async (path, settings = {}, choices = {}) =>
  buildDataset(await readSource(path, choices), settings);

export const idsOf = ({ population, units }) => (population?.units ?? units).map(({ id }) => id);
export const missingBins = ({ y, channels }) => y.filter(Number.isNaN).length / channels;
