import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Figure } from '../../../core/views/plot/figure.ts';
import { interpolatedRaster } from '../../../core/views/states/state-line.ts';
import { stateRaster } from '../../../core/views/states/state-raster.ts';
import { stateColor } from '../../../core/views/plot/style.ts';
import { timelineOf } from '../analysis/scenarios.ts';
import { LAW } from './example.ts';

/** The colours at a point, in the order in which they are painted. */
function painter({ layout }: Figure) {
  const boxes = (layout.shapes ?? []).flatMap(({ path = '', fillcolor }) =>
    [...path.matchAll(/M([-\d.]+),([-\d.]+)H([-\d.]+)V([-\d.]+)H\1Z/g)].map((match) => ({
      box: match.slice(1).map(Number),
      fillcolor,
    })),
  );
  return (x: number, y: number) =>
    boxes
      .filter(({ box }) => box[0] < x && x < box[2] && box[1] < y && y < box[3])
      .map(({ fillcolor }) => fillcolor);
}

const trial = fc.record({
  path: fc.array(fc.constantFrom(0, 1, 2, 17, 30, 31), { minLength: 1 }),
  // In eighths of a bin.
  event: fc.integer({ min: -16, max: 40 }).map((eighths) => eighths / 8),
});
const rasters = fc.array(trial, { minLength: 1 }).map((trials) => {
  const timeline = timelineOf(
    trials.map(({ path }) => path.length),
    { go: trials.map(({ event }) => event) },
  );
  const z = Int32Array.from(trials.flatMap(({ path }) => path));
  return { trials, colorsAt: painter(stateRaster(timeline, z, { align: 'go' })) };
});

test("every bin has its state's colour at its time from the event, and nothing lies outside a trial", () => {
  fc.assert(
    fc.property(rasters, ({ trials, colorsAt }) => {
      trials.forEach(({ path, event }, row) => {
        for (const within of [0.01, 0.99]) {
          const colors = [0, ...path, 0].map((_, bin) =>
            colorsAt(0.02 * (bin - 1 + within - event), row + 1).at(-1),
          );
          expect(colors).toEqual([undefined, ...path.map(stateColor), undefined]);
        }
      });
    }),
    { seed: 1 },
  );
});

