import type { Data } from 'plotly.js';
import type { StateDynamics } from '../../analysis/dynamics/linear-dynamics.ts';
import { spreadTrials, type TrialPath, trialPath } from '../../analysis/dynamics/sampled-paths.ts';
import { range } from '../../numerics/matrices.ts';
import type { Figure } from '../plot/figure.ts';
import { inPanel, smallMultiples } from '../plot/grid.ts';
import {
  cutNote,
  type DynamicsScene,
  dynamicsOf,
  fixedPointText,
  type Plane,
  PLANE_OPTIONS,
  planeOf,
  type Point,
  polylines,
  staysIn,
} from './latent-plane.ts';
import { linePortrait, planePortrait } from './portraits.ts';
import { inLines, stateFill } from '../plot/state-look.ts';
import { axis, GREY, heading, INK, layout, stateLabel } from '../plot/style.ts';
import { counted } from '../wording.ts';
import type { Entry, FitScene } from '../entry.ts';
import { type Choice, oneOf } from '../options.ts';
import { dots, type Trace } from '../plot/traces.ts';

/** States in one figure. */
const FLOW_PANELS = 8;
const BACKGROUND_TRIALS = 20;

function captionOf({ D, M }: { D: number; M: number }, trial: number, others: number): string {
  const held = [D > 2 && 'other latents', M > 0 && 'inputs'].filter(Boolean).join(' and ');
  return (
    (D === 1
      ? `The line is each state's step in one bin. Points are the steps taken in that state, bold in trial ${trial}`
      : `Arrows are each state's step in one bin; within a panel, their length is as its square root. Trial ${trial} starts at the square, and is bold while in that state`) +
    (others > 0 ? "; other trials' stays are grey. " : '. ') +
    (held ? `The ${held} are held at the state's mean. ` : '') +
    `A circle is the fixed point, open if unstable${D > 2 ? '; it is projected, so the arrows need not vanish there' : ''}.`
  );
}

const marker = (panel: number, [x, y]: Point, hovertext: string, style: object): Data =>
  dots([x], [y], { ...inPanel(panel), marker: style, hovertext, hoverinfo: 'text' });

/**
 * Each state's flow field, with the paths through it.
 * @param shown the states to draw
 * @param plane the latents along the axes, from 0: two, or the only one
 * @param trial the index of the trial that is picked out
 */
