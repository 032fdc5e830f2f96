<script setup lang="ts">
import type { ArraySummary, SessionSummary } from '../../core/data/summary.ts';
import type { Item } from '../../core/project/records.ts';
import { api, valueOf } from '../api.ts';
import FactList from '../components/FactList.vue';
import FactStrip from '../components/FactStrip.vue';
import ItemHeader from '../components/ItemHeader.vue';
import NoteList from '../components/NoteList.vue';
import SessionPreview from '../components/SessionPreview.vue';
import { binsAsTime, type Fact, whole } from '../format.ts';
import ArrayDatasetForm from '../forms/ArrayDatasetForm.vue';
import SessionDatasetForm from '../forms/SessionDatasetForm.vue';

const { item } = defineProps<{ item: Item }>();
const { path, summary } = await valueOf(api.getSource({ id: item.id }));

const sessionFacts = ({ units, trials }: SessionSummary): Fact[] => [
  ['Units', whole(units.length), 'Units with at least one spike'],
  ['Spikes', whole(units.reduce((sum, unit) => sum + unit.spikeCount, 0))],
  ['Trials', whole(trials.start.length)],
  ['Events', whole(trials.events.length)],
];

const arrayFacts = ({ bins, channels, trials, binSeconds }: ArraySummary): Fact[] => [
  ['Bins', whole(bins)],
  ['Channels', whole(channels)],
  ['Trials', whole(trials)],
  ['Bin', binSeconds === null ? 'not stated' : binsAsTime(1, binSeconds)],
];

const facts: Fact[] = [
  ...(summary.kind === 'session' ? sessionFacts(summary) : arrayFacts(summary)),
  ['Format', summary.format],
];
</script>

<template>
  <div class="split fill">
    <div class="page stack fill">
      <ItemHeader :item
        ><span class="clipped" :title="path">{{ path }}</span></ItemHeader
      >
      <FactStrip :facts />
      <SessionPreview v-if="summary.kind === 'session'" :summary :name="item.name" />
      <template v-else>
        <NoteList kind="Notes" :notes="summary.notes" />
        <FactList
          title="Arrays in the file"
          :facts="
            summary.arrays.map(({ name, shape }) => [name, shape.map(whole).join(' × ') || 'one value'])
          "
        />
      </template>
    </div>
    <SessionDatasetForm v-if="summary.kind === 'session'" :source-id="item.id" :summary />
    <ArrayDatasetForm v-else :source-id="item.id" :summary />
  </div>
</template>
