import { describe, expect, test } from 'vitest';
import { principalComponents } from '../../../core/analysis/dynamics/components.ts';
import { stateDynamics } from '../../../core/analysis/dynamics/linear-dynamics.ts';
import type { Dataset } from '../../../core/data/dataset.ts';
import { componentCourses, varianceFigure } from '../../../core/views/dataset/components.ts';
import { eigenvalueFigure, modeTable } from '../../../core/views/dynamics/eigenvalues.ts';
import { flowFields } from '../../../core/views/dynamics/flow-fields.ts';
import { modelSamples } from '../../../core/views/dynamics/model-samples.ts';
import { dwellFigure, occupancyFigure, transitionFigure } from '../../../core/views/states/occupancy.ts';
import { COMPONENTS, FIT_SECTIONS } from '../../../core/views/catalogue.ts';
import { figureSection } from '../../../core/views/report/section.ts';
import { fitScene } from '../../../core/views/scene.ts';
import { showing } from '../../../core/views/selection.ts';
import { DIMMED } from '../../../core/views/plot/state-look.ts';
import { stateColor } from '../../../core/views/plot/style.ts';
import type { Fit } from '../../../core/ssm/result.ts';
import { range } from '../../../core/numerics/matrices.ts';
import { type LinearState, modelOf, pathsFrom, spiral } from '../analysis/linear-models.ts';
import { timelineOf } from '../analysis/scenarios.ts';

const TURN = { A: spiral(Math.exp(-0.02 / 0.5), 2 * Math.PI * 3 * 0.02), b: [0.1, 0] };
const DRIFT = { A: spiral(1, 0), b: [0.05, 0] };
const NAME = '<b>$x$</b>';

/** In bins of 20 ms. */
function study(states: LinearState[], lengths: number[]) {
  const paths = pathsFrom(modelOf(states), lengths, Math.sin);
  const dataset = {
    ...timelineOf(lengths),
    y: paths.y,
    channels: paths.model.D,
    inputs: { values: paths.u },
    trainingBins: Int32Array.from(lengths),
    population: null,
    conditions: [{ name: NAME, values: lengths.map((_, trial) => [NAME, 'right', null][trial % 3]) }],
  } as Dataset;
  const names = [NAME];
  const scene = { timeline: dataset, paths, states: stateDynamics(paths), names };
  const fit = { model: paths.model, posterior: paths, spec: { seed: 0 } } as unknown as Fit;
  return { dataset, scene, fit, use: { dataset, z: paths.z, names, column: NAME } };
}

describe.each<[string, LinearState[], number[]]>([
  ['two states and unequal trials', [TURN, DRIFT], [40, 1, 2, 60, 30, 50, 45]],
  ['one state', [TURN], [30, 30]],
  [
    'one latent, with an input',
    [
      { A: [[0.9]], b: [0], V: [1] },
      { A: [[0]], b: [1], V: [0] },
    ],
    [30, 30],
  ],
  ['one long trial', [TURN, DRIFT], [5003]],
  ['one bin', [DRIFT], [1]],
])('with %s', (_, states, lengths) => {
  const { dataset, scene, fit, use } = study(states, lengths);
  const plane = range(scene.paths.model.D);

  test('figures have finite numbers, whole tables and text that stays text', () => {
    const figures = [
      ...[occupancyFigure, dwellFigure, transitionFigure].map((figure) => figure(use)),
      flowFields(scene, scene.states, plane, 0),
      eigenvalueFigure(scene),
      modelSamples(scene, plane, 0),
    ];
    for (const { data, layout, table } of figures) {
      const text = JSON.stringify({ data, layout }, (key, value) => {
        if (typeof value === 'number') expect.assert(Number.isFinite(value), `${key} is ${value}`);
        return value;
      });
      expect(text).not.toMatch(/<b>|\$x|NaN|undefined/);
      expect(table.rows.filter((row) => row.length !== table.columns.length)).toEqual([]);
    }
  });

  test('the report has its sections', () => {
    const sections = FIT_SECTIONS.filter(({ title }) => /^(Occupancy|Dynamics)/.test(title));
    const html = [COMPONENTS, ...sections]
      .map((section) => figureSection(section, fitScene({ dataset, fit }), showing({ names: [NAME] })))
      .join('');
    expect(html.match(/<h2>/g)).toHaveLength(3);
    expect(html).not.toMatch(/<b>|NaN|undefined/);
  });
});

test('occupancy is the share of each group in each state, at the middle of each bin', () => {
  const conditions = [{ name: 'side', values: ['left', 'right', 'left'] }];
  const dataset = { ...timelineOf([3, 2, 3]), startSeconds: -0.04, conditions };
  const z = Int32Array.of(0, 0, 2, 2, 2, 2, 2, 2);
  expect(occupancyFigure({ dataset, z, names: ['rest'], column: 'side' }).table).toEqual({
    columns: ['group', 'time (s)', 'trials', 'rest', 'State 3'],
    rows: [
      ['left', -0.03, 2, 0.5, 0.5],
      ['left', -0.01, 2, 0.5, 0.5],
      ['left', 0.01, 2, 0, 1],
      ['right', -0.03, 1, 0, 1],
      ['right', -0.01, 1, 0, 1],
    ],
  });
});

