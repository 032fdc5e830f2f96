import type { SwitchTest } from './results.ts';

/**
 * Each event's p, corrected over all the tested events by Holm's method, which holds however they depend on
 * each other. null for an event that was not tested.
 */
export function pOverEvents(events: { test: Pick<SwitchTest, 'p'> | null }[]): (number | null)[] {
  const rising = events.flatMap(({ test }) => (test ? [test.p] : [])).sort((a, b) => a - b);
  return events.map(({ test }) => {
    if (!test) return null;
    const steps = rising.filter((p) => p <= test.p).map((p, rank) => p * (rising.length - rank));
    // Rounded, so that 3 × 0.003 reads 0.009.
    return Math.min(1, Number(Math.max(...steps).toPrecision(12)));
  });
}
