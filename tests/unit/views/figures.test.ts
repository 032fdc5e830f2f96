import { describe, expect, test } from 'vitest';
import { analyseStates } from '../../../core/analysis/analyse.ts';
import { objectiveTrace } from '../../../core/views/dynamics/objective-trace.ts';
import { stateRaster } from '../../../core/views/states/state-raster.ts';
import { statesPerTrial } from '../../../core/views/states/states-per-trial.ts';
import { stateColor } from '../../../core/views/plot/style.ts';
import { switchCurve } from '../../../core/views/states/switch-curve.ts';
import { simulateStates, timelineOf } from '../analysis/scenarios.ts';

test('each of 32 states has its own colour', () => {
  expect(new Set(Array.from({ length: 32 }, (_, state) => stateColor(state))).size).toBe(32);
});

describe('figures of analyses', () => {
  const { timeline, z } = simulateStates({ trials: 60, planted: { share: 0.8, lag: 3 } }, 1);
  timeline.events[0].name = timeline.alignedTo = '<b>x & $y$';
  timeline.events.push({ name: 'late', bins: new Float64Array(60).fill(500) });
  const { switchEvents, stateCounts } = analyseStates(timeline, { z });

  test('the switch curve states its p, n and null, and peaks where the switches are', () => {
    const { layout, table } = switchCurve(switchEvents[0]);
    expect(layout.title).toMatchObject({
      subtitle: { text: 'p = 0.001, n = 60 trials; null: circular shift' },
    });
    expect(table.rows.filter((row) => Number(row[2]) > 0.5).map(([lag]) => lag)).toEqual([0.06]);
  });

  test('a curve that ends before its event says so', () => {
    const [whole] = switchEvents;
    const early = { ...whole, test: { ...whole.test, curve: whole.test.curve.filter(({ lag }) => lag < 0) } };
    const says = [whole, early].map((one) =>
      switchCurve(one).caption.includes('Only times before the event'),
    );
    expect(says).toEqual([false, true]);
  });

  test('an untested event gets words and no curve', () => {
    const { data, layout } = switchCurve(switchEvents[1]);
    expect(data).toEqual([]);
    expect(layout.annotations?.[0].text).toContain('never comes within reach');
  });

  test("an event's name is not read as markup", () => {
    for (const { data, layout, caption } of [switchCurve(switchEvents[0]), stateRaster(timeline, z)]) {
      expect(JSON.stringify({ data, layout })).not.toMatch(/<b>x|\$y/);
      expect(layout.xaxis?.title).toMatchObject({ text: 'Time from &lt;b&gt;x &amp; &#36;y&#36; (s)' });
      expect(caption).not.toContain('&lt;');
    }
  });

  test('states per trial draws the counts and the spline, and labels the uncorrected p', () => {
    const { data, caption } = statesPerTrial(stateCounts);
    expect(data).toMatchObject([
      { y: [...stateCounts.perTrial] },
      { y: [...(stateCounts.trend?.spline ?? [])] },
    ]);
    expect(caption).toContain('uncorrected');
  });

  test('states per trial draws one trial with no spline', () => {
    const lone = analyseStates(timelineOf([5]), { z: new Int32Array(5) }).stateCounts;
    expect(statesPerTrial(lone).table.rows).toEqual([[1, 1, null]]);
  });
});

test('the objective trace starts empty and counts iterations from 1', () => {
  expect(objectiveTrace([]).table.rows).toEqual([]);
  expect(objectiveTrace([-9, -5]).data).toMatchObject([{ x: [1, 2], y: [-9, -5] }]);
});
