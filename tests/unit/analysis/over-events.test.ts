import { expect, test } from 'vitest';
import { analyseStates, summariseAnalyses } from '../../../core/analysis/analyse.ts';
import { pOverEvents } from '../../../core/analysis/events/over-events.ts';
import { describeAnalyses } from '../../../core/cli/analyse.ts';
import { simulateStates } from './scenarios.ts';

const corrected = (...values: (number | null)[]) =>
  pOverEvents(values.map((p) => ({ test: p === null ? null : { p } })));

test("Holm's steps never fall, stop at 1, and count only the tested events", () => {
  // In order: 4 × 0.005, 3 × 0.01, 2 × 0.03, and 1 × 0.04, which is raised to the step before it.
  expect(corrected(0.01, 0.04, null, 0.03, 0.005)).toEqual([0.03, 0.06, null, 0.06, 0.02]);
  expect(corrected(0.003, 0.003, 0.003)).toEqual([0.009, 0.009, 0.009]);
  expect(corrected(0.6, 0.9)).toEqual([1, 1]);
  expect(corrected(0.2)).toEqual([0.2]);
});

test('the summary gives p before and after the correction', () => {
  const { timeline, z } = simulateStates({ trials: 60, planted: { share: 0.8, lag: 4 } }, 1);
  const [{ bins }] = timeline.events;
  timeline.events.push(
    { name: 'late', bins: bins.map(() => 50) },
    { name: 'never', bins: bins.map(() => NaN) },
  );
  const summary = summariseAnalyses(analyseStates(timeline, { z }));
  const [planted, late, never] = summary.switchEvents;
  expect([planted.p, planted.pHolm, late.pHolm, never.pHolm]).toEqual([0.001, 0.002, late.p, null]);
  expect(describeAnalyses(summary)).toContain('event: p = 0.001 (0.002 over 2 events), peak at 0.08 s');
});
