// What the views of one fit share: its data, the selection, and what follows from the two.
import { computed, type ComputedRef, inject, type InjectionKey, provide, type Ref, watchEffect } from 'vue';
import { partCount } from '../../core/analysis/trials/trial-detail.ts';
import { type Arrangement, arrangeTrials, type TrialOrder } from '../../core/analysis/trials/trial-order.ts';
import type { LightDataset, LightFit } from '../../core/store/records.ts';
import { firstHeldOut } from '../../core/views/plot/trial-time.ts';
import type { Selection, Shown } from '../../core/views/selection.ts';
import type { Outcome, Reply } from '../../electron/contract.ts';
import { api } from '../api.ts';
import { remembering } from '../replies.ts';
import { useSelections } from '../stores/selection.ts';
import { useWorkspace } from '../stores/workspace.ts';

export interface Exploring {
  fitId: number;
  dataset: LightDataset;
  fit: LightFit;
  selection: Selection;
  names: ComputedRef<string[]>;
  /** The names, and the highlighted state if it is this fit's. */
  look: ComputedRef<{ names: string[]; highlight: number | null }>;
  order: ComputedRef<TrialOrder>;
  arrangement: ComputedRef<Arrangement>;
  /** The trials, in the raster's order. */
  sequence: ComputedRef<number[]>;
  /** Its index in the dataset. It is one of `sequence`. */
  trial: Ref<number>;
  /** Of a long trial. */
  part: Ref<number>;
  /** All that is on show, as a figure, the sheet and the report take it. */
  shown: ComputedRef<Shown>;
  /** Each is null until it has come. */
  detail: ComputedRef<Outcome<Reply<'getTrial'>> | null>;
  binValues: (of: 'certainty' | 'interpolated') => Outcome<Float64Array> | null;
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
  // Some projects store a highlight without its fit, which is then the one that they open on.
  if (selection.highlight !== null && selection.highlight < fit.model.K) selection.highlightedFit ??= fitId;
  const names = computed(() => workspace.stateNamesOf(fitId));
  const look = computed(() => ({
    names: names.value,
    highlight: selection.highlightedFit === fitId ? selection.highlight : null,
  }));
  const order = computed(() => {
    const { align, group, sort, descending } = selection;
    return { align, group, sort, descending };
  });
  const arrangement = computed(() => arrangeTrials(dataset, order.value));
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
  const partOf = (own: number): number => Math.min(selection.part, partCount(dataset.offsets, own) - 1);
  const part = computed({
    get: () => partOf(trial.value),
    set: (value) => (selection.part = Math.max(0, value)),
  });

  const trials = remembering(api.getTrial);
  const values = remembering(api.getBinValues);
  const detailOf = (own: number): Outcome<Reply<'getTrial'>> | null =>
    trials({ fitId, trial: own, part: partOf(own) });
  // Wherever a key could lead is fetched beforehand.
  watchEffect(() => {
    const at = sequence.value.indexOf(trial.value);
    for (const place of [at, at + 1, at - 1, at + 2, at - 2, 0, sequence.value.length - 1])
      if (place in sequence.value) detailOf(sequence.value[place]);
  });

  const exploring: Exploring = {
    ...{ fitId, dataset, fit, selection, names, look, order, arrangement, sequence, trial, part },
    shown: computed(() => ({ ...selection, ...look.value, trial: trial.value, part: part.value })),
    detail: computed(() => detailOf(trial.value)),
    binValues: (of) => values({ fitId, of }),
  };
  provide(KEY, exploring);
  return exploring;
}

export const useExploring = (): Exploring => inject(KEY) as Exploring;
