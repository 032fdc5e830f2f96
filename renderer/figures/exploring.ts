// What the views of one fit share: its data, the selection, and what follows from the two.
import { computed, inject, type InjectionKey, provide, watchEffect } from 'vue';
import { partCount, type TrialDetail } from '../../core/analysis/trials/trial-detail.ts';
import { arrangeTrials } from '../../core/analysis/trials/trial-order.ts';
import type { LightDataset, LightFit } from '../../core/store/records.ts';
import { firstHeldOut } from '../../core/views/plot/trial-time.ts';
import type { Selection, Shown } from '../../core/views/selection.ts';
import { notedNames } from '../../core/views/verdict/state-notes.ts';
import type { Outcome } from '../../electron/contract.ts';
import { api } from '../api.ts';
import { remembering } from '../replies.ts';
import { workspace } from '../stores/workspace.ts';

const KEY: InjectionKey<Exploring> = Symbol();

/** A fit's page makes one, and the components within it take that by `useExploring`. */
export class Exploring {
  readonly fitId: number;
  readonly fit: LightFit;
  readonly dataset: LightDataset;
  readonly selection: Selection;

  readonly names = computed(() => workspace.stateNamesOf(this.fitId));
  /** The names with what the verdict notes of each, and the highlighted state if it is this fit's. */
  readonly look = computed(() => ({
    names: notedNames(this.fit, this.dataset, this.names.value),
    highlight: this.selection.highlightedFit === this.fitId ? this.selection.highlight : null,
  }));
  readonly order = computed(() => {
    const { align, group, sort, descending } = this.selection;
    return { align, group, sort, descending };
  });
  readonly arrangement = computed(() => arrangeTrials(this.dataset, this.order.value));
  /** The trials, in the raster's order. */
  readonly sequence = computed(() => this.arrangement.value.groups.flatMap(({ trials }) => trials));
  /** Its index in the dataset. It is one of `sequence`. */
  readonly trial = computed({
    get: () => {
      const wanted = this.selection.trial ?? firstHeldOut(this.dataset);
      return this.sequence.value.includes(wanted) ? wanted : this.sequence.value[0];
    },
    set: (value) => (this.selection.trial = value),
  });
  /** The trial's place in `sequence`. */
  readonly place = computed({
    get: () => this.sequence.value.indexOf(this.trial.value),
    set: (value) => (this.trial.value = this.sequence.value[value] ?? this.trial.value),
  });
  /** All that is on show, as a figure, the sheet and the report take it. */
  readonly shown = computed((): Shown => ({
    ...this.selection,
    ...this.look.value,
    trial: this.trial.value,
  }));

  readonly #trials = remembering(api.getTrial);
  /** null until it has come. */
  readonly detailOf = (trial: number, wanted = this.selection.part): Outcome<TrialDetail> | null =>
    this.#trials({
      fitId: this.fitId,
      trial,
      part: Math.min(wanted, partCount(this.dataset.offsets, trial) - 1),
    });

  constructor(fitId: number, fit: LightFit, dataset: LightDataset, selection: Selection) {
    [this.fitId, this.fit, this.dataset, this.selection] = [fitId, fit, dataset, selection];
    // Some projects store a highlight without its fit, which is then the one that they open on.
    if (selection.highlight !== null && selection.highlight < fit.model.K) selection.highlightedFit ??= fitId;
    // Wherever a key could lead is fetched beforehand.
    watchEffect(() => {
      const [at, trials] = [this.place.value, this.sequence.value];
      for (const place of [at, at + 1, at - 1, at + 2, at - 2, 0, trials.length - 1])
        if (place in trials) this.detailOf(trials[place]);
    });
    provide(KEY, this);
  }
}

export const useExploring = (): Exploring => inject(KEY) as Exploring;
