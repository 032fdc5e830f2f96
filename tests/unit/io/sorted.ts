// What the tests of sorters' and archives' folders share.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FIXTURES } from './files.ts';

export const caseOf = (name) => join(FIXTURES, 'cases', name);
export const samplePath = (name) => join(FIXTURES, 'sorters', name);
export const sampleBytes = (name) => readFileSync(samplePath(name));

/** How often each value occurs. */
export const countOf = (values) =>
  Object.fromEntries(
    [...new Set(values)].map((value) => [value, values.filter((own) => own === value).length]),
  );

export const spikeCount = ({ session }) => session.spikes.reduce((sum, train) => sum + train.length, 0);
export const itemOf = ({ inventory }, name) => inventory.find((item) => item.name === name);
export const openQuestions = ({ guesses }) =>
  guesses.filter(({ status }) => status === 'unsettled').map(({ id }) => id);
