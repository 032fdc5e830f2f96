<script setup lang="ts">
import { NButton } from 'naive-ui';
import { computed } from 'vue';
import { DECODING_SECTIONS, titlesOf } from '../../../core/views/catalogue.ts';
import { decodingFacts, scoreText } from '../../../core/views/decoding/facts.ts';
import type { Item } from '../../../core/store/records.ts';
import { api, useSaving, valueOf } from '../../api.ts';
import FactList from '../../components/FactList.vue';
import FactStrip from '../../components/FactStrip.vue';
import PageHeader from '../../components/PageHeader.vue';
import NoteList from '../../components/NoteList.vue';
import TabBar from '../../components/TabBar.vue';
import { buildHere } from '../../figures/request.ts';
import SectionView from '../../figures/SectionView.vue';
import { type Fact, whole } from '../../../core/views/wording.ts';
import { duration } from '../../format.ts';
import { workspace } from '../../stores/workspace.ts';
import { optionsOf } from '../../stores/drafts.ts';

const { item } = defineProps<{ item: Item }>();
const { saving } = useSaving();

const tab = workspace.viewModel('decodingTab');
const section = computed(() => DECODING_SECTIONS.find(({ id }) => id === tab.value) ?? DECODING_SECTIONS[0]);
const selection = optionsOf(item.id);

const result = await valueOf(api.getDecoding({ id: item.id }));
const { methods, simulated } = result;
const ask = buildHere(() => result);

const facts: Fact[] = [
  ['Mean R²', scoreText(methods[0].meanR2), 'Of the causal filter on the test bins, over the dimensions'],
  ['Units', whole(result.usedUnits), 'Those that are neither silent nor a copy of another'],
  ['Test bins', whole(result.scoredBins)],
  ['Fitted in', duration(result.fitSeconds)],
  ['Decoded in', duration(result.predictSeconds)],
];

const fileName = computed(() => workspace.fileNameOf(item.id));
</script>

<template>
  <div class="page stack fill">
    <PageHeader :of="item">
      <NButton @click="saving(() => api.exportDecoding({ id: item.id, name: fileName }))"
        >Export results…</NButton
      >
    </PageHeader>
    <FactStrip :facts />
    <NoteList kind="Warnings" :notes="result.warnings" />
    <TabBar v-model="tab" :tabs="titlesOf(DECODING_SECTIONS)" />
    <div class="split fill">
      <FactList v-if="tab === 'details'" :lists="decodingFacts(result)" column />
      <SectionView :key="tab" :section :ask :selection :file-name :simulated />
    </div>
  </div>
</template>
