// The controls of a figure's options, as plain data. Each settles what is stored, which may be another fit's, to a value.
import type { FormWording } from '../settings/setting.ts';
import { whole } from './wording.ts';

type Wording = Pick<FormWording, 'label' | 'help'>;

export interface Choice<Value = number | string> {
  value: Value;
  label: string;
  /** Lines under its label, in a list. */
  notes?: string[];
}

/** The value of `unticked` is the list of the choices that are not ticked. */
export type Control<Value = unknown> = Wording & { value: Value; problem?: string } & (
    | { kind: 'menu' | 'list' | 'unticked'; choices: Choice<unknown>[] }
    | { kind: 'number'; automatic: string }
    | { kind: 'seed' }
    | { kind: 'playback'; last: number; stepSeconds: number }
  );

/** One of `choices`, by default the first. A menu of one is not shown; a list shows all its choices, with their notes. */
export function oneOf<Value>(
  wording: Wording & { kind?: 'list' },
  choices: Choice<Value>[],
  ...wanted: unknown[]
): Control<Value> {
  const [chosen = choices[0]] = wanted.flatMap((one) => choices.filter(({ value }) => value === one));
  return { kind: 'menu', ...wording, choices, value: chosen?.value };
}

export const byIndex = (names: string[]): Choice<number>[] => names.map((label, value) => ({ label, value }));

/** One page of so many things, from 0, as in "Bins 1 to 20". One past the last counts as the last. */
export function pageOf(
  wording: Wording,
  [things, count, perPage]: [things: string, count: number, perPage: number],
  stored: unknown,
): Control<number> {
  const pages = Array.from({ length: Math.ceil(count / perPage) }, (_, page) => ({
    value: page,
    label: `${things} ${whole(page * perPage + 1)} to ${whole(Math.min(count, (page + 1) * perPage))}`,
  }));
  return oneOf(wording, pages, Math.min(Number(stored), pages.length - 1));
}

/** A number of things from 1, or null for what `automatic` says. */
export function count(
  wording: Wording & { automatic: string },
  stored: unknown,
  most = Infinity,
): Control<number | null> {
  const value = stored === undefined || stored === null ? null : Number(stored);
  const control = { kind: 'number' as const, ...wording, value };
  if (value === null || (Number.isInteger(value) && value >= 1 && value <= most)) return control;
  const limits = most < Infinity ? `from 1 to ${most}` : 'from 1';
  return { ...control, problem: `${wording.label}: enter a whole number ${limits}.` };
}

/** A button that goes on to the next seed. */
export const seed = (stored: unknown, first: number): Control<number> => ({
  kind: 'seed',
  label: 'Draw again',
  help: 'Draws new samples, with the next seed.',
  value: Number.isInteger(stored) ? (stored as number) : first,
});
