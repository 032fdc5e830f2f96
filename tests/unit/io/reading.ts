import { join } from 'node:path';
import { expect } from 'vitest';
import { readSource } from '../../../core/io/source.ts';
import { FIXTURES } from './files.ts';

export const CASES = join(FIXTURES, 'cases');

export const range = (length, value = (index) => index) => Array.from({ length }, (_, index) => value(index));
export const csv = (header, rows) => [header, ...rows].join('\n');

/** Three units in turn, for 100 s. */
export const spikeTable = (ids = [0, 1, 2], header = 'unit,time') =>
  csv(
    header,
    range(3000, (spike) => [ids[spike % ids.length], spike / 30 + 0.001]),
  );

export const questionsOf = ({ guesses }) =>
  guesses.filter(({ status }) => status === 'unsettled').map(({ id }) => id);

/** A source that must leave no question open. */
export async function settled(path, choices?) {
  const source = await readSource(path, choices);
  expect(questionsOf(source)).toEqual([]);
  return source;
}

export const sessionAt = async (path, choices?) => (await settled(path, choices)).session;
export const namesOf = (items) => items.map(({ name }) => name);
export const labelsOf = ({ units }) => units.map(({ id, area, quality }) => [id, area, quality]);
