// Paths through a plane of two latents, or along a lone one.
import type { Data } from 'plotly.js';
import { runsWhere } from '../../data/segments.ts';
import {
  type FittedPaths,
  type StateDynamics,
  stateDynamics,
} from '../../analysis/dynamics/linear-dynamics.ts';
import { MOST_PATH_BINS, type TrialPath } from '../../analysis/dynamics/sampled-paths.ts';
import type { Timeline } from '../../data/dataset.ts';
import type { LatentPath } from '../../ssm/sampling/sample.ts';
import { range } from '../../numerics/matrices.ts';
import type { Chosen, FitScene } from '../entry.ts';
import { byIndex, type Choice, type Control, oneOf } from '../options.ts';
import type { Shown } from '../selection.ts';
import type { StateLook } from '../plot/state-look.ts';
import { apart, line, type Trace } from '../plot/traces.ts';

/** What the figures of a fit's dynamics draw from. */
export interface DynamicsScene extends StateLook {
  timeline: Timeline;
  paths: FittedPaths;
  states: StateDynamics[];
  names: string[];
}

const known = new WeakMap<FitScene, Pick<DynamicsScene, 'paths' | 'states'>>();

/** A fit's paths and its states' dynamics are worked out once. */
export function dynamicsOf(scene: FitScene, { names, highlight }: Shown): DynamicsScene {
  const { dataset, fit } = scene;
  const { z, x } = fit.posterior;
  const u = dataset.inputs?.values ?? new Float64Array();
  const paths = { model: fit.model, offsets: dataset.offsets, z, x, u };
  const found = known.get(scene) ?? { paths, states: stateDynamics(paths) };
  known.set(scene, found);
  return { timeline: dataset, ...found, names, highlight };
}

export type Point = [x: number, y: number];

export const latentName = (latent: number): string => `Latent ${latent + 1}`;

/** The latents along the axes, from 0. A lone latent has nothing `up`. */
export interface Plane {
  across: number;
  up?: number;
}

const latentChoices = (count: number): Choice<number>[] => byIndex(range(count).map(latentName));

const across = ({ fit: { model } }: FitScene, chosen: Chosen): Control<number> =>
  oneOf(
    { label: 'Across', help: 'The latent along the horizontal axis.' },
    latentChoices(model.D > 2 ? model.D : 1),
    chosen.across,
  );

function up(scene: FitScene, chosen: Chosen): Control<number> {
  const taken = across(scene, chosen).value;
  const others = latentChoices(scene.fit.model.D).filter(({ value }) => value !== taken);
  return oneOf({ label: 'Up', help: 'The latent along the vertical axis.' }, others, chosen.up);
}

export const PLANE_OPTIONS = { across, up };

export const planeOf = ({ across, up }: Plane): number[] => (up === undefined ? [across] : [across, up]);

/** A range with a little room at each end. */
export function padded([low, high]: [number, number]): [number, number] {
  const room = 0.05 * (high - low) || 1;
  return [low - room, high + room];
}

/** Separate lines, as the points of one trace. */
export function polylines(lines: Point[][], more: Trace): Data {
  // A trace with no points would drop out of the legend.
  const [x, y] = [0, 1].map((axis) => [
    null,
    ...apart(lines.map((points) => points.map((at) => at[axis]))),
    null,
  ]);
  return line(x, y, { hoverinfo: 'skip', ...more });
}

/** The bins of each stay in a state, after the bin before it: the step into a bin is that bin's state's. */
export function staysIn({ z }: LatentPath, state: number): number[][] {
  const stays = runsWhere([1, z.length], (bin) => z[bin] === state);
  return stays.map(({ from, to }) => range(to - from + 1).map((bin) => from - 1 + bin));
}

/** A sentence for the caption, if some of these paths are only the start of their trials. */
export const cutNote = ({ offsets }: FittedPaths, drawn: TrialPath[]): string =>
  drawn.some(({ trial, z }) => z.length < offsets[trial + 1] - offsets[trial])
    ? ` The first ${MOST_PATH_BINS} bins of a trial are drawn.`
    : '';

/** In a few words: where a state's fixed point is, and whether it attracts. */
export function fixedPointText({ fixedPoint, modes }: StateDynamics): string {
  if (!fixedPoint) return 'none';
  const [{ flag, timeConstantBins }] = modes;
  const kind = flag === 'unstable' ? flag : Number.isFinite(timeConstantBins) ? 'stable' : 'neutral';
  return `${kind}${fixedPoint.outside ? ", outside the state's data" : ''}`;
}
