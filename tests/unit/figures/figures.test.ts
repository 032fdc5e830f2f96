import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { analyseStates } from '../../../core/analysis/analyse.ts';
import type { Figure } from '../../../core/figures/figure.ts';
import { objectiveTrace } from '../../../core/figures/objective-trace.ts';
import { stateRaster } from '../../../core/figures/state-raster.ts';
import { statesPerTrial } from '../../../core/figures/states-per-trial.ts';
import { stateColor } from '../../../core/figures/style.ts';
import { switchCurve } from '../../../core/figures/switch-curve.ts';
import { simulateStates, timelineOf } from '../analysis/scenarios.ts';

/** The colour that ends up on top at a point, if the shapes are painted in order. */
function painter({ layout }: Figure) {
  const boxes = (layout.shapes ?? []).flatMap(({ path = '', fillcolor }) =>
    [...path.matchAll(/M([-\d.]+),([-\d.]+)H([-\d.]+)V([-\d.]+)H\1Z/g)].map((match) => ({
      box: match.slice(1).map(Number),
      fillcolor,
    })),
  );
  return (x: number, y: number) =>
    boxes.findLast(({ box }) => box[0] < x && x < box[2] && box[1] < y && y < box[3])?.fillcolor;
}

describe('the state raster', () => {
  test("shows every bin in its state's colour, and nothing past a trial's end", () => {
    const state = fc.constantFrom(0, 1, 2, 17, 30, 31);
    const paths = fc.array(fc.array(state, { minLength: 1 }), { minLength: 1 });
    fc.assert(
      fc.property(paths, (paths) => {
        const timeline = { ...timelineOf(paths.map(({ length }) => length)), startSeconds: -0.14 };
        const colorAt = painter(stateRaster(timeline, Int32Array.from(paths.flat())));
        paths.forEach((path, trial) => {
          const colors = [...path, 0].map((_, bin) => colorAt(-0.13 + 0.02 * bin, trial + 1));
          expect(colors).toEqual([...path.map(stateColor), undefined]);
        });
      }),
      { seed: 1 },
    );
  });

  const timeline = {
    ...timelineOf([3, 2], { go: [1.5, 7], cue: [1, 1], never: [NaN, -1] }),
    startSeconds: -0.02,
    alignedTo: 'cue',
    trialNumbers: Int32Array.of(4, 9),
  };
  const z = Int32Array.of(2, 2, 0, 0, 0);

  test('numbers trials as the source does, and states from 1', () => {
    const { table, layout, data } = stateRaster(timeline, z);
    expect(table.rows).toEqual([
      [5, 3, -0.02, 0.02],
      [5, 1, 0.02, 0.04],
      [10, 1, -0.02, 0.02],
    ]);
    expect(layout.yaxis).toMatchObject({ tickvals: [5, 6], ticktext: ['5', '10'] });
    expect(layout.xaxis).toMatchObject({ title: { text: 'Time from cue (s)' }, range: [-0.02, 0.04] });
    expect(data).toMatchObject([
      { name: 'State 1' },
      { name: 'State 3' },
      { name: 'go', mode: 'markers', x: [0.01], y: [5] },
      { name: 'cue', mode: 'lines', x: [0, 0] },
    ]);
  });

  test('counts in bins where their width is unknown', () => {
    const { table } = stateRaster({ ...timeline, binSeconds: null }, z);
    expect(table.columns[2]).toBe('start (bins)');
    expect(table.rows[0]).toEqual([5, 3, 0, 2]);
  });
});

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
