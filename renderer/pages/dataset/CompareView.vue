<!-- The tabs of a dataset that compare its fits. -->
<script setup lang="ts">
import { computed } from 'vue';
import { splitOf } from '../../../core/data/splits/split.ts';
import type { Item, LightDataset } from '../../../core/store/records.ts';
import { api } from '../../api.ts';
import ReplyStatus from '../../components/ReplyStatus.vue';
import { following } from '../../replies.ts';
import { useWorkspace } from '../../stores/workspace.ts';
import PairView from './PairView.vue';
import RankingView from './RankingView.vue';
import UnrankedList from './UnrankedList.vue';

const { item } = defineProps<{ item: Item; dataset: LightDataset; tab: 'scores' | 'pair' }>();
const workspace = useWorkspace();
const outcome = following(
  () => workspace.childrenOf(item.parent).map(({ id, name }) => [name, workspace.childrenOf(id)]),
  () => api.getComparison({ id: item.id }),
);
const fits = computed(() => workspace.childrenOf(item.id));
</script>

<template>
  <ReplyStatus v-if="!outcome?.ok" :reply="outcome" waiting="Comparing the fits…" />
  <template v-else-if="tab === 'scores'">
    <RankingView
      v-for="ranking in outcome.value.rankings"
      :key="ranking.emissions"
      :ranking
      :fold="splitOf(dataset).fold"
      :file-name="workspace.fileNameOf(item.id)"
      :simulated="dataset.simulated"
    />
    <UnrankedList
      :unranked="[...outcome.value.rankings.flatMap(({ unranked }) => unranked), ...outcome.value.unranked]"
    />
  </template>
  <PairView v-else-if="fits.length > 1" :item :dataset :fits :rankings="outcome.value.rankings" />
  <p v-else class="centred muted">This dataset has one fit. Make another, to see the two side by side.</p>
</template>
