// The many ways to say that a unit is well isolated.
import type { UnitQuality } from '../data/session.ts';
import { listNames } from './names.ts';
import type { Cell } from './table.ts';

const WORDS: [UnitQuality, RegExp][] = [
  ['good', /^(good|great|excellent|sua?|single([ _-]?unit)?)$/i],
  ['mua', /^(mua?|multi([ _-]?unit)?)$/i],
  ['noise', /^(noise|artefact|artifact)$/i],
];
const PHY_CODES: UnitQuality[] = ['noise', 'mua', 'good'];

export const qualityOfWord = (cell: Cell | undefined): UnitQuality | null =>
  WORDS.find(([, pattern]) => typeof cell === 'string' && pattern.test(cell.trim()))?.[0] ?? null;

/** Phy's 3 is unsorted. */
export const qualityOfPhyCode = (cell: Cell | undefined): UnitQuality | null =>
  PHY_CODES[Number(cell ?? NaN)] ?? null;

/** The IBL's label is the share of three tests passed. */
export function qualityOfIblLabel(cell: Cell | undefined): UnitQuality | null {
  const label = Number(cell ?? NaN);
  return label > 0.99 ? 'good' : label > 0 ? 'mua' : label === 0 ? 'noise' : null;
}

/** A sentence on the labels that mean nothing to `read`, or none. */
export function unknownLabelNotes(
  column: string,
  cells: (Cell | undefined)[],
  read = qualityOfWord,
): string[] {
  const unknown = new Set(cells.filter((cell) => (cell ?? '') !== '' && !read(cell)).map(String));
  return unknown.size === 0
    ? []
    : [
        `These labels in ${column} are not good, mua or noise, and count as none: ${listNames([...unknown])}.`,
      ];
}