export function flowFields(
  scene: DynamicsScene,
  shown: StateDynamics[],
  plane: number[],
  trial: number,
): Figure {
  const { timeline, paths, names } = scene;
  const picked = trialPath(paths, trial);
  const others = spreadTrials(paths.offsets, BACKGROUND_TRIALS)
    .filter((one) => one !== trial)
    .map((one) => trialPath(paths, one));
  const drawn = [picked, ...others];
  const { axes, joined, pointsOf, place, flowOf } =
    plane.length > 1
      ? planePortrait(scene, drawn, plane, shown.length > 2 ? 10 : 16)
      : linePortrait(scene, drawn);
  const whole = joined ? pointsOf(picked, range(picked.z.length)) : [];
  const numberOf = (path: TrialPath): number => timeline.trialNumbers[path.trial] + 1;
  const columns = [
    'state',
    'what',
    'trial',
    ...plane.map((d) => `x_${d + 1}`),
    ...plane.map((d) => `step of x_${d + 1}`),
  ];
  const rowsOf = (first: (string | number | null)[], points: number[][]): Figure['table']['rows'] =>
    points.map((point) => [...first, ...point, null, null].slice(0, columns.length));

  const panels = shown.map((own, panel) => {
    const { state, fixedPoint, modes } = own;
    const label = stateLabel(state, names);
    const flow = flowOf(own);
    const stays = (path: TrialPath): Point[][] => staysIn(path, state).map((bins) => pointsOf(path, bins));
    const fixed = fixedPoint ? [place(fixedPoint.x)] : [];
    const lines = (points: Point[][], color: string, width: number, more: Trace = {}): Data[] => {
      const style = {
        ...inPanel(panel),
        line: { color, width },
        marker: { color, size: 2 + width },
        ...more,
      };
      return points.length > 0 ? [polylines(points, style)] : [];
    };
    const mode = joined ? 'lines' : 'markers';
    const fill = modes[0].flag === 'unstable' ? '#ffffff' : stateFill(state, scene);
    return {
      title: `${shown.length > 1 ? inLines(label).join('\n') : label}${fixedPoint ? '' : ', no fixed point'}${fixedPoint?.outside ? ' †' : ''}`,
      data: [
        ...lines(others.flatMap(stays), GREY, 0.75, { opacity: 0.35, mode }),
        ...lines(flow.lines, stateFill(state, scene), joined ? 1.25 : 2),
        ...lines([whole], INK, 0.5, { opacity: 0.4 }),
        ...lines(stays(picked), INK, 1.5, { mode }),
        ...whole
          .slice(0, 1)
          .map((start) => marker(panel, start, 'Start', { symbol: 'square', size: 6, color: INK })),
        ...fixed.map((point) =>
          marker(panel, point, `Fixed point: ${fixedPointText(own)}`, {
            size: 11,
            color: fill,
            line: { color: INK, width: 1.25 },
          }),
        ),
      ],
      rows: [
        ...rowsOf([label, 'flow', null], flow.numbers),
        ...rowsOf([label, 'fixed point', null], fixed),
        ...drawn.flatMap((path) => rowsOf([label, 'stay', numberOf(path)], stays(path).flat())),
      ],
    };
  });

  // To find its margins, plotly would draw every panel twice.
  const [x, y] = axes.map(({ title, range }) => axis(title, { range, automargin: false }));
  const over = others.length > 0 ? `, over ${counted(others.length, 'other')}` : '';
  return {
    data: panels.flatMap(({ data }) => data),
    layout: layout({
      ...heading('Flow fields', `Trial ${numberOf(picked)}${over}`),
      ...smallMultiples(
        panels.map(({ title }) => title),
        x,
        y,
      ),
      uirevision: `${plane} of ${shown.map(({ state }) => state)}`,
    }),
    caption:
      captionOf(paths.model, numberOf(picked), others.length) +
      (shown.some(({ fixedPoint }) => fixedPoint?.outside)
        ? " †\u00a0It lies outside the state's data, and may be out of view."
        : '') +
      cutNote(paths, drawn),
    table: {
      columns,
      rows: [
        ...panels.flatMap(({ rows }) => rows),
        ...rowsOf([null, 'whole trial', numberOf(picked)], whole),
      ],
    },
  };
}

/** The states together, a page at a time. */
function pagesOf({ states }: DynamicsScene): (Choice & { shown: StateDynamics[] })[] {
  const pages = Math.ceil(states.length / FLOW_PANELS);
  return range(pages).map((page) => ({
    value: `page ${page}`,
    label: pages > 1 ? `All states, ${page + 1} of ${pages}` : 'All states',
    shown: states.slice(page * FLOW_PANELS, (page + 1) * FLOW_PANELS),
  }));
}

/** The pages, and then each state alone. */
const panelChoices = (scene: DynamicsScene): ReturnType<typeof pagesOf> => [
  ...pagesOf(scene),
  ...(scene.states.length > 1 ? scene.states : []).map((own) => ({
    value: own.state,
    label: stateLabel(own.state, scene.names),
    shown: [own],
  })),
];

export const flows: Entry<FitScene, Plane & { panels: number | string }> = {
  id: 'flows',
  title: 'Flow fields',
  follows: ['trial', 'states'],
  options: {
    ...PLANE_OPTIONS,
    panels: (scene, chosen) =>
      oneOf(
        { label: 'Panels', help: 'The states that are drawn: all together, or one alone.' },
        panelChoices(dynamicsOf(scene, chosen)).map(({ value, label }) => ({ value, label })),
        chosen.panels,
      ),
  },
  build(fitted, chosen, values) {
    const scene = dynamicsOf(fitted, chosen);
    const [{ shown }] = panelChoices(scene).filter(({ value }) => value === values.panels);
    return flowFields(scene, shown, planeOf(values), chosen.trial);
  },
  report: {
    height: 620,
    variants: (scene, shown) => pagesOf(dynamicsOf(scene, shown)).map(({ value }) => ({ panels: value })),
  },
};
