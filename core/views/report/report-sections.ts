// The report's sections on a dataset's components, the use of states, and the dynamics.
import { principalComponents, tooWideForComponents } from '../../analysis/dynamics/components.ts';
import { stateDynamics } from '../../analysis/dynamics/linear-dynamics.ts';
import { trialGroups } from '../../analysis/trials/trial-groups.ts';
import type { Dataset } from '../../data/dataset.ts';
import type { Fit } from '../../ssm/result.ts';
import { range } from '../../numerics/matrices.ts';
import { componentCourses, varianceFigure } from '../dataset/components.ts';
import { eigenvalueFigure, modeTable } from '../dynamics/eigenvalues.ts';
import { FLOW_PANELS, flowFields } from '../dynamics/flow-fields.ts';
import { modelSamples } from '../dynamics/model-samples.ts';
import { dwellFigure, occupancyFigure, transitionFigure } from '../states/occupancy.ts';
import { details, figureBlock, figurePairs, paragraph, section, table } from './page.ts';
import { firstHeldOut } from '../plot/trial-time.ts';

/** The report splits trials by so many trial columns, of those that make at most so many groups. */
const MOST_COLUMNS = 3;
const MOST_GROUPS = 6;

/** null, for all trials together, then the columns with the fewest groups: a choice that does not look at the results. */
function columnsOf(dataset: Dataset): (string | null)[] {
  const columns = dataset.conditions
    .map(({ name }) => ({ name, groups: trialGroups(dataset, name).length }))
    .filter(({ groups }) => groups > 1 && groups <= MOST_GROUPS)
    .sort((a, b) => a.groups - b.groups);
  return [null, ...columns.slice(0, MOST_COLUMNS).map(({ name }) => name)];
}

export function componentsSection(dataset: Dataset): string {
  const refusal = tooWideForComponents(dataset);
  if (refusal) return section('Principal components', paragraph(refusal));
  const components = principalComponents(dataset);
  const courses = columnsOf(dataset).map((column) => componentCourses(dataset, components, column));
  return section('Principal components', figurePairs([varianceFigure(dataset, components), ...courses], 460));
}

export function occupancySection(dataset: Dataset, { posterior: { z } }: Fit, names: string[] = []): string {
  const use = { dataset, z, names, column: null };
  const occupancy = columnsOf(dataset).map((column) => figureBlock(occupancyFigure({ ...use, column }), 400));
  return section(
    'Occupancy, dwell times and transitions',
    occupancy.join('\n') + figurePairs([dwellFigure(use), transitionFigure(use)], 440),
  );
}

export function dynamicsSection(
  dataset: Dataset,
  { model, posterior: { z, x }, spec }: Fit,
  names: string[] = [],
): string {
  const paths = { model, offsets: dataset.offsets, z, x, u: dataset.inputs?.values ?? new Float64Array() };
  const states = stateDynamics(paths);
  const scene = { timeline: dataset, paths, states, names };
  const plane = range(Math.min(model.D, 2));
  const flows = range(Math.ceil(states.length / FLOW_PANELS)).map((page) =>
    flowFields(
      scene,
      states.slice(page * FLOW_PANELS, (page + 1) * FLOW_PANELS),
      plane,
      firstHeldOut(dataset),
    ),
  );
  const { columns, rows } = modeTable(scene);
  return section(
    'Dynamics',
    [
      ...flows.map((figure) => figureBlock(figure, 620)),
      figureBlock(modelSamples(scene, plane, spec.seed), 600),
      figureBlock(eigenvalueFigure(scene), 440),
      details('Fixed points and modes', table([columns, ...rows])),
    ].join('\n'),
  );
}
