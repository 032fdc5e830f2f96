<!-- The tabs of a dataset that compare its fits. -->
<script setup lang="ts">
import { computed } from 'vue';
import { splitOf } from '../../../core/data/splits/split.ts';
import type { Item, LightDataset } from '../../../core/store/records.ts';
import { RANKINGS } from '../../../core/views/catalogue.ts';
import { api } from '../../api.ts';
import ReplyStatus from '../../components/ReplyStatus.vue';
import { buildHere } from '../../figures/request.ts';
import SectionView from '../../figures/SectionView.vue';
import { following } from '../../replies.ts';
import { selectionOf } from '../../stores/selection.ts';
import { workspace } from '../../stores/workspace.ts';
import PairView from './PairView.vue';

const { item, dataset } = defineProps<{ item: Item; dataset: LightDataset; tab: 'scores' | 'pair' }>();
const selection = selectionOf(item.id);
const reply = following(
  () => workspace.childrenOf(item.parent).map(({ id, name }) => [name, workspace.childrenOf(id)]),
  () => api.getComparison({ id: item.id }),
);
const ask = buildHere(() => reply.value?.ok && { ...reply.value.value, fold: splitOf(dataset).fold });
const fits = computed(() => workspace.childrenOf(item.id));
const view = computed(() => ({
  selection,
  fileName: workspace.fileNameOf(item.id),
  simulated: dataset.simulated,
}));
</script>

<template>
  <ReplyStatus v-if="!reply?.ok" :reply waiting="Comparing the fits…" />
  <SectionView v-else-if="tab === 'scores'" :section="RANKINGS" :ask v-bind="view" />
  <PairView v-else-if="fits.length > 1" :dataset :fits :rankings="reply.value.rankings" v-bind="view" />
  <p v-else class="centred muted">This dataset has one fit. Make another, to see the two side by side.</p>
</template>