test('realigned, each trial counts from its own event, and a trial without one is left out', () => {
  const events = [{ name: 'go', bins: Float64Array.of(1.1, NaN, 2.9) }];
  const dataset = { ...timelineOf([4, 4, 4]), events, conditions: [] };
  const z = Int32Array.of(0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1);
  const { table, data } = occupancyFigure({ dataset, z, names: [], column: null, align: 'go', highlight: 1 });
  expect(table.rows.map((row) => row.slice(1))).toEqual([
    [-0.05, 1, 1, 0],
    [-0.03, 1, 1, 0],
    [-0.01, 2, 1, 0],
    [0.01, 2, 0, 1],
    [0.03, 1, 0, 1],
    [0.05, 1, 0, 1],
  ]);
  expect(data).toMatchObject([
    { name: 'State 2', fillcolor: stateColor(1) },
    { name: 'State 1', fillcolor: DIMMED },
  ]);

  const { scene } = study([TURN], [4, 4, 4]);
  const { rows } = modelSamples({ ...scene, timeline: dataset }, [0, 1], 0, 'go').table;
  const starts = rows.filter((row, i) => row[0] === 'data' && i % 4 === 0).map((row) => row.slice(1, 3));
  expect(starts).toEqual([
    [1, -0.012],
    [3, -0.048],
  ]);
});

test('a median dwell that rests on a few stays is flagged', () => {
  const names = (trials: number) => {
    const dataset = { ...timelineOf(Array(trials).fill(5)), conditions: [] };
    const z = Int32Array.from({ length: 5 * trials }, (_, bin) => [0, 0, 1, 1, 0][bin % 5]);
    return dwellFigure({ dataset, z, names: [], column: null }).data.map(({ name }) => name);
  };
  expect([names(4)[1], names(5)[1]]).toEqual(['State 2: 0.04 s †, n = 4', 'State 2: 0.04 s, n = 5']);
});

test('the transition matrix is made of bars, and a state that is left once never reads 100', () => {
  const z = Int32Array.from({ length: 3003 }, (_, bin) => +(bin > 3000));
  const { data, table } = transitionFigure({
    dataset: { ...timelineOf([3003]), conditions: [] },
    z,
    names: [],
    column: null,
  });
  expect(data).toMatchObject([{ type: 'bar', x: [0, 1, 1], text: ['99.967', '0.033', '100'] }]);
  expect(table.rows.map((row) => row.slice(3))).toEqual([
    [2999, 2999 / 3000],
    [1, 1 / 3000],
    [0, 0],
    [1, 1],
  ]);
});

test('time constants are in seconds and frequencies in hertz, or else in bins', () => {
  const { scene } = study([TURN, DRIFT], [50, 50, 50]);
  const { rows } = modeTable(scene);
  expect(rows[0].slice(3)).toEqual(['0.5', '3', '']);
  expect(rows[1]).toEqual(['State 2', 'none', '1.0000', '∞', '0', 'longer than a trial']);
  const { table } = eigenvalueFigure({ ...scene, timeline: { ...scene.timeline, binSeconds: null } });
  expect(table.columns.slice(4, 6)).toEqual(['time constant (bins)', 'frequency (cycles/bin)']);
  expect(table.rows[0].slice(4, 6)).toEqual([expect.closeTo(25, 9), expect.closeTo(0.06, 9)]);
});

test('arrows point along (A − I) x + b, also with the axes swapped', () => {
  const { scene } = study([TURN], [50]);
  const { data, table } = flowFields(scene, scene.states, [1, 0], 0);
  const { x, y } = data[0] as { x: number[]; y: number[] };
  const arrows = table.rows.filter((row) => row[1] === 'flow').map((row) => row.slice(3) as number[]);
  expect(arrows).toHaveLength(256);
  arrows.forEach(([x2, x1, step2, step1], i) => {
    const [[a, b], [c, d]] = TURN.A;
    expect([step1, step2]).toEqual([
      expect.closeTo(a * x1 + b * x2 + 0.1 - x1, 12),
      expect.closeTo(c * x1 + d * x2 - x2, 12),
    ]);
    const [tail, tip] = [1 + 6 * i, 2 + 6 * i];
    expect(Math.atan2(y[tip] - y[tail], x[tip] - x[tail])).toBeCloseTo(Math.atan2(step1, step2), 9);
  });
});

test("components are averaged by group, and their bands break where a group's data do", () => {
  const { dataset } = study([TURN], [5, 5]);
  const scores = Float64Array.of(1, 1, NaN, 2, 2, 3, 3, 3, 6, 6);
  const { data, table } = componentCourses(dataset, { ...principalComponents(dataset), scores }, null);
  expect(table.rows.map((row) => row.slice(2))).toEqual([
    [2, 2, 1],
    [2, 2, 1],
    [1, 3, null],
    [2, 4, 2],
    [2, 4, 2],
  ]);
  expect(data[0]).toMatchObject({ y: [3, 3, 1, 1, null, 6, 6, 2, 2] });
  expect(varianceFigure(dataset, principalComponents(dataset)).table.rows[1][2]).toBeCloseTo(100, 9);
});
