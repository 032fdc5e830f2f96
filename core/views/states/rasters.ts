// A fit's rasters in the catalogue. The window has a view of its own for them, with a cursor on the chosen trial.
import { certaintyOf } from '../../analysis/trials/trial-detail.ts';
import { groupingColumns } from '../../analysis/trials/trial-groups.ts';
import { trialColumns } from '../../analysis/trials/trial-order.ts';
import { markedEvents } from '../../data/session/marks.ts';
import type { Entry, FitScene } from '../entry.ts';
import type { Shown } from '../selection.ts';
import { hasLine, ifOrdered, interpolatedRaster, lineOf } from './state-line.ts';
import { stateRaster } from './state-raster.ts';

/** With so many bins a raster has more than pixels, and the report draws only one. */
const isDense = ({ fit }: FitScene): boolean => fit.posterior.z.length > 500_000;

const height = ({ dataset }: FitScene): number =>
  Math.min(220 + 12 * dataset.trialNumbers.length, 640) + 18 * markedEvents(dataset).length;

/** Unless the user has arranged the trials: under the first trial column that splits them, by the first latency that varies. */
function arranged({ dataset }: FitScene, shown: Shown): Partial<Shown>[] {
  if (shown.group || shown.sort) return [];
  const [group] = groupingColumns(dataset);
  const [sort] = groupingColumns({ ...dataset, conditions: trialColumns({ ...dataset, conditions: [] }) });
  return group || sort ? [{ show: 'states', group, sort }] : [];
}

export const states: Entry = {
  id: 'states',
  title: 'State raster',
  follows: ['align', 'group', 'sort', 'states'],
  build: ({ dataset, fit: { posterior } }, chosen) =>
    stateRaster(dataset, posterior.z, {
      ...chosen,
      certainty: chosen.show === 'certainty' ? certaintyOf(posterior) : undefined,
    }),
  report: {
    height,
    variants(scene, shown) {
      const certainty = scene.fit.model.K > 1 ? [{ show: 'certainty' as const }] : [];
      return [{ show: 'states' }, ...(isDense(scene) ? [] : [...arranged(scene, shown), ...certainty])];
    },
    summary: (scene) =>
      isDense(scene)
        ? 'With so many bins, only this raster is drawn. The app also shows it sorted, by certainty and interpolated.'
        : null,
  },
  sheet: { row: 'rasters', legend: 'wide' },
};

export const interpolatedStates: Entry = {
  id: 'interpolated',
  title: 'Interpolated states',
  applies: hasLine,
  follows: states.follows,
  build: (scene, chosen) =>
    interpolatedRaster(scene.dataset, scene.fit.model.transitions, lineOf(scene), chosen),
  report: { height, variants: (scene) => (isDense(scene) ? [] : [{}]) },
  sheet: { row: 'rasters', legend: 'none', variants: ifOrdered },
};
