// New trials, put on the channels that a saved fit knows. Nothing is learned from them.
import { UserError } from '../errors.ts';
import type { ArraySource } from './array-source.ts';
import { buildDataset } from './build.ts';
import { listValues } from './checks.ts';
import { rootCounts } from './counts.ts';
import { findCoverage } from './coverage.ts';
import type { Dataset, Population, WindowSpikes } from './dataset.ts';
import { fillGaps } from './inputs.ts';
import { project } from './pca.ts';
import type { DatasetRecipe } from './recipe.ts';
import { selectTrials } from './selection.ts';
import type { Session, Unit } from './session.ts';

/** How a session's spikes became a fit's channels. */
export interface Frame extends Omit<Population, 'spikes'> {
  recipe: DatasetRecipe;
}

const keyOf = ({ probe, id, area }: Unit): string => JSON.stringify([probe, id, area]);
const namesOf = (units: Unit[]): string =>
  listValues(
    units.map(({ probe, id }) => `${probe ?? ''} ${id}`.trim()),
    8,
  );

/** Gaps in an input are filled from the new trials, none of which are for training. */
const reword = (warning: string): string => warning.replace('training mean', 'mean over these trials');

/** The spikes of these units, in this order. A unit that `population` lacks is silent. */
function spikesOf(units: Unit[], population: Population): WindowSpikes {
  const { offsets: from, bins, phases } = population.spikes;
  const spans = new Map(population.units.map((unit, i) => [keyOf(unit), [from[i], from[i + 1]]]));
  const wanted = units.map((unit) => spans.get(keyOf(unit)) ?? [0, 0]);
  const offsets = new Int32Array(units.length + 1);
  wanted.forEach(([first, end], i) => (offsets[i + 1] = offsets[i] + end - first));
  const total = offsets[units.length];
  const spikes = { offsets, bins: new Int32Array(total), phases: new Uint8Array(total) };
  wanted.forEach(([first, end], i) => {
    spikes.bins.set(bins.subarray(first, end), offsets[i]);
    spikes.phases.set(phases.subarray(first, end), offsets[i]);
  });
  return spikes;
}

function requireUnits(units: Unit[], among: Unit[], problem: string, advice: string): void {
  const present = new Set(among.map(keyOf));
  const lacking = units.filter((unit) => !present.has(keyOf(unit)));
  if (lacking.length === 0) return;
  throw new UserError(
    `${lacking.length} of the fit's ${units.length} units ${problem}: ${namesOf(lacking)}. ${advice}`,
  );
}

/** A session's trials, through the frame's own units and projection. Units are known by probe, id and area. */
export function sessionInFrame(session: Session, { recipe, units, projection }: Frame): Dataset {
  requireUnits(
    units,
    session.units,
    'are not in this session',
    'A fit applies only to the neurons that it was fitted to, sorted together.',
  );
  const everyUnit = { ...recipe, minRate: 0, components: 1, holdout: 0 };
  const recorded = selectTrials({ ...session, coverage: findCoverage(session) }, everyUnit).units;
  const binned = buildDataset(session, everyUnit);
  requireUnits(
    units,
    recorded.map((unit) => session.units[unit]),
    'were not recorded all through these trials, or now have another quality',
    'Choose the trials in which they were recorded.',
  );
  const spikes = spikesOf(units, binned.population as Population);
  const channels = projection.varianceExplained.length;
  const y = project(rootCounts(spikes, binned.y.length), projection);
  binned.y.forEach((value, bin) => Number.isNaN(value) && y.fill(NaN, bin * channels, (bin + 1) * channels));
  return {
    ...binned,
    recipe,
    y,
    channels,
    population: { units, projection, spikes },
    warnings: binned.warnings.map(reword),
  };
}

/** An array source's `y`, in which a channel may be missing throughout. */
export function arraysInFrame(source: ArraySource): Dataset {
  const { inputs, offsets, y, channels, test } = source;
  const gaps = inputs ? fillGaps(inputs, new Uint8Array(y.length / channels).fill(1)) : [];
  return {
    ...source,
    recipe: null,
    trainingBins: new Int32Array(offsets.length - 1),
    test: null,
    population: null,
    conditions: [],
    notes: test ? ['The fit was applied to "y". The source\'s "y_test" was left out.'] : [],
    warnings: [...source.warnings, ...gaps.map(reword)],
  };
}
