import { distinct } from '../../numerics/lists.ts';
import {
  sampledPaths,
  spreadTrials,
  type TrialPath,
  trialPath,
} from '../../analysis/dynamics/sampled-paths.ts';
import { arrangeTrials } from '../../analysis/trials/trial-order.ts';
import { rangeOf } from '../../data/values.ts';
import type { Figure } from '../plot/figure.ts';
import { gridOf, type Panel } from '../plot/grid.ts';
import {
  cutNote,
  type DynamicsScene,
  dynamicsOf,
  latentName,
  type Plane,
  PLANE_OPTIONS,
  planeOf,
  padded,
  type Point,
  polylines,
  staysIn,
} from './latent-plane.ts';
import { stateFill, ofState, statesIn } from '../plot/state-look.ts';
import { axis, heading, layout, legendBelow, stateLabel } from '../plot/style.ts';
import { trialTime } from '../plot/trial-time.ts';
import { counted } from '../wording.ts';
import type { Entry, FitScene } from '../entry.ts';
import { seed } from '../options.ts';

const TRIALS = 8;
const SIDES = ['Data', 'Sampled from the model'];

/**
 * The latents of some trials, above as many that the model draws: in a plane, and each of its latents over time.
 * @param plane latents, from 0: two, or the only one
 * @param align the event at time 0, in place of the dataset's own. A sample is moved as its trial is.
 */
export function modelSamples(
  { timeline, paths, names, highlight }: DynamicsScene,
  plane: number[],
  seed: number,
  align: string | null = null,
): Figure {
  const { D, M } = paths.model;
  const arrangement = arrangeTrials(timeline, { align });
  const trials = spreadTrials(paths.offsets, TRIALS, arrangement.groups[0].trials);
  const samples = sampledPaths(paths, trials, seed);
  const sides: TrialPath[][] = [trials.map((trial) => trialPath(paths, trial)), samples];
  const states = distinct(sides.flat().flatMap(({ z }) => statesIn(z)));
  const time = trialTime({ ...timeline, alignedTo: arrangement.align ?? timeline.alignedTo }, 0);
  const timeAt = ({ trial }: TrialPath, bin: number): number => time.x(bin - arrangement.origins[trial]);
  const edges = sides[0].flatMap((path) => [timeAt(path, 0), timeAt(path, path.z.length)]);

  const timeScale = {
    axis: axis(`Time (${time.unit})`, { range: [Math.min(...edges), Math.max(...edges)] }),
    at: (path: TrialPath, bin: number) => timeAt(path, bin + 0.5),
  };
  const latents = sides.flat().map(({ x }) => x);
  const scales = plane.map((latent) => {
    const at = ({ x }: TrialPath, bin: number): number => x[bin * D + latent];
    return { axis: axis(latentName(latent), { range: padded(rangeOf(latents, D, latent)) }), at };
  });
  const views = [...(D > 1 ? [scales] : []), ...scales.map((scale) => [timeScale, scale])];
  const panels = sides.flatMap((side, row) => views.map(([x, y], column) => ({ side, row, column, x, y })));

  const escaped = samples.filter((sample) => sample.escaped).length;
  return {
    data: panels.flatMap(({ side, x, y }, panel) =>
      states.map((state) => {
        const lines = side.flatMap((path) =>
          staysIn(path, state).map((bins) => bins.map((bin): Point => [x.at(path, bin), y.at(path, bin)])),
        );
        const line = { color: stateFill(state, { highlight }), width: 1.1 };
        return polylines(lines, { ...ofState(state, { names }, panel), line });
      }),
    ),
    layout: layout({
      ...heading(
        'Data and samples',
        `${counted(trials.length, 'trial')} of each; seed ${seed}${escaped > 0 ? `; ${counted(escaped, 'sample')} ran away` : ''}`,
      ),
      ...gridOf(
        panels.map(({ row, column, x, y }): Panel => ({
          title: column === 0 ? SIDES[row] : '',
          x: row === 0 ? { ...x.axis, title: { text: '' }, showticklabels: false } : x.axis,
          y: y.axis,
        })),
        views.length,
        { x: 0.11, y: 0.1 },
      ),
      legend: { ...legendBelow(), itemsizing: 'constant' },
    }),
    caption:
      `Above, posterior means${trials.length > 1 ? ' from trials spread over the session' : ''}. Below, paths drawn from the model, with the same lengths${M > 0 ? ' and inputs' : ''}. ` +
      `Samples carry all of the dynamics' noise, so they are rougher than means${M > 0 ? '' : ', and they know nothing of when events happen'}.` +
      ` ${time.title}.` +
      (escaped > 0
        ? " A sample that ran away ends where it left the data's range by more than that range's width."
        : '') +
      cutNote(paths, sides[0]),
    table: {
      columns: [
        'source',
        'trial',
        `time (${time.unit})`,
        'state',
        ...plane.map((latent) => `x_${latent + 1}`),
      ],
      rows: sides.flatMap((side, row) =>
        side.flatMap((path) =>
          Array.from(path.z, (state, bin) => [
            row === 0 ? 'data' : 'sample',
            timeline.trialNumbers[path.trial] + 1,
            timeScale.at(path, bin),
            stateLabel(state, names),
            ...scales.map(({ at }) => at(path, bin)),
          ]),
        ),
      ),
    },
  };
}

export const samples: Entry<FitScene, Plane & { seed: number }> = {
  id: 'samples',
  title: 'Samples',
  follows: ['align', 'states'],
  options: { ...PLANE_OPTIONS, seed: ({ fit }, chosen) => seed(chosen.seed, fit.spec.seed) },
  build: (scene, chosen, values) =>
    modelSamples(dynamicsOf(scene, chosen), planeOf(values), values.seed, chosen.align),
  report: { height: 600 },
};
