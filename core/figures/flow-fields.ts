import type { Data } from 'plotly.js';
import { flowAt, latentRanges, type StateDynamics } from '../analysis/linear-dynamics.ts';
import { MOST_PATH_BINS, spreadTrials, type TrialPath, trialPath } from '../analysis/sampled-paths.ts';
import { range } from '../numerics/matrices.ts';
import type { Figure } from './figure.ts';
import { inPanel, smallMultiples } from './grid.ts';
import {
  type DynamicsScene,
  fixedPointText,
  latentName,
  padded,
  type Point,
  polylines,
  staysIn,
} from './latent-plane.ts';
import { axis, GREY, heading, INK, layout, stateColor, stateLabel } from './style.ts';
import { counted } from './wording.ts';

/** States in one figure. */
export const FLOW_PANELS = 8;
const BACKGROUND_TRIALS = 20;

type Box = [number, number][];
interface Arrow {
  from: Point;
  step: Point;
}

/** Arrows centred on their places, the longest nearly a cell long. Their heads are shaped in cells, not in latents. */
function arrowLines(arrows: Arrow[], cell: number[]): Point[][] {
  const longest =
    Math.max(...arrows.map(({ step }) => Math.hypot(step[0] / cell[0], step[1] / cell[1]))) || 1;
  return arrows.map(({ from, step }) => {
    const [dx, dy] = step.map((value, i) => (0.9 * value) / cell[i] / longest);
    const head = Math.min(0.6, 0.22 / Math.hypot(dx, dy));
    const at = (along: number, across: number): Point => [
      from[0] + cell[0] * (along * dx - across * dy),
      from[1] + cell[1] * (along * dy + across * dx),
    ];
    return [at(-0.5, 0), at(0.5, 0), at(0.5 - head, head / 2), at(0.5, 0), at(0.5 - head, -head / 2)];
  });
}

/**
 * Each state's flow field, with the paths through it. With one latent, the second axis is the step.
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
  const { model } = paths;
  const { D, M } = model;
  const lone = D === 1;
  const picked = trialPath(paths, trial);
  const others = spreadTrials(paths.offsets, BACKGROUND_TRIALS)
    .filter((one) => one !== trial)
    .map((one) => trialPath(paths, one));
  // A path on a lone latent has each bin at the step that follows it.
  const pointsOf = ({ x }: TrialPath, bins: number[]): Point[] =>
    lone
      ? bins.slice(0, -1).map((bin) => [x[bin], x[bin + 1] - x[bin]])
      : bins.map((bin) => [x[bin * D + plane[0]], x[bin * D + plane[1]]]);
  const whole = pointsOf(picked, range(picked.z.length));

  const ranges = latentRanges(paths);
  const box: Box = plane.map((latent) => padded(ranges[latent]));
  const side = shown.length > 2 ? 10 : 16;
  const cell = box.map(([low, high]) => (high - low) / side);
  const places = range(side ** plane.length).map((i) =>
    box.map(([low], d) => low + ((Math.floor(i / side ** d) % side) + 0.5) * cell[d]),
  );
  const flows = shown.map((own) => places.map((from) => ({ from, step: flowAt(model, own, plane, from) })));
  if (lone) {
    const steps = [picked, ...others].flatMap((path) =>
      pointsOf(path, range(path.z.length)).map(([, step]) => step),
    );
    box.push(padded([Math.min(0, ...steps), Math.max(0, ...steps)]));
  }

  const rows: Figure['table']['rows'] = [];
  const titles: string[] = [];
  const data = shown.flatMap((own, panel): Data[] => {
    const { state, fixedPoint, modes } = own;
    const label = stateLabel(state, names);
    const stays = (path: TrialPath): Point[][] => staysIn(path, state).map((bins) => pointsOf(path, bins));
    const fixed = fixedPoint && [fixedPoint.x[plane[0]], lone ? 0 : fixedPoint.x[plane[1]]];
    const inView = fixed?.every((value, d) => value >= box[d][0] && value <= box[d][1]);
    titles.push(`${label}${!fixedPoint ? ', no fixed point' : fixedPoint.outside || !inView ? ' †' : ''}`);

    const field = lone
      ? [flows[panel].map(({ from, step }): Point => [from[0], step[0]])]
      : arrowLines(flows[panel] as Arrow[], cell);
    for (const { from, step } of flows[panel]) rows.push([label, 'flow', null, ...from, ...step]);
    const addRows = (what: string, path: TrialPath | null, points: number[][]): void => {
      const number = path && timeline.trialNumbers[path.trial] + 1;
      for (const point of points) rows.push([label, what, number, ...point, ...(lone ? [] : [null, null])]);
    };
    addRows('fixed point', null, fixed ? [fixed] : []);
    for (const path of [picked, ...others]) addRows('path', path, stays(path).flat());

    const lines = (points: Point[][], color: string, width: number, opacity = 1): Data =>
      ({
        ...polylines(points),
        ...inPanel(panel),
        line: { color, width },
        opacity,
        ...(lone && points !== field && { mode: 'markers', marker: { color, size: 2 + width } }),
      }) as Data;
    return [
      lines(others.flatMap(stays), GREY, 0.75, 0.35),
      lines(field, stateColor(state), lone ? 2 : 1.25),
      ...(lone ? [] : [lines([whole], INK, 0.5, 0.4)]),
      lines(stays(picked), INK, 1.5),
      {
        ...inPanel(panel),
        type: 'scatter',
        mode: 'markers',
        x: [lone ? null : whole[0][0], fixed?.[0] ?? null],
        y: [lone ? null : whole[0][1], fixed?.[1] ?? null],
        marker: {
          symbol: ['square', 'circle'],
          size: [6, 11],
          color: [INK, modes[0].flag === 'unstable' ? '#ffffff' : stateColor(state)],
          line: { color: INK, width: 1.25 },
        },
        hovertext: ['Start of the trial', `Fixed point: ${fixedPointText(own)}`],
        hoverinfo: 'text',
      },
    ];
  });

  const number = timeline.trialNumbers[trial] + 1;
  const held = [D > 2 && 'other latents', M > 0 && 'inputs'].filter(Boolean).join(' and ');
  const [across, up] = plane.map(latentName);
  return {
    data,
    layout: layout({
      ...heading(
        'Flow fields',
        `Trial ${number}${others.length > 0 ? `, over ${counted(others.length, 'other')}` : ''}`,
      ),
      ...smallMultiples(
        titles,
        axis(across, { range: box[0] }),
        axis(up ?? 'Step per bin', { range: box[1] }),
      ),
    }),
    caption:
      (lone
        ? `The line is each state's step in one bin. Points are the steps taken in that state: black in trial ${number}`
        : `Arrows are each state's step in one bin, scaled within its panel. Trial ${number} starts at the square, and is bold while in that state`) +
      (others.length > 0 ? "; other trials' stays are grey. " : '. ') +
      (held ? `The ${held} are held at the state's mean. ` : '') +
      `A circle is the fixed point, ${D > 2 ? 'projected onto this plane, so the arrows need not vanish there; it is ' : ''}open if unstable.` +
      (titles.some((title) => title.endsWith('†')) ? " † It lies outside the state's data." : '') +
      (paths.offsets[trial + 1] - paths.offsets[trial] > MOST_PATH_BINS
        ? ` The first ${MOST_PATH_BINS} bins are drawn.`
        : ''),
    table: {
      columns: [
        'state',
        'what',
        'trial',
        ...plane.map((d) => `x_${d + 1}`),
        ...plane.map((d) => `step of x_${d + 1}`),
      ],
      rows,
    },
  };
}
