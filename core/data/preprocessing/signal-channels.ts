// From sampled signals to a dataset's channels: each unit's mean in each bin, and on request their principal components.
import { fitDensePca, projectDense } from './dense-pca.ts';
import { UserError } from '../../errors.ts';
import { listUnits } from '../selection/checks.ts';
import type { Channels, Projection } from '../dataset.ts';
import { type Layout, runsOf } from '../selection/layout.ts';
import type { Session, Signals, Unit } from '../session/session.ts';
import { binSignals } from '../session/signals.ts';
import { MAX_UNITS } from './spike-channels.ts';

/** [bins, units] */
const binUnits = (signals: Signals, layout: Layout, indices: number[]): Float64Array =>
  binSignals(
    signals,
    indices,
    runsOf(layout, layout.observed),
    layout.recipe.binSeconds,
    layout.observed.length,
  );

/** [rows] 1 for those that have every value, since a component means the same in two bins only if the same units go into both. */
function completeRows(values: Float64Array, width: number): Uint8Array {
  const complete = new Uint8Array(values.length / width).fill(1);
  for (let at = 0; at < values.length; at++)
    if (Number.isNaN(values[at])) complete[Math.floor(at / width)] = 0;
  return complete;
}

/** @param projectionOf null leaves the values as they are */
function channelsOf(
  values: Float64Array,
  units: Unit[],
  signalKind: string,
  projectionOf: ((values: Float64Array, complete: Uint8Array) => Projection) | null,
): Channels {
  const described = { population: null, units, signalKind, warnings: [] };
  if (!projectionOf) return { ...described, y: values, channels: units.length };
  const complete = completeRows(values, units.length);
  const projection = projectionOf(values, complete);
  const channels = projection.varianceExplained.length;
  const y = projectDense(values, projection);
  complete.forEach((flag, bin) => flag || y.fill(NaN, bin * channels, (bin + 1) * channels));
  return { ...described, y, channels, projection };
}

export function signalChannels({ units }: Session, signals: Signals, layout: Layout): Channels {
  const { selection, training, recipe } = layout;
  const chosen = selection.units;
  const all = binUnits(signals, layout, chosen);
  const hasValue = chosen.map((_, column) =>
    training.some((flag, bin) => flag && !Number.isNaN(all[bin * chosen.length + column])),
  );
  const [kept, empty] = [true, false].map((has) => chosen.filter((_, column) => hasValue[column] === has));
  if (kept.length === 0)
    throw new UserError('No chosen unit has a value in the training windows. Choose other units or trials.');
  const { components } = recipe;
  if (components !== null && kept.length > MAX_UNITS)
    throw new UserError(
      `Components are found for at most ${MAX_UNITS} units, and ${kept.length} are chosen.`,
    );

  const fit = (values: Float64Array, complete: Uint8Array): Projection => {
    const mask = training.map((flag, bin) => flag & complete[bin]);
    const { means, loadings, varianceExplained } = fitDensePca(values, kept.length, mask, components ?? 0);
    if (varianceExplained.length > 0) return { means, loadings, varianceExplained };
    throw new UserError(
      'The signals have no principal components: they are constant, or no training bin has a value of every unit. Fit them as they are.',
    );
  };
  const channels = channelsOf(
    empty.length > 0 ? binUnits(signals, layout, kept) : all,
    kept.map((unit) => units[unit]),
    signals.kind,
    components === null ? null : fit,
  );
  const warning = `Units with no value in the training windows were left out: ${listUnits(empty.map((unit) => units[unit]))}.`;
  return { ...channels, warnings: empty.length > 0 ? [warning] : [] };
}

/** The same with the units and any projection of an earlier dataset. `indices` finds its units in the session. */
export function knownSignalChannels(
  signals: Signals,
  layout: Layout,
  indices: number[],
  { units, projection }: { units: Unit[]; projection?: Projection },
): Channels {
  const values = binUnits(signals, layout, indices);
  return channelsOf(values, units, signals.kind, projection ? () => projection : null);
}
