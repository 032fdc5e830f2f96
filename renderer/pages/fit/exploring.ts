// What the views of one fit share: its data, the selection, and what follows from the two.
import {
  computed,
  type ComputedRef,
  inject,
  type InjectionKey,
  provide,
  type Ref,
  shallowRef,
  watchEffect,
} from 'vue';
import { partCount } from '../../../core/analysis/trials/trial-detail.ts';
import {
  arrangeTrials,
  type Arrangement,
  trialColumns,
  type TrialOrder,
} from '../../../core/analysis/trials/trial-order.ts';
import type { TrialCondition } from '../../../core/data/session/session.ts';
import type { Figure } from '../../../core/views/plot/figure.ts';
import { firstHeldOut } from '../../../core/views/plot/trial-time.ts';
import type { LightDataset, LightFit } from '../../../core/store/records.ts';
import type { Outcome, Reply, Request } from '../../../electron/contract.ts';
import type { Selection } from '../../../electron/contract/explore.ts';
import { api } from '../../api.ts';
import { remembering } from '../../replies.ts';
import { useSelections } from '../../stores/selection.ts';
import { useWorkspace } from '../../stores/workspace.ts';
import { forecastOf } from './forecast-of.ts';

export interface Exploring {
  fitId: number;
  datasetId: number;
  dataset: LightDataset;
  fit: LightFit;
  selection: Selection;
  names: ComputedRef<string[]>;
  /** The names, and the highlighted state if this fit has it. */
  look: ComputedRef<{ names: string[]; highlight: number | null }>;
  order: ComputedRef<TrialOrder>;
  arrangement: ComputedRef<Arrangement>;
  /** What trials can be grouped and sorted by. */
  columns: ComputedRef<TrialCondition[]>;
  /** The trials, in the raster's order. */
  sequence: ComputedRef<number[]>;
  /** Its index in the dataset. It is one of `sequence`. */
  trial: Ref<number>;
  /** Of a long trial. */
  part: Ref<number>;
  /** Each is null until it has come. */
  detail: ComputedRef<Outcome<Reply<'getTrial'>> | null>;
  binValues: (of: Request<'getBinValues'>['of']) => Outcome<Float64Array> | null;
  forecast: (spec: Request<'getForecast'>['spec']) => Outcome<Reply<'getForecast'>> | null;
  stateDynamics: () => Outcome<Reply<'getStateDynamics'>> | null;
  flowFields: (states: number[], plane: number[], trial: number) => Outcome<Figure> | null;
  samples: (plane: number[], seed: number) => Outcome<Figure> | null;
}

const KEY: InjectionKey<Exploring> = Symbol();

export function provideExploring(
  fitId: number,
  fit: LightFit,
  datasetId: number,
  dataset: LightDataset,
): Exploring {
  const workspace = useWorkspace();
  const selection = useSelections().selectionOf(datasetId);
  const names = computed(() => workspace.stateNamesOf(fitId));
  const look = computed(() => ({
    names: names.value,
    highlight: selection.highlight !== null && selection.highlight < fit.model.K ? selection.highlight : null,
  }));
  const order = computed(() => {
    const { align, group, sort, descending } = selection;
    return { align, group, sort, descending };
  });
  const arrangement = computed(() => arrangeTrials(dataset, order.value));
  const columns = computed(() => trialColumns(dataset, selection.align));
  const sequence = computed(() => arrangement.value.groups.flatMap(({ trials }) => trials));
  const trial = computed({
    get() {
      const wanted = selection.trial ?? firstHeldOut(dataset);
      return sequence.value.includes(wanted) ? wanted : sequence.value[0];
    },
    set(value) {
      // A view with a list of its own may choose a trial that lacks the event aligned to.
      if (!sequence.value.includes(value)) selection.align = null;
      selection.trial = value;
    },
  });
  const wantedPart = shallowRef(0);
  const partOf = (own: number): number => Math.min(wantedPart.value, partCount(dataset.offsets, own) - 1);
  const part = computed({
    get: () => partOf(trial.value),
    set: (value) => (wantedPart.value = Math.max(0, value)),
  });

  const trials = remembering(api.getTrial);
  const values = remembering(api.getBinValues);
  const forecasts = remembering(api.getForecast);
  const dynamics = remembering(api.getStateDynamics);
  const flows = remembering(api.getFlowFields);
  const samples = remembering(api.getSamples);
  const detailOf = (own: number): Outcome<Reply<'getTrial'>> | null =>
    trials({ fitId, trial: own, part: partOf(own) });
  // Wherever a key could lead is fetched beforehand.
  watchEffect(() => {
    const at = sequence.value.indexOf(trial.value);
    for (const place of [at, at + 1, at - 1, at + 2, at - 2, 0, sequence.value.length - 1])
      if (place in sequence.value) detailOf(sequence.value[place]);
  });

  const exploring: Exploring = {
    ...{ fitId, dataset, fit, selection, names, look, order, arrangement, columns, sequence, trial, part },
    datasetId,
    detail: computed(() => detailOf(trial.value)),
    binValues: (of) => values({ fitId, of }),
    forecast: (spec) => forecasts({ fitId, spec }),
    stateDynamics: () => dynamics({ fitId }),
    flowFields: (states, plane, own) => flows({ fitId, ...look.value, states, plane, trial: own }),
    samples: (plane, seed) => samples({ fitId, ...look.value, plane, seed, align: arrangement.value.align }),
  };
  // A reader's first answer of each kind is its slowest. A long trial's forecast would hold up the others.
  exploring.stateDynamics();
  if (partCount(dataset.offsets, trial.value) === 1) exploring.forecast(forecastOf(dataset, trial.value));
  provide(KEY, exploring);
  return exploring;
}

export const useExploring = (): Exploring => inject(KEY) as Exploring;
