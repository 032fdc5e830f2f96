<!-- Two fits of one dataset side by side, with their states matched. -->
<script setup lang="ts">
import { computed } from 'vue';
import { heldOutTrials, pairFits, type Side } from '../../../core/analysis/compare/fit-pair.ts';
import type { Ranking } from '../../../core/analysis/compare/ranking.ts';
import { splitOf } from '../../../core/data/splits/split.ts';
import { PAIR } from '../../../core/views/catalogue.ts';
import { agreementText, openingPairs } from '../../../core/views/compare/fit-pair.ts';
import { sideOf } from '../../../core/store/derived.ts';
import type { Item, LightDataset } from '../../../core/store/records.ts';
import type { Selection } from '../../../core/views/selection.ts';
import { fixed } from '../../../core/views/wording.ts';
import { notedNames } from '../../../core/views/verdict/state-notes.ts';
import { api } from '../../api.ts';
import StepPicker from '../../components/StepPicker.vue';
import { type Ask, buildHere } from '../../figures/request.ts';
import SectionView from '../../figures/SectionView.vue';
import { remembering } from '../../replies.ts';
import { reuseEqual } from '../../stores/reuse.ts';
import { workspace } from '../../stores/workspace.ts';

const { dataset, fits, rankings } = defineProps<{
  selection: Selection;
  fileName: string;
  dataset: LightDataset;
  /** Two or more. */
  fits: Item[];
  rankings: Ranking[];
}>();
const chosen = workspace.viewModel('pair');

const areOwn = (ids: number[] | null): ids is number[] =>
  ids?.length === 2 && ids.every((id) => fits.some((fit) => fit.id === id));
// Once, so that a sweep under way does not change the fits on show.
const suggested = openingPairs(rankings, splitOf(dataset).fold);
const ids = computed((last?: number[]) =>
  reuseEqual(last, [chosen.value, ...suggested].find(areOwn) ?? [fits[0].id, fits[1].id]),
);
const names = computed(() => fits.map(({ name }) => name));
const placeOf = (id: number): number => fits.findIndex((fit) => fit.id === id);
const shownNames = computed((last?: string[]) =>
  reuseEqual(
    last,
    ids.value.map((id) => names.value[placeOf(id)]),
  ),
);

const getFit = remembering(api.getFit);
const replies = computed(() => ids.value.map((id) => getFit({ id })));

const pair = computed(() => {
  const sides = ids.value.flatMap((id, side): Side[] => {
    const reply = replies.value[side];
    if (!reply?.ok) return [];
    const stateNames = notedNames(reply.value.fit, dataset, workspace.stateNamesOf(id));
    return [sideOf({ ...reply.value, stateNames }, shownNames.value[side])];
  });
  return sides.length === 2 ? pairFits(sides[0], sides[1], heldOutTrials(dataset)) : null;
});

const build = buildHere(() => pair.value && { ...pair.value, timeline: dataset });
const ask: Ask = (entry, shown) => replies.value.find((reply) => reply?.ok === false) ?? build(entry, shown);

function seedsText(id: number): string {
  const candidates = rankings.flatMap(({ rows }) => rows.flatMap(({ candidate }) => candidate ?? []));
  const agreement =
    candidates.find((candidate) => candidate.fits.some((fit) => fit.id === id))?.agreement ?? null;
  return agreement === null ? '' : `Seed agreement: ${fixed(agreement, 2)}`;
}
</script>

<template>
  <SectionView :section="PAIR" :ask :selection :dataset :file-name :simulated="dataset.simulated">
    <div class="split" style="gap: 24px">
      <StepPicker
        v-for="(label, side) in ['First fit', 'Second fit']"
        :key="label"
        class="fill"
        help="Seed agreement is the mean adjusted Rand index between the states of two of this model’s seeds."
        :label
        :names
        :hint="seedsText(ids[side])"
        :model-value="placeOf(ids[side])"
        @update:model-value="chosen = ids.with(side, fits[$event].id)"
      />
    </div>
    <p v-if="pair">{{ agreementText(pair) }}</p>
  </SectionView>
</template>
