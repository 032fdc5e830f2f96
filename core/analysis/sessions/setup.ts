import type { Dataset } from '../../data/dataset.ts';
import type { FitSpec } from '../../ssm/spec.ts';
import { EMISSION_FAMILIES } from '../../ssm/emissions/families.ts';

/** In words, by the setting's name: what must be the same for two sessions' results to be pooled. */
export type Setup = Record<string, string>;

const sorted = (items: string[], joint = ', '): string => [...new Set(items)].sort().join(joint);
/** A binned source's width, and a window cut to it, can differ in their last bits. */
const seconds = (value: number): string => `${Number(value.toPrecision(6))} s`;

export function setupOf(
  dataset: Pick<Dataset, 'simulated' | 'recipe' | 'binSeconds' | 'signalKind'> & {
    inputs: { names: string[] } | null;
  },
  emissions: FitSpec['emissions'],
): Setup {
  const { simulated, recipe, binSeconds, inputs } = dataset;
  const common = {
    data: `${simulated ? 'simulated' : 'recorded'} ${dataset.signalKind ?? (recipe ? 'spikes' : 'arrays')}`,
    emissions: EMISSION_FAMILIES[emissions].label,
    'bin width': binSeconds === null ? 'not stated' : seconds(binSeconds),
  };
  if (!recipe) return { ...common, inputs: sorted(inputs?.names ?? []) || 'none' };
  const { align, until, window, areas, qualities, minRate, conditions, components, holdout } = recipe;
  const kept = conditions.map(({ name, values }) => {
    const spelled = values.map((value) => JSON.stringify(value));
    return `${name} is ${sorted(spelled, ' or ')}`;
  });
  const drives = recipe.inputs.map((input) =>
    input.kind === 'event' ? `${input.name} for ${seconds(input.seconds)}` : input.name,
  );
  return {
    ...common,
    alignment: align ?? 'none',
    window:
      align && window
        ? window.map(seconds).join(' to ') + (until ? ` from ${until}` : '')
        : 'the whole recording',
    areas: areas ? sorted(areas) : 'all',
    qualities: sorted(qualities),
    'lowest rate': `${minRate} spikes/s`,
    trials: sorted(kept, '; ') || 'all',
    components: String(components),
    inputs: sorted(drives) || 'none',
    'share held out': String(holdout),
  };
}

export function setupDifference(own: Setup, other: Setup): string {
  const differing =
    own.data === other.data ? Object.keys(own).filter((name) => own[name] !== other[name]) : ['data'];
  return differing.map((name) => `${name}: ${own[name]}, not ${other[name]}`).join('; ');
}
