import type { SwitchTest } from '../results.ts';

/** Each p, corrected over them all by Holm's method, which holds however the tests depend on each other. */
export function holm(values: (number | null)[]): (number | null)[] {
  const rising = values.filter((p) => p !== null).sort((a, b) => a - b);
  return values.map((own) => {
    if (own === null) return null;
    const steps = rising.filter((p) => p <= own).map((p, rank) => p * (rising.length - rank));
    // Rounded, so that 3 × 0.003 reads 0.009.
    return Math.min(1, Number(Math.max(...steps).toPrecision(12)));
  });
}

/** Each event's p, corrected over all the tested events. null for an event that was not tested. */
export const pOverEvents = (events: { test: Pick<SwitchTest, 'p'> | null }[]): (number | null)[] =>
  holm(events.map(({ test }) => test?.p ?? null));
