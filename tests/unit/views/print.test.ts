import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyseStates } from '../../../core/analysis/analyse.ts';
import { darkStateColor, onDarkPaper } from '../../../core/views/plot/dark.ts';
import { paperSheet } from '../../../core/views/report/sheet.ts';
import { fitScene } from '../../../core/views/scene.ts';
import { showing } from '../../../core/views/selection.ts';
import { plotSpec, zoomed } from '../../../core/views/plot/plot-spec.ts';
import { wrap } from '../../../core/views/plot/print.ts';
import { INK, layout, stateColor } from '../../../core/views/plot/style.ts';
import { simulateStates } from '../analysis/scenarios.ts';
import { exampleFit } from './example.ts';

test('plotly gets its own objects and ranges, and the figure’s own arrays of data', () => {
  const figure = {
    data: [{ x: [1, 2], line: { width: 1 } }],
    layout: { yaxis1: { range: [0, 1], nticks: 3 } },
  };
  const spec = plotSpec(figure);
  expect(spec.data[0].x).toBe(figure.data[0].x);
  spec.data[0].line.width = spec.layout.yaxis.range[0] = 9;
  expect([figure.data[0].line.width, figure.layout.yaxis1.range[0]]).toEqual([1, 0]);
  expect(zoomed(spec.layout, { yaxis: [2, 3] })).toEqual({
    yaxis: { range: [2, 3], nticks: 3, autorange: false },
  });
});

test('on dark paper, paper and ink trade places, and states keep their colours', () => {
  const states = Array.from({ length: 7 }, (_, state) => stateColor(state));
  const viridis = [0, 1].map((at) => [at, ['#440154', '#fde725'][at]]);
  const data = [
    { marker: { color: states }, fillcolor: 'rgba(0, 0, 0, 0.13)', name: INK },
    { colorscale: ['#ffffff', '#f6c98f', '#d55e00'].map((color, at) => [at / 2, color]) },
    { colorscale: viridis, marker: { color: [0, 1] } },
  ];
  const dark = plotSpec({ data, layout: layout({}) }, onDarkPaper);
  expect(dark.layout).toMatchObject({
    paper_bgcolor: 'rgba(22, 25, 30, 1)',
    font: { color: 'rgba(223, 226, 231, 1)' },
  });
  expect(dark.data[0]).toEqual({ ...data[0], fillcolor: 'rgba(246, 249, 254, 0.13)' });
  expect(dark.data[1].colorscale.map(([, color]) => color)).toEqual([
    'rgba(22, 25, 30, 1)',
    'rgba(115, 72, 17, 1)',
    '#d55e00',
  ]);
  expect(dark.data[2]).toEqual(data[2]);
});

test('a state too dark for dark paper is lightened, and no two become the same', () => {
  // By WCAG's formula, this has a contrast of 3.06 with the paper, and the indigo has 1.45.
  expect(darkStateColor(stateColor(7))).toBe('rgb(104, 91, 167)');
  const states = Array.from({ length: 32 }, (_, state) => stateColor(state));
  expect(new Set(onDarkPaper('color', states) as string[])).toEqual(new Set(states.map(darkStateColor)));
  expect(new Set(states.map(darkStateColor)).size).toBe(32);
});

test('wrapped text keeps every letter, in lines that fit', () => {
  expect(wrap('one two three', (line) => line.length <= 7)).toEqual(['one two', 'three']);
  fc.assert(
    fc.property(fc.string({ maxLength: 80 }), fc.integer({ min: 1, max: 20 }), (text, width) => {
      const lines = wrap(text, (line) => line.length <= width);
      expect(lines.join('').replaceAll(' ', '')).toBe(text.replaceAll(' ', ''));
      expect(lines.filter((line) => line.length > width)).toEqual([]);
    }),
    { seed: 1 },
  );
});

test.each([0, 1, 4, 30])(
  'the panel set has a lettered panel for each of %i events, and one legend for them',
  (count) => {
    const { timeline, z } = simulateStates({ trials: 20 }, 1);
    const at = (name, bin) => ({ name, bins: new Float64Array(20).fill(bin) });
    const { dataset, fit } = exampleFit(timeline, z, {
      events: [at('cue', 20), at('never', NaN)],
      conditions: [],
    });
    const analyses = analyseStates(dataset, { z });
    const [cue, never] = analyses.switchEvents;
    analyses.switchEvents = [...Array(count).fill(cue), never];
    const sheet = paperSheet(fitScene({ dataset, fit, analyses }), showing());
    const [{ captions }, panels] = [sheet, sheet.rows.flatMap((row) => row.panels)];

    const curves = panels.filter(({ name }) => name === 'Switches around cue');
    expect(curves).toHaveLength(count);
    expect(curves.filter(({ figure }) => figure.layout.showlegend)).toHaveLength(Math.min(count, 1));
    expect(new Set(panels.map(({ letter }) => letter)).size).toBe(count + 4);
    for (const { letter, figure } of panels) expect(captions).toContain(`${letter}, ${figure.caption}`);
    expect(captions).toContain('Switches around never were not tested');
    for (const row of sheet.rows)
      expect(row.panels.reduce((sum, { share }) => sum + share, 0)).toBeLessThan(1.001);
  },
);