test('wherever two rows meet, one colour runs under both, so no background shows through', () => {
  fc.assert(
    fc.property(rasters, ({ trials, colorsAt }) => {
      for (let row = 1; row < trials.length; row++) {
        for (let eighth = -40; eighth < 100; eighth++) {
          const [upper, lower] = [row, row + 1].map((y) => colorsAt((0.02 * (eighth + 0.5)) / 8, y));
          if (upper.length > 0 && lower.length > 0)
            expect(lower.some((color) => upper.includes(color))).toBe(true);
        }
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});

const timeline = {
  ...timelineOf([3, 2], { go: [1.5, 7], cue: [1, 1], never: [NaN, -1] }),
  startSeconds: -0.02,
  alignedTo: 'cue',
  trialNumbers: Int32Array.of(4, 9),
  conditions: [{ name: 'side', values: ['<r>', 'l'] }],
};
const z = Int32Array.of(2, 2, 0, 0, 0);

test('trials are numbered as in the source, and states from 1, under their names', () => {
  const { table, layout, data } = stateRaster(timeline, z, { names: ['<b>rest'] });
  expect(table.rows).toEqual([
    [5, 3, 'State 3', -0.02, 0.02],
    [5, 1, '<b>rest', 0.02, 0.04],
    [10, 1, '<b>rest', -0.02, 0.02],
  ]);
  expect(layout.yaxis).toMatchObject({ tickvals: [5, 6], ticktext: ['5', '10'] });
  expect(layout.xaxis).toMatchObject({ title: { text: 'Time from cue (s)' }, range: [-0.02, 0.04] });
  expect(data).toMatchObject([
    { name: '&lt;b&gt;rest' },
    { name: 'State 3' },
    { name: 'go', mode: 'markers', x: [0.01], y: [5] },
    { name: 'cue', mode: 'lines', x: [0, 0] },
  ]);
});

test('it counts in bins where their width is unknown', () => {
  const { table } = stateRaster({ ...timeline, binSeconds: null }, z);
  expect(table.columns[3]).toBe('start (bins)');
  expect(table.rows[0]).toEqual([5, 3, 'State 3', 0, 2]);
});

test('realigned, the marks and the table move with the states, and trials without the event are owned up to', () => {
  const { data, table } = stateRaster(timeline, z, { align: 'go', sort: 'go latency (s)', descending: true });
  expect(table.rows.map((row) => [row[0], ...row.slice(3)])).toEqual([
    [10, -0.14, -0.1],
    [5, -0.03, 0.01],
    [5, 0.01, 0.03],
  ]);
  expect(data.slice(2)).toMatchObject([
    { name: 'go', x: [0, 0] },
    { name: 'cue', x: [-0.12, -0.01], y: [1, 2] },
  ]);
  expect(stateRaster(timeline, z, { align: 'never' }).caption).toMatch(/in 1 trial,.*1 trial with no never/);
});

test('one very late event does not squeeze the other trials, and the caption says so', () => {
  const late = timelineOf(Array(9).fill(10), { go: [...Array(8).fill(5), 5000] });
  const { layout, caption } = stateRaster(late, new Int32Array(90), { align: 'go' });
  expect(layout.xaxis.range).toEqual([-0.1, 0.1]);
  expect(caption).toContain('in part: 1 trial');
});

test('among very many trials, an event is a tick in each', () => {
  const many = timelineOf(Array(750).fill(4), { go: Array.from({ length: 750 }, (_, trial) => trial % 4) });
  const { path } = stateRaster(many, new Int32Array(3000)).layout.shapes.at(-1);
  expect(path.split('M').slice(1, 3)).toEqual(['0,-0.5V2.5', '0.02,0.5V3.5']);
  expect(path.split('M')).toHaveLength(751);
});

test('an event at one time in most trials is a line with a few marks, and the other trials keep theirs', () => {
  const most = timelineOf(Array(80).fill(4), {
    go: Array.from({ length: 80 }, (_, trial) => (trial === 2 ? 3 : 1)),
  });
  const { data, layout } = stateRaster(most, new Int32Array(320));
  expect(data.at(-1)).toMatchObject({
    x: [0.06, ...Array(8).fill(0.02)],
    y: [3, 7, 17, 27, 37, 47, 57, 67, 77],
  });
  expect(layout.shapes.at(-1).path.split('M').slice(2, 4)).toEqual(['0.02,1.5V2.5', '0.02,3.5V4.5']);
});

test('groups are named, with a gap between them', () => {
  const figure = stateRaster(timeline, z, { group: 'side' });
  expect(figure.layout.yaxis).toMatchObject({ tickvals: [1, 3], ticktext: ['&lt;r&gt; (1)', 'l (1)'] });
  expect([1, 2, 3].map((y) => painter(figure)(-0.01, y).at(-1))).toEqual([
    stateColor(2),
    undefined,
    stateColor(0),
  ]);
  expect(figure.table.rows.map((row) => row.at(-1))).toEqual(['<r>', '<r>', 'l']);
});

test('a highlighted state alone keeps its colour', () => {
  const colorsAt = painter(stateRaster(timeline, z, { highlight: 2 }));
  expect([-0.01, 0.03].map((x) => colorsAt(x, 5).at(-1))).toEqual([stateColor(2), '#dcdcdc']);
});

test('each step down in certainty adds a veil', () => {
  const figure = stateRaster(timeline, z, { certainty: Float64Array.of(0.9, 0.8, 0.6, 0.1, 0.2) });
  const veils = (x, y) => painter(figure)(x, y).filter((color) => color === '#ffffff').length;
  expect([veils(-0.01, 5), veils(0.01, 5), veils(0.03, 5), veils(0.01, 6)]).toEqual([0, 1, 2, 3]);
  expect(figure.table.rows.map((row) => row.slice(3, 5))).toEqual([
    [0.9, 1],
    [0.7, 0.9],
    [0.5, 0.7],
    [0, 0.5],
  ]);
});

test('interpolated states count from 1, on a scale that runs from the first state to the last', () => {
  const law = { ...LAW, initial: Float64Array.of(0.5, 0.5), recurrentBias: new Float64Array(2) };
  const figure = interpolatedRaster(
    timeline,
    law,
    { interpolated: Float64Array.of(0.1, 0.5, 1, 0.8, 0.7) },
    { names: ['rest'] },
  );
  expect(figure.table.rows.map(([, place]) => place)).toEqual([1, 1.5, 2, 1.75]);
  expect([-0.01, 0.01, 0.03].map((x) => painter(figure)(x, 5).at(-1))).toEqual([
    '#440154',
    '#21918c',
    '#fde725',
  ]);
  expect(figure.data[0].marker).toMatchObject({
    cmin: 1,
    cmax: 2,
    colorbar: { tickvals: [1, 2], ticktext: ['rest', 'State 2'] },
  });
});
