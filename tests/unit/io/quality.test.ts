import { expect, test } from 'vitest';
import type { ImportChoices } from '../../../core/data/source/guesses.ts';
import { readQualities } from '../../../core/io/units/quality.ts';
import { Reading } from '../../../core/io/reading.ts';
import type { Cell } from '../../../core/io/containers/table.ts';

/** The labels are one word each, with - for none. */
function read(table: Record<string, Cell[]>, choices?: ImportChoices): Reading & { labels: string } {
  const reading = new Reading(choices);
  const columns = Object.entries(table).map(([field, cells]) => ({
    name: `units.${field}`,
    field,
    cells: () => cells,
  }));
  const labels = readQualities(columns, Object.values(table)[0].length, reading);
  return Object.assign(reading, { labels: labels.map((label) => label ?? '-').join(' ') });
}

const METRICS = {
  isi_violations: [0.1, 0.6, 0.1, 0.1],
  amplitude_cutoff: [0.01, 0.01, null, 0.01],
  presence_ratio: [0.99, 0.99, 0.99, 0.99],
};

test.each<[Record<string, Cell[]>, string]>([
  [{ quality: ['Good', 'Single unit', 'MU', 'Poor', 'rejected', 'bad'] }, 'good good mua noise noise noise'],
  [{ bc_unitType: ['GOOD', 'NON-SOMA', 'NON-SOMA GOOD', 'unsorted'] }, 'good noise noise -'],
  [{ phy_quality: ['good', 'mua', 'noise'], KSLabel: ['good', 'good', 'good'] }, 'good mua noise'],
  [{ KSLabel: ['mua', 'mua'], quality: ['good', 'unsorted'] }, 'good mua'],
  [{ cgs: [0, 1, 2, 3] }, 'noise mua good -'],
  [{ label: [0, 0.333, 0.667, 1, null] }, 'noise mua mua good -'],
  [{ is_good: ['True', 'False', null] }, 'good noise -'],
  [{ isSingleUnit: [1, 0] }, 'good mua'],
  [{ quality: ['good', 'good'], is_noise: [0, 1] }, 'good noise'],
  [{ group: [0, 1, 2], unit_type: ['RS', 'FS', 'RS'] }, '- - -'],
  [{ quality: ['good', 'good', 'good', 'noise'], ...METRICS }, 'good mua mua noise'],
  [{ quality: ['good', 'good', 'mua', 'noise'], ...METRICS }, 'good good mua noise'],
  [METRICS, '- - - -'],
])('%j gives %s', (table, labels) => {
  expect(read(table).labels).toBe(labels);
});

test('several columns are a guess, which the user can overrule', () => {
  const table = { KSLabel: ['mua', 'mua'], group: ['good', 'unsorted'], mine: [0, 1] };
  expect(read(table).guesses).toMatchObject([
    { id: 'qualityFrom', status: 'found', options: ['group+KSLabel', 'group', 'KSLabel', 'none'] },
  ]);
  expect(read(table, { qualityFrom: 'group' }).labels).toBe('good -');
  expect(read(table, { qualityFrom: 'none' }).labels).toBe('- -');
  expect(read(table, { roles: { mine: 'quality' } }).labels).toBe('noise good');
  expect(read(table, { roles: { group: 'unused' } }).labels).toBe('mua mua');
  expect(read(table, { qualityFrom: 'KSLabel' }).inventory.close()).toMatchObject([
    { name: 'units.KSLabel', role: 'quality' },
    { name: 'units.group', role: 'unused', detail: expect.stringContaining('--quality-from') },
  ]);
});

test('a label that means nothing is named, and "unsorted" is not', () => {
  expect(read({ quality: ['good', 'fair', 'unsorted'] }).notes.join()).toMatch(/count as none: fair\./);
});
