// How a state's flow and the paths through it are laid out: in a plane of two latents, or along a lone one.
import { flowAt, type StateDynamics } from '../../analysis/dynamics/linear-dynamics.ts';
import { rangeOf } from '../../data/values.ts';
import type { LatentPath } from '../../ssm/sampling/sample.ts';
import { range } from '../../numerics/matrices.ts';
import { type DynamicsScene, latentName, padded, type Point } from './latent-plane.ts';

export interface Portrait {
  axes: { title: string; range: [number, number] }[];
  /** Whether a path is a line, or separate points. */
  joined: boolean;
  /** Where consecutive bins of a path are drawn. */
  pointsOf: (path: LatentPath, bins: number[]) => Point[];
  /** Where a fixed point [D] is drawn. */
  place: (x: Float64Array) => Point;
  /** The lines that show a state's flow, and their numbers: a place on the latents, then the step from it. */
  flowOf: (state: StateDynamics) => { lines: Point[][]; numbers: number[][] };
}

/**
 * Arrows centred on their places, the longest nearly a cell long. Lengths go as the square root of the step,
 * or the far corners would dwarf the flow where the data are. Heads are shaped in cells, not in latents.
 */
function arrowLines(arrows: number[][], cell: number[]): Point[][] {
  const speeds = arrows.map(([, , dx, dy]) => Math.hypot(dx / cell[0], dy / cell[1]));
  const fastest = Math.max(...speeds);
  return arrows.flatMap(([x, y, ...step], i) => {
    if (speeds[i] === 0) return [];
    const length = 0.9 * Math.sqrt(speeds[i] / fastest);
    const [dx, dy] = step.map((value, d) => (length * value) / cell[d] / speeds[i]);
    const head = Math.min(0.6, 0.22 / length);
    const at = (along: number, across: number): Point => [
      x + cell[0] * (along * dx - across * dy),
      y + cell[1] * (along * dy + across * dx),
    ];
    return [[at(-0.5, 0), at(0.5, 0), at(0.5 - head, head / 2), at(0.5, 0), at(0.5 - head, -head / 2)]];
  });
}

/** It spans the paths drawn and the states' own places. All trials' range would be that of the few that stray. */
function latentAxis(
  { paths, states }: DynamicsScene,
  drawn: LatentPath[],
  latent: number,
): Portrait['axes'][number] {
  const { D } = paths.model;
  const places = states.flatMap(({ centre, fixedPoint }) => [
    centre.subarray(0, D),
    ...(fixedPoint?.outside === false ? [fixedPoint.x] : []),
  ]);
  return {
    title: latentName(latent),
    range: padded(rangeOf([...places, ...drawn.map(({ x }) => x)], D, latent)),
  };
}

/** @param side arrows along each axis */
export function planePortrait(
  scene: DynamicsScene,
  drawn: LatentPath[],
  plane: number[],
  side: number,
): Portrait {
  const { model } = scene.paths;
  const axes = plane.map((latent) => latentAxis(scene, drawn, latent));
  const cell = axes.map(({ range: [low, high] }) => (high - low) / side);
  const [across, up] = axes.map((own, d) => range(side).map((i) => own.range[0] + (i + 0.5) * cell[d]));
  const places = up.flatMap((y) => across.map((x) => [x, y]));
  return {
    axes,
    joined: true,
    pointsOf: ({ x }, bins) => bins.map((bin) => [x[bin * model.D + plane[0]], x[bin * model.D + plane[1]]]),
    place: (x) => [x[plane[0]], x[plane[1]]],
    flowOf(state) {
      const numbers = places.map((place) => [...place, ...flowAt(model, state, plane, place)]);
      return { lines: arrowLines(numbers, cell), numbers };
    },
  };
}

/** The latent across, and the step from it up. The steps of `drawn` set the scale. */
export function linePortrait(scene: DynamicsScene, drawn: LatentPath[]): Portrait {
  const pointsOf: Portrait['pointsOf'] = ({ x }, bins) =>
    bins.slice(0, -1).map((bin) => [x[bin], x[bin + 1] - x[bin]]);
  const steps = drawn.flatMap((path) => pointsOf(path, range(path.z.length)).map(([, step]) => step));
  const across = latentAxis(scene, drawn, 0);
  return {
    axes: [across, { title: 'Step per bin', range: padded(rangeOf([[0], steps])) }],
    joined: false,
    pointsOf,
    place: ([x]) => [x, 0],
    flowOf(state) {
      const line = across.range.map((x): Point => [x, flowAt(scene.paths.model, state, [0], [x])[0]]);
      return { lines: [line], numbers: line };
    },
  };
}
