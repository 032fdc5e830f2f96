// From spikes to a dataset's channels: choose units, bin, take square roots, project.
import type { BinRun } from '../binning/bins.ts';
import type { SessionTables } from '../selection/tables.ts';
import { UserError } from '../../errors.ts';
import { binSpikes, countSpikes, rootCounts } from '../binning/counts.ts';
import type { Channels, Population } from '../dataset.ts';
import { type Layout, runsOf } from '../selection/layout.ts';
import { fitPca, project } from './pca.ts';
import { DEFAULT_COMPONENTS } from '../selection/recipe.ts';
import { isFastEnough } from '../selection/selection.ts';
import type { Session } from '../session/session.ts';
import { onSteps } from '../session/time-step.ts';

export const MAX_UNITS = 10_000;

/** The selection's units that fire enough, by their index in the session, with their rates in the training bins. */
function chooseUnits(session: Session, layout: Layout): { index: number; rate: number }[] {
  const { recipe, selection, training } = layout;
  const runs = runsOf(layout, training);
  const seconds = runs.reduce((sum, run) => sum + run.bins, 0) * recipe.binSeconds;
  const rated = selection.units.map((index) => ({
    index,
    rate: countSpikes(session.spikes[index], runs, recipe.binSeconds, session.spikeCounts?.[index]) / seconds,
  }));
  const kept = rated.filter(({ rate }) => isFastEnough(rate, recipe));
  if (kept.length === 0) {
    const fastest = rated.reduce((most, unit) => Math.max(most, unit.rate), 0);
    throw new UserError(
      `No chosen unit reaches the minimum rate of ${recipe.minRate} spikes/s in the training windows: the fastest fires ${fastest.toPrecision(3)}. Lower the minimum rate, or allow more units.`,
    );
  }
  if (kept.length > MAX_UNITS) {
    throw new UserError(
      `${kept.length} units pass, and the limit is ${MAX_UNITS}. Choose fewer areas or qualities.`,
    );
  }
  return kept;
}

/** @param indices the session's own for each unit; −1 for one that it lacks, which is silent */
export function binUnits(
  { spikes, spikeCounts }: Session,
  { timeStep }: SessionTables,
  indices: number[],
  runs: BinRun[],
  binSeconds: number,
): Population['spikes'] {
  const ofUnits = (all: Float64Array[]): Float64Array[] =>
    indices.map((unit) => all[unit] ?? new Float64Array(0));
  const trains = ofUnits(spikes).map((train) => (timeStep ? onSteps(train, timeStep) : train));
  return binSpikes(trains, runs, binSeconds, spikeCounts && ofUnits(spikeCounts));
}

const binObserved = (session: Session, layout: Layout, indices: number[]): Population['spikes'] =>
  binUnits(session, layout.tables, indices, runsOf(layout, layout.observed), layout.recipe.binSeconds);

function projected(
  population: Population,
  { observed }: Layout,
  roots: ReturnType<typeof rootCounts>,
): Channels {
  const channels = population.projection.varianceExplained.length;
  const y = project(roots, population.projection);
  observed.forEach((flag, bin) => flag || y.fill(NaN, bin * channels, (bin + 1) * channels));
  return { y, channels, population, warnings: [] };
}

/** The units and the components come from the training bins alone. */
export function spikeChannels(session: Session, layout: Layout, progress: (done: number) => void): Channels {
  const components = layout.recipe.components ?? DEFAULT_COMPONENTS;
  const kept = chooseUnits(session, layout);
  progress(0.1);
  const indices = kept.map(({ index }) => index);
  const spikes = binObserved(session, layout, indices);
  progress(0.2);
  const roots = rootCounts(spikes, layout.observed.length);
  const projection = fitPca(roots, layout.training, components, (done) => progress(0.25 + 0.55 * done));
  if (projection.varianceExplained.length === 0) {
    throw new UserError(
      'The counts are the same in every training bin. Choose more units, more trials or a longer window.',
    );
  }
  progress(0.9);
  const units = kept.map(({ index, rate }) => ({ ...session.units[index], rate }));
  return projected({ units, projection, spikes }, layout, roots);
}

/** The same with the units and the projection of an earlier dataset. `indices` finds its units in the session. */
export function knownSpikeChannels(
  session: Session,
  layout: Layout,
  indices: number[],
  known: Omit<Population, 'spikes'>,
): Channels {
  const spikes = binObserved(session, layout, indices);
  return projected({ ...known, spikes }, layout, rootCounts(spikes, layout.observed.length));
}
