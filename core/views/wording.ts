import type { Estimate } from '../numerics/paired-interval.ts';

/** A sentence, or nothing where it does not apply. */
export type Sentence = string | false | null | undefined;

/** A name and its value, in plain text. The window also has room for a sentence on what it means. */
export type Fact = [name: string, value: string, meaning?: string];

/** Those that have a value. */
export const knownFacts = (facts: [name: string, value: Sentence, meaning?: string][]): Fact[] =>
  facts.filter((fact): fact is [string, string] => Boolean(fact[1]));

/** Those that apply, as one text. */
export const sentences = (...all: Sentence[]): string => all.filter(Boolean).join(' ');

/** "1 trial", "1,000 trials". */
export const counted = (count: number, noun: string): string =>
  `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;

/** To so many significant digits, with no trailing zeros. */
export const rounded = (value: number, digits = 3): number => Number(value.toPrecision(digits));

/** A number's text, with a true minus sign. */
export const withMinus = (text: string | number): string => String(text).replace(/^-/, '−');

/** To so many decimals, with a true minus sign. */
export const fixed = (value: number, decimals: number): string => withMinus(value.toFixed(decimals));

export const whole = (value: number): string => value.toLocaleString('en-US');

/** As "0.2 (−0.1 to 0.5)", with a `unit` after the value and a `level` before the interval. */
export function estimateText({ value, interval }: Estimate, unit = '', level = ''): string {
  const text = (number: number): string => withMinus(rounded(number));
  return text(value) + unit + (interval ? ` (${level}${interval.map(text).join(' to ')})` : '');
}

/** In whole percent, but in tenths where that would make "all" of nearly all. */
export function percent(share: number): string {
  const isNearlyAll = share >= 0.995 && share < 1 - 1e-9;
  return `${isNearlyAll ? Math.min(99.9, rounded(100 * share)) : Math.round(100 * share)}%`;
}

/** In thousandths, as a Monte Carlo p is. Any other is rounded up, so that none seems to reach a level that it misses. */
export const pText = (p: number): string => (Math.ceil(1000 * p - 1e-6) / 1000).toFixed(3);

/** An uncorrected p with its sign of relation, as it can be too small for a double. */
export const uncorrectedText = (p: number): string =>
  p < 1e-15 ? '< 1e-15' : `= ${p < 0.001 ? p.toExponential(1) : rounded(p, 2)}`;

/** How to turn bins into the unit of a time axis. */
export function timeUnit(binSeconds: number | null): { unit: string; time: (bins: number) => number } {
  return { unit: binSeconds === null ? 'bins' : 's', time: (bins) => rounded(bins * (binSeconds ?? 1), 12) };
}

/** "a, b and c". */
export const listed = (items: string[], joint: 'and' | 'or' = 'and'): string =>
  new Intl.ListFormat('en-GB', { type: joint === 'and' ? 'conjunction' : 'disjunction' }).format(items);

export const capitalised = (text: string): string => text[0].toUpperCase() + text.slice(1);

/** A value of a trial column. */
export const valueText = (value: unknown): string => String(value ?? 'missing');
