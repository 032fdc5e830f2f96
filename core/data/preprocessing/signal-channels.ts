// From sampled signals to a dataset's channels: each unit's mean in each bin, and on request their principal components.
import { UserError } from '../../errors.ts';
import type { Channels, Projection } from '../dataset.ts';
import { listUnits } from '../selection/checks.ts';
import { binsWhere, type Layout } from '../selection/layout.ts';
import type { Session, Signals, Unit } from '../session/session.ts';
import { binSignals } from '../session/signals.ts';
import { columnMoments, completeRows, fillUnflagged } from '../values.ts';
import { fitDensePca, projectDense } from './dense-pca.ts';
import { MAX_UNITS } from './spike-channels.ts';

/**
 * Binned values as they are, or projected. A component means the same in two bins only if the same units go into
 * both, so a bin that lacks a value has none.
 */
export function signalsAsChannels(
  values: Float64Array,
  { units, signalKind, projection }: Pick<Channels, 'signalKind' | 'projection'> & { units: Unit[] },
): Channels {
  const described = { population: null, units, signalKind, warnings: [] };
  if (!projection) return { ...described, y: values, channels: units.length };
  const y = fillUnflagged(projectDense(values, projection), completeRows(values, units.length), NaN);
  return { ...described, y, channels: projection.varianceExplained.length, projection };
}

export function signalChannels({ units }: Session, signals: Signals, layout: Layout): Channels {
  const { selection, training, recipe } = layout;
  const chosen = selection.units;
  const bins = binsWhere(layout, layout.observed);
  const all = binSignals(signals, chosen, bins);
  const { count } = columnMoments(all, chosen.length, training);
  const [kept, empty] = [true, false].map((has) => chosen.filter((_, column) => count[column] > 0 === has));
  if (kept.length === 0)
    throw new UserError('No chosen unit has a value in the training windows. Choose other units or trials.');
  const { components } = recipe;
  if (components !== null && kept.length > MAX_UNITS)
    throw new UserError(
      `Components are found for at most ${MAX_UNITS} units, and ${kept.length} are chosen.`,
    );

  const values = empty.length > 0 ? binSignals(signals, kept, bins) : all;
  let projection: Projection | undefined;
  if (components !== null) {
    const mask = completeRows(values, kept.length).map((flag, bin) => flag & training[bin]);
    const { means, loadings, varianceExplained } = fitDensePca(values, kept.length, mask, components);
    if (varianceExplained.length === 0) {
      throw new UserError(
        'The signals have no principal components: they are constant, or no training bin has a value of every unit. Fit them as they are.',
      );
    }
    projection = { means, loadings, varianceExplained };
  }
  const described = { units: kept.map((unit) => units[unit]), signalKind: signals.kind, projection };
  const warning = `Units with no value in the training windows were left out: ${listUnits(empty.map((unit) => units[unit]))}.`;
  return { ...signalsAsChannels(values, described), warnings: empty.length > 0 ? [warning] : [] };
}
