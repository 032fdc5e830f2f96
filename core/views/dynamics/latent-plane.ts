// Paths through a plane of two latents, or along a lone one.
import type { Data } from 'plotly.js';
import { range } from '../../numerics/matrices.ts';
import { forEachRun } from '../../data/segments.ts';
import type { FittedPaths, StateDynamics } from '../../analysis/dynamics/linear-dynamics.ts';
import { MOST_PATH_BINS, type TrialPath } from '../../analysis/dynamics/sampled-paths.ts';
import type { Timeline } from '../../data/dataset.ts';
import type { LatentPath } from '../../ssm/sampling/sample.ts';
import type { StateLook } from '../plot/state-look.ts';

/** What the figures of a fit's dynamics draw from. */
export interface DynamicsScene extends StateLook {
  timeline: Timeline;
  paths: FittedPaths;
  states: StateDynamics[];
  names: string[];
}

export type Point = [x: number, y: number];

export const latentName = (latent: number): string => `Latent ${latent + 1}`;

/** A range with a little room at each end. */
export function padded([low, high]: [number, number]): [number, number] {
  const room = 0.05 * (high - low) || 1;
  return [low - room, high + room];
}

/** Separate lines, as the points of one trace. */
export function polylines(lines: Point[][]): Data {
  // A trace with no points would drop out of the legend.
  const [x, y]: (number | null)[][] = [[null], [null]];
  for (const line of lines) {
    for (const point of [...line, [null, null]]) {
      x.push(point[0]);
      y.push(point[1]);
    }
  }
  return { type: 'scatter', mode: 'lines', hoverinfo: 'skip', x, y };
}

/** The bins of each stay in a state, after the bin before it: the step into a bin is that bin's state's. */
export function staysIn({ z }: LatentPath, state: number): number[][] {
  const stays: number[][] = [];
  forEachRun(
    z.slice(1),
    (own, from, to) => own === state && stays.push(range(to - from + 1).map((bin) => from + bin)),
  );
  return stays;
}

/** A sentence for the caption, if some of these paths are only the start of their trials. */
export const cutNote = ({ offsets }: FittedPaths, drawn: TrialPath[]): string =>
  drawn.some(({ trial, z }) => z.length < offsets[trial + 1] - offsets[trial])
    ? ` The first ${MOST_PATH_BINS} bins of a trial are drawn.`
    : '';

/** In a few words: where a state's fixed point is, and whether it attracts. */
export function fixedPointText({ fixedPoint, modes }: StateDynamics): string {
  if (!fixedPoint) return 'none';
  const kind =
    modes[0].flag === 'unstable'
      ? 'unstable'
      : Number.isFinite(modes[0].timeConstantBins)
        ? 'stable'
        : 'neutral';
  return `${kind}${fixedPoint.outside ? ", outside the state's data" : ''}`;
}
